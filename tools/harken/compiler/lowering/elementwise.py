"""Functions of one element, which become tables, and of two."""

from collections.abc import Callable
from itertools import product
from typing import Literal

import numpy as np

from harken.compiler import fixed_point as fixed
from harken.compiler.graph import Array, Operator, Tensor, UnsupportedError, check
from harken.compiler.layers import Add, Addend, LinearAdd, Multiply, Scaling, Softmax
from harken.compiler.lowering.builder import BYTE_VALUES, Builder, quantised_range
from harken.compiler.views import View, merged

BINARY = ("ADD", "SUB", "MUL")
_MAX_CLASSES = 4095
"""The sum of a softmax has twelve integer bits."""


def _centred(tensor: Tensor) -> Array:
    return (np.arange(256) if tensor.dtype == "uint8" else BYTE_VALUES) - tensor.zero_point


def _requantised(op: Operator, scale: float) -> Array:
    multiplier, shift = fixed.split_scale(scale)
    check(shift > -31, "a scale is too large")
    return fixed.rescale(_centred(op.inputs[0]), multiplier, shift) + op.output.zero_point


def _quantize(op: Operator) -> Array:
    return _requantised(op, op.inputs[0].scale / op.output.scale)


def _relu(op: Operator) -> Array:
    values = _requantised(op, fixed.single(op.inputs[0].scale / op.output.scale))
    return np.maximum(values, op.output.zero_point)


def _clamp(low: float, high: float) -> Callable[[Operator], Array]:
    def table(op: Operator) -> Array:
        source, output = op.inputs[0], op.output
        if op.kind == "RELU6":  # TFLite Micro does not look at the output's scale
            return BYTE_VALUES.clip(*quantised_range(source, low, high))
        values = _requantised(op, fixed.single(source.scale / output.scale))
        return values.clip(*quantised_range(output, low, high))

    return table


def _leaky_relu(op: Operator) -> Array:
    source, output = op.inputs[0], op.output
    slope = fixed.single(fixed.single(source.scale * op.options["alpha"]) / output.scale)
    positive = _requantised(op, fixed.single(source.scale / output.scale))
    return np.where(_centred(source) >= 0, positive, _requantised(op, slope))


def _check_probabilities(output: Tensor) -> None:
    check((output.scale, output.zero_point) == (1 / 256, -128), "its output's scale is not 1/256")


def _sigmoid(op: Operator) -> Array:
    values = _centred(op.inputs[0])
    multiplier, shift = fixed.split_scale(op.inputs[0].scale * (1 << 27))
    radius = fixed.input_radius(4, -shift)
    x_q27 = fixed.rescale(np.where(abs(values) < radius, values, 0), multiplier, max(shift, -31))
    if op.kind == "TANH":
        inside = fixed.shift_right(fixed.tanh_q31(x_q27), 24)
    else:
        _check_probabilities(op.output)
        inside = fixed.shift_right(fixed.logistic_q31(x_q27), 23) - 128
    return np.select([values <= -radius, values >= radius], [-128, 127], inside)


def _hard_swish(op: Operator) -> Array:
    """x times a ramp from 0 at -3 to 1 at 3, in TFLite Micro's 16-bit steps."""
    values, scale = _centred(op.inputs[0]) << 7, op.inputs[0].scale / 128

    def scaled(x: Array, multiplier: int) -> Array:
        return (x * min((multiplier + (1 << 15)) >> 16, 32767) + (1 << 14)) >> 15

    def doubled(x: Array, times: int) -> Array:
        return (x << min(times, 16)).clip(-32768, 32767)

    multiplier, shift = fixed.split_scale(fixed.single(scale / (3 / 32768)))
    if shift < 0:
        ramp = doubled(scaled(doubled(values, -shift - 1), multiplier), 1)
    else:
        ramp = fixed.shift_right(scaled(values, multiplier), shift)
    multiplier, shift = fixed.split_scale(fixed.single(scale / op.output.scale))
    check(shift >= 0, "a scale is too large")
    product = ((ramp + 32768) >> 1) * scaled(values, multiplier)
    truncated: Array = np.sign(product) * (np.abs(product) >> 15)
    return fixed.shift_right(truncated, shift) + op.output.zero_point


UNARY: dict[str, Callable[[Operator], Array]] = {
    "HARD_SWISH": _hard_swish,
    "LEAKY_RELU": _leaky_relu,
    "LOGISTIC": _sigmoid,
    "QUANTIZE": _quantize,
    "RELU": _relu,
    "RELU6": _clamp(0, 6),
    "RELU_0_TO_1": _clamp(0, 1),
    "RELU_N1_TO_1": _clamp(-1, 1),
    "TANH": _sigmoid,
}


def unary(builder: Builder, op: Operator) -> None:
    limits = np.iinfo(op.output.dtype)
    table = UNARY[op.kind](op).clip(limits.min, limits.max)
    builder.define(op.output, builder.looked_up(builder.view(op.inputs[0]), table))


