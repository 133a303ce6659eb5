"""Graphs for tests, built operator by operator from a seed, and TFLite Micro's answers to them."""

import math

import numpy as np

from harken.compiler.graph import Graph, Operator, Tensor, integers, reshaping
from harken.compiler.simplify import along, slicing

SAME, VALID = 0, 1
NONE, RELU, RELU_N1_TO_1, RELU6 = range(4)


class Maker:
    """Each method adds an operator and returns its output. What is not given is drawn at random.

    Scales suit the values, so that outputs vary. With `wild`, some are extreme instead.
    """

    def __init__(self, seed, shape, wild=False):
        self.rng, self.wild = np.random.default_rng(seed), wild
        self.input = self.tensor(shape, 0.05)
        self.operators, self.variables = [], {}

    def graph(self, *outputs):
        return Graph([self.input], list(outputs), self.operators, self.variables)

    def pick(self, *choices):
        return choices[self.rng.integers(len(choices))]

    def between(self, low, high):
        return int(self.rng.integers(low, high + 1))

    def rarely(self):
        return self.wild and self.rng.random() < 0.15

    def tensor(self, shape, scale, activation=NONE):
        zero_point = self.between(-40, 40) if activation == NONE else -128
        if self.rarely():
            zero_point = self.pick(-128, 127, 0, self.between(-128, 127))
        scale *= self.rng.uniform(0.7, 1.4) * (0.5 if activation else 1)
        return Tensor(tuple(shape), "int8", (float(np.float32(scale)),), (zero_point,))

    def values(self, shape, low=-128):
        return self.rng.integers(low, 128, shape).astype(np.int8)

    def constant(self, shape, scale):
        return self.tensor(shape, scale).holding(self.values(shape))

    def append(self, op):
        self.operators.append(op)
        return op.outputs[0]

    def emit(self, kind, inputs, output, **options):
        return self.append(Operator(kind, inputs, [output], options))

    def activation(self, given):
        if given is not None:
            return given
        return self.pick(RELU_N1_TO_1, RELU6) if self.rarely() else self.pick(NONE, RELU)

    def filtered(self, kind, x, weight_shape, axis, shape, activation, per_channel=True, **options):
        count = weight_shape[axis]
        weights = self.values(weight_shape, -128 if self.rarely() else -127)
        if self.rarely():
            weights = np.where(weights < 0, -127, 127).astype(np.int8)
        typical = 5000 * math.sqrt(weights.size // count)
        scales = self.rng.uniform(0.4, 1.6, count if per_channel else 1) * 45 / typical
        bias = self.rng.normal(0, typical / 2, count)
        if self.rarely():  # channels that are dead, nearly dead, or amplify
            odd = self.rng.random(len(scales)) < 0.3
            scales[odd] *= self.pick(1e-9, 3e-5, 1e-2, 1e2, typical / 20)
            bias = (bias * 45 / typical / np.maximum(scales, 45 / typical / 1e4)).round()
        scales = scales.astype(np.float32)
        zeros = (0,) * len(scales)
        inputs = [x, Tensor(weight_shape, "int8", tuple(scales.tolist()), zeros, weights, "", axis)]
        if kind != "FULLY_CONNECTED" or not self.rarely():
            bias_scales = tuple((scales * np.float32(x.scale)).tolist())
            bias = bias.clip(-(1 << 29), 1 << 29).astype(np.int32)
            inputs.append(Tensor((count,), "int32", bias_scales, zeros, bias))
        activation = self.activation(activation)
        output = self.tensor(shape, 0.05, activation)
        output.scales = (float(np.float32(output.scale * x.scale / 0.05)),)
        return self.emit(kind, inputs, output, fusedActivationFunction=activation, **options)

    def slid(self, x, kernel, strides, dilation, padding):
        spans = [(taps - 1) * gap + 1 for taps, gap in zip(kernel, dilation, strict=True)]
        sizes = [
            -(-(size - (span - 1) * padding) // stride)
            for size, span, stride in zip(x.shape[1:3], spans, strides, strict=True)
        ]
        options = {"padding": padding, "strideH": strides[0], "strideW": strides[1]}
        return (x.shape[0], *sizes), options

    def conv(
        self,
        x,
        count,
        kernel=(1, 1),
        strides=(1, 1),
        dilation=(1, 1),
        padding=VALID,
        activation=None,
        groups=1,
    ):
        shape, options = self.slid(x, kernel, strides, dilation, padding)
        options |= {"dilationHFactor": dilation[0], "dilationWFactor": dilation[1]}
        weights = (count, *kernel, x.shape[-1] // groups)
        return self.filtered("CONV_2D", x, weights, 0, (*shape, count), activation, **options)

    def depthwise(
        self,
        x,
        kernel,
        strides=(1, 1),
        dilation=(1, 1),
        padding=VALID,
        activation=None,
        multiplier=1,
    ):
        shape, options = self.slid(x, kernel, strides, dilation, padding)
        options |= {"dilationHFactor": dilation[0], "dilationWFactor": dilation[1]}
        options["depthMultiplier"] = multiplier
        count = x.shape[-1] * multiplier
        return self.filtered(
            "DEPTHWISE_CONV_2D", x, (1, *kernel, count), 3, (*shape, count), activation, **options
        )

    def dense(self, x, count, activation=None):
        weights, shape = (count, x.shape[-1]), (*x.shape[:-1], count)
        return self.filtered(
            "FULLY_CONNECTED", x, weights, 0, shape, activation, self.pick(0, 1), keepNumDims=True
        )

    def pool(self, x, kind, kernel, strides, padding=VALID):
        shape, options = self.slid(x, kernel, strides, (1, 1), padding)
        options |= {"filterHeight": kernel[0], "filterWidth": kernel[1]}
        options["fusedActivationFunction"] = RELU if self.rarely() else NONE
        return self.emit(kind, [x], x.like((*shape, x.shape[-1])), **options)

    def reduce(self, x, kind, axes, keep=True):
        shape = np.zeros(x.shape).sum(tuple(axes), keepdims=keep).shape
        gain = 4 if kind == "SUM" else self.pick(0.3, 1)
        same = kind == "REDUCE_MAX" or self.rarely()
        output = x.like(shape) if same else self.tensor(shape, x.scale * gain)
        return self.emit(kind, [x, integers(axes)], output, keepDims=keep)

    def binary(self, kind, a, b, activation=None):
        scale = a.scale * b.scale * 60 if kind == "MUL" else math.hypot(a.scale, b.scale)
        activation = self.activation(activation)
        output = self.tensor(np.broadcast_shapes(a.shape, b.shape), scale, activation)
        if self.rarely():  # a simple ratio of scales makes ties, which round away from zero
            output.scales = (max(a.scale, b.scale) * self.pick(2, 1, 1 / 64),)
        return self.emit(kind, [a, b], output, fusedActivationFunction=activation)

    def unary(self, x, kind):
        output, options = self.tensor(x.shape, x.scale), {}
        if kind in ("LOGISTIC", "SOFTMAX"):
            output.scales, output.zero_points = (1 / 256,), (-128,)
            options = {"beta": self.pick(1.0, 1.0, 0.3, 4.0)} if kind == "SOFTMAX" else {}
        elif kind == "TANH":
            output.scales, output.zero_points = (1 / 128,), (0,)
        elif kind == "LEAKY_RELU":
            options = {"alpha": 0.2}
        elif kind == "RELU6":
            output = x.like(x.shape)
        return self.emit(kind, [x], output, **options)

    def requantised(self, x, model):
        return self.emit("QUANTIZE", [x], model.like(x.shape))

    def reshape(self, x, shape):
        return self.append(reshaping(x, x.like(shape)))

    def cut(self, x, axis, part):
        return self.append(slicing(x, along(x, axis, range(x.shape[axis])[part])))

    def pad(self, x, padding):
        shape = [size + sum(ends) for size, ends in zip(x.shape, padding, strict=True)]
        return self.emit("PAD", [x, integers(padding)], x.like(shape))

    def join(self, parts, axis):
        first = parts[0]
        alike = [
            each
            if (each.scales, each.zero_points) == (first.scales, first.zero_points)
            else self.requantised(each, first)
            for each in parts
        ]
        shape = np.concatenate([np.zeros(each.shape) for each in parts], axis).shape
        return self.emit("CONCATENATION", alike, first.like(shape), axis=axis)

    def split(self, x, axis, sizes):
        parts = [x.like(np.zeros(x.shape).take(range(size), axis).shape) for size in sizes]
        if len(set(sizes)) == 1:
            kind, inputs = "SPLIT", [integers(axis), x]
        else:
            kind, inputs = "SPLIT_V", [x, integers(sizes), integers(axis)]
        self.append(Operator(kind, inputs, parts, {"numSplits": len(sizes)}))
        return parts

    def read(self, name, model, shape):
        self.variables[name] = model.holding(self.values(shape))
        return self.emit("READ_VARIABLE", [], model.like(shape), variable=name)

    def assign(self, name, x):
        self.operators.append(Operator("ASSIGN_VARIABLE", [x], [], {"variable": name}))

    def remembered(self, x, rows):
        """x after the rows that came before it, as microWakeWord spells that."""
        name = f"rows_{len(self.variables)}"
        joined = self.join([self.read(name, x, (1, rows, *x.shape[2:])), x], 1)
        self.assign(name, self.cut(joined, 1, slice(-rows, None)))
        return joined


UNARY = ("RELU", "RELU6", "LEAKY_RELU", "HARD_SWISH", "LOGISTIC", "TANH", "QUANTIZE", "SOFTMAX")
CHANNELS = (1, 2, 3, 4, 5, 7, 8, 12, 13, 16, 18, 24, 32, 35)


def random_window(m, x, pads):
    """Kernel, strides, dilation and padding that fit x."""
    padding = m.pick(SAME, VALID) if pads else VALID
    dilation = [m.pick(1, 1, 1, 2, 3) for _ in range(2)]
    limits = [9 if padding == SAME else size for size in x.shape[1:3]]
    kernel = [m.between(1, min((n - 1) // d + 1, 5)) for n, d in zip(limits, dilation, strict=True)]
    return kernel, [m.pick(1, 1, 1, 2, 3) for _ in range(2)], dilation, padding


def random_layer(m, x, in_time=True):
    """One or a few operators on [1, time, width, channels]. Unless `in_time`, they are causal."""
    axes = (1, 2, 3) if in_time else (2, 3)
    axis = m.pick(*axes)
    kernel, strides, dilation, padding = random_window(m, x, in_time)
    match m.between(0, 17):
        case 0 | 1 | 2:
            groups = 2 if x.shape[-1] % 2 == 0 and m.rarely() else 1
            count = m.pick(*CHANNELS) * groups
            return m.conv(x, count, kernel, strides, dilation, padding, groups=groups)
        case 3:
            return m.conv(x, m.pick(*CHANNELS))
        case 4 | 5 | 6:
            multiplier = m.pick(1, 1, 2, 3) if x.shape[-1] < 9 else 1
            return m.depthwise(x, kernel, strides, dilation, padding, multiplier=multiplier)
        case 7:
            return m.dense(x, m.pick(*CHANNELS))
        case 8:
            return m.pool(x, m.pick("MAX_POOL_2D", "AVERAGE_POOL_2D"), kernel, strides, padding)
        case 9:
            reduced = sorted({axis, m.pick(*axes)})
            pooled = m.reduce(x, m.pick("MEAN", "MEAN", "REDUCE_MAX", "SUM"), reduced)
            return m.binary(m.pick("ADD", "MUL"), *m.pick((x, pooled), (pooled, x)))
        case 10:
            shape = m.pick((), x.shape[-1:], (x.shape[-2], 1), (1, 1, *x.shape[2:]))
            return m.binary(m.pick("ADD", "SUB", "MUL"), x, m.constant(shape, x.scale))
        case 11 | 12:
            branch = m.depthwise(x, (kernel[0] if padding == VALID else 1, 1))
            first = m.between(0, x.shape[1] - branch.shape[1])
            skip = m.cut(x, 1, slice(first, first + branch.shape[1]))
            return m.binary(m.pick("ADD", "ADD", "SUB", "MUL"), branch, skip)
        case 13:
            # TFLite Micro aborts if the terms of a softmax add up to 512.
            return m.unary(x, m.pick(*UNARY[: None if x.shape[-1] < 512 else -1]))
        case 14:
            axis, step = m.between(1, 3), m.pick(1, 1, 2, -1 if in_time else 1)
            return m.cut(
                x,
                axis,
                slice(m.between(0, x.shape[axis] // 3), None, step)
                if step > 0
                else slice(None, None, -1),
            )
        case 15:
            padding = [
                (m.between(0, 2), m.between(0, 1)) if i in axes else (0, 0) for i in range(4)
            ]
            padding[1] = padding[1] if in_time else (m.between(0, 3), 0)
            return m.pad(x, padding)
        case 16 if x.shape[axis] > 1:
            first = m.pick(x.shape[axis] // 2, m.between(1, x.shape[axis] - 1))
            a, b = m.split(x, axis, [first, x.shape[axis] - first])
            return m.join([m.depthwise(b, (1, 1)), a], axis)
        case 16:
            return m.join([x, m.unary(x, "RELU"), x], axis)
    if m.pick(0, 1):
        order = [0, *m.rng.permutation(3) + 1] if in_time else [0, 1, 3, 2]
        return m.emit("TRANSPOSE", [x, integers(order)], x.like([x.shape[i] for i in order]))
    return m.reshape(x, (1, x.shape[1], 1, x.shape[2] * x.shape[3]))


def _tamed(m, x):
    """Chains drift in scale and size; bring both back."""
    if not 0.01 < x.scale < 0.5:
        x = m.emit("QUANTIZE", [x], m.tensor(x.shape, x.scale))
        x = m.emit("TANH", [x], Tensor(x.shape, "int8", (1 / 128,), (0,))) if x.scale > 0.1 else x
    while x.size > 6000:
        x = m.cut(x, 2 + (x.shape[3] > x.shape[2]), slice(None, None, 2))
    return x


def random_graph(seed, chains=8):
    """Short chains of any operators from one input, with state; each chain ends in an output."""
    m = Maker(seed, (1, 840), wild=True)
    outputs = []
    for _ in range(chains):
        shape = m.pick(
            (7, 5, 24),
            (21, 1, 40),
            (30, 28, 1),
            (1, 1, 840),
            (5, 8, 21),
            (12, 14, 5),
            (3, 1, 64),
            (9, 4, 16),
        )
        x = m.reshape(m.cut(m.input, 1, slice(-math.prod(shape), None)), (1, *shape))
        for _ in range(m.between(2, 4)):
            if m.rarely():
                x = m.remembered(x, m.between(1, 6))
            x = random_layer(m, _tamed(m, x))
        outputs.append(x)
    return m.graph(*outputs)


def random_streaming_graph(seed):
    """A causal chain and a head on it. The newest row of each link is an output too."""
    rng = np.random.default_rng(seed)
    frames, bands = int(rng.integers(24, 60)), int(rng.choice([5, 8, 13, 40]))
    m = Maker(seed, (1, frames, bands), wild=seed % 2)
    x = m.reshape(m.input, m.pick((1, frames, 1, bands), (1, frames, bands, 1)))
    x = m.conv(x, 8, (3, 1), (m.between(1, 3), 1))
    outputs = []
    for _ in range(7):
        x = random_layer(m, _tamed(m, x), in_time=False)
        outputs.append(m.cut(x, 1, slice(-1, None)))
    head = m.pick(
        lambda: m.dense(m.reshape(x, (1, x.size)), 5),
        lambda: m.reduce(x, "MEAN", [1, 2], keep=False),
        lambda: m.depthwise(x, (3, 1), padding=SAME),
        lambda: x,
        lambda: m.dense(m.cut(x, 1, slice(-1, None)), 4),
    )
    return m.graph(head(), *outputs)


def inputs_for(graph, count=4):
    """Random values, then the extremes."""
    shape = graph.inputs[0].shape
    rng = np.random.default_rng(len(graph.operators))
    extremes = [np.full(shape, -128), np.full(shape, 127), rng.choice([-128, 127], shape)]
    return np.array([*rng.integers(-128, 128, (count, *shape)), *extremes], np.int8)


def micro_outputs(model, inputs, count=1):
    """The stack of each of the first outputs, from the tflite-micro wheel."""
    from tflite_micro.python.tflite_micro import runtime

    interpreter = runtime.Interpreter.from_bytes(model, arena_size=1 << 22)
    results = []
    for values in inputs:
        interpreter.set_input(values, 0)
        interpreter.invoke()
        results.append([interpreter.get_output(i).copy() for i in range(count)])
    return [np.array(stack) for stack in zip(*results, strict=True)]


def assert_same(graph, rows, expected):
    """`rows` hold all outputs of each step side by side; `expected` has a stack for each."""
    makers = {output: op for op in graph.operators for output in op.outputs}
    parts = np.split(rows, np.cumsum([output.size for output in graph.outputs[:-1]]), axis=1)
    for output, ours, theirs in zip(graph.outputs, parts, expected, strict=True):
        np.testing.assert_array_equal(ours.reshape(theirs.shape), theirs, makers[output].place)