def softmax(builder: Builder, op: Operator) -> None:
    source, classes = op.inputs[0], op.inputs[0].shape[-1]
    _check_probabilities(op.output)
    if classes > _MAX_CLASSES:
        raise UnsupportedError(f"it has over {_MAX_CLASSES} classes; end the model at the logits")
    multiplier, shift = fixed.split_scale(
        min(op.options["beta"] * source.scale * (1 << 26), (1 << 31) - 1)
    )
    check(multiplier > 0 and shift < 0, "its scale is too small")
    below = -np.arange(min(fixed.input_radius(5, -shift), 255) + 1)
    exponentials = fixed.exp_q31(fixed.rescale(below, multiplier, shift), 5)
    # Below 2^11 a term rounds to nothing, in the sum and in the output.
    exponentials = exponentials[: np.flatnonzero(exponentials >> 11)[-1] + 1].astype(np.int32)
    shape = (source.size // classes, classes)
    rows = builder.reshaped(builder.contiguous(builder.view(source)), shape)
    builder.define(op.output, builder.add(Softmax(builder.new(shape), rows, exponentials)))


def _operands(builder: Builder, op: Operator) -> tuple[View, View, View]:
    a, b = (builder.view(each) for each in op.inputs)
    shape = op.output.shape
    check(shape == np.broadcast_shapes(a.shape, b.shape), "the output has the wrong shape")
    output = builder.new(shape)
    views = merged(output, a.broadcast(shape), b.broadcast(shape))
    if any(view.strides[-1] not in (0, 1) for view in views):
        a, b = builder.contiguous(a), builder.contiguous(b)
        views = merged(output, a.broadcast(shape), b.broadcast(shape))
    return views[0], views[1], views[2]


def _scaling(scale: float, output: Tensor) -> Scaling:
    multiplier, shift = fixed.split_scale(scale)
    check(shift > -31, "a scale is too large")
    return Scaling(np.array([0]), np.array([multiplier]), np.array([shift]), output.zero_point)


def multiply(builder: Builder, op: Operator) -> None:
    a, b = op.inputs
    scaling = _scaling(a.scale * b.scale / op.output.scale, op.output)
    layer = Multiply(*_operands(builder, op), (a.zero_point, b.zero_point), scaling)
    builder.define_activated(op, builder.add(layer))


def add(builder: Builder, op: Operator) -> None:
    a, b = op.inputs
    common = 2 * max(a.scale, b.scale)
    first, second = (Addend(x.zero_point, *fixed.split_scale(x.scale / common)) for x in (a, b))
    sign: Literal[1, -1] = 1 if op.kind == "ADD" else -1
    scaling = _scaling(common / ((1 << 20) * op.output.scale), op.output)
    layer = Add(*_operands(builder, op), (first, second), sign, scaling)
    slopes = (a.scale / op.output.scale, sign * b.scale / op.output.scale)
    builder.define_activated(op, builder.add(_linear(layer, slopes) or layer))


def _linear(layer: Add, slopes: tuple[float, float]) -> LinearAdd | None:
    """Two multiplications and a shift that agree with three rescalings on all 65,536 inputs."""
    values = np.arange(-128, 128)
    first, second = (
        fixed.rescale(values - each.zero_point << 20, each.multiplier, each.shift)
        for each in layer.addends
    )
    scaling = layer.scaling
    sums = first[:, None] + layer.sign * second
    exact = fixed.rescale(sums, scaling.multiplier, scaling.shift) + scaling.zero_point
    zero_a, zero_b = (each.zero_point for each in layer.addends)
    largest = 128 * sum(map(abs, slopes)) + abs(
        scaling.zero_point - np.dot(slopes, (zero_a, zero_b))
    )
    shift = 31 - int(largest + 2).bit_length()
    if shift < 1:
        return None
    exact = exact.clip(-128, 127)
    centre = [fixed.nearest(slope * (1 << shift)) for slope in slopes]
    # Each input allows offsets from `least` to `least` + 2^shift - 1, but saturation opens one end.
    least = (exact << shift) - values[:, None] * centre[0] - values * centre[1]
    nudges = sorted(product(range(-4, 5), repeat=2), key=lambda pair: np.abs(pair).sum())

    def tightest(bounds: Array, applies: Array) -> tuple[Array, Array]:
        """The lower bounds that a nudge could make the highest, and their inputs."""
        near = applies & (bounds >= bounds[applies].max() - 4096)
        return bounds[near], np.argwhere(near) - 128

    if exact.min() == exact.max():
        return None
    floors, floor_inputs = tightest(least, exact > -128)
    ceilings, ceiling_inputs = tightest(-(least + (1 << shift) - 1), exact < 127)
    for nudge in nudges:
        offset = int((floors - floor_inputs @ nudge).max())
        factors = (centre[0] + nudge[0], centre[1] + nudge[1])
        fits = 128 * sum(map(abs, factors)) + abs(offset) < 1 << 31
        if fits and offset <= (-ceilings - ceiling_inputs @ nudge).min():
            return LinearAdd(layer.output, layer.a, layer.b, factors, offset, shift)
    return None
