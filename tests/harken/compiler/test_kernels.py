"""The corners that random graphs seldom reach. Each case is one build of many operators."""

import numpy as np
import pytest

from harken.compiler import Network, program_sources
from harken.compiler.graph import Operator, integers
from harken.compiler.network import run_steps
from harken.compiler.writer import write_graph
from harken.toolchain import Program
from tests.harken.compiler.graphs import (
    NONE,
    SAME,
    UNARY,
    Maker,
    assert_same,
    inputs_for,
    random_graph,
)


def shaped(m, *shape):
    return m.reshape(m.cut(m.input, 1, slice(np.prod(shape))), (1, *shape))


def convolutions():
    """Each remainder of pixels, filters and depth; sums past 24 bits; far taps."""
    m = Maker(0, (1, 9000))
    sizes = [(1, 1, 4), (1, 65, 5), (2, 130, 7), (4, 70, 33), (7, 61, 48), (11, 100, 22), (5, 9, 2)]
    outputs = [m.conv(shaped(m, rows, 1, depth), count) for rows, depth, count in sizes]
    outputs += [m.dense(shaped(m, 2, depth), count) for depth, count in [(1501, 6), (4000, 1)]]
    for output in outputs[-2:]:  # the largest sums that any input can give
        next(op for op in m.operators if output in op.outputs).inputs[1].data[0] = 127
    wide = shaped(m, 70, 1, 128)
    outputs.append(m.depthwise(wide, (3, 1), dilation=(34, 1)))
    outputs.append(m.conv(wide, 4, (2, 1), dilation=(66, 1)))
    outputs.append(m.depthwise(shaped(m, 20, 15, 6), (20, 15)))
    outputs.append(m.conv(m.reshape(shaped(m, 360), (3, 5, 6, 4)), 5, (2, 2), (2, 2), padding=SAME))
    return m.graph(*outputs)


def pools():
    """Sums past 16 bits, ties in averages, and reductions over any axes."""
    m = Maker(1, (1, 9000))
    tall, image = shaped(m, 700, 1, 5), shaped(m, 40, 37, 6)
    outputs = [m.reduce(tall, "MEAN", [1]), m.reduce(image, "MEAN", [1, 2])]
    outputs += [m.reduce(image, kind, [1, 3]) for kind in ("MEAN", "REDUCE_MAX")]
    outputs.append(m.pool(shaped(m, 60, 50, 3), "AVERAGE_POOL_2D", (60, 50), (1, 1)))
    for kernel in [(1, 1), (2, 1), (2, 3), (20, 20)]:
        outputs.append(m.pool(image, "AVERAGE_POOL_2D", kernel, (7, 7)))
    for kernel in [(4, 4), (13, 13), (14, 13)]:  # the last is too large for a reciprocal
        outputs.append(m.pool(image, "AVERAGE_POOL_2D", kernel, (9, 9), SAME))
    return m.graph(*outputs)


def roundings():
    """Scales that are powers of two make ties of both signs, at shifts small and large."""
    m = Maker(2, (1, 600))
    m.input.scales, outputs = (1 / 16,), []
    for rows, shift in [(1, 1), (1, 7), (30, 2), (30, 11), (30, 12)]:
        x = shaped(m, rows + 1, 1, 18)
        for output in (
            m.conv(x, 6, (2, 1), activation=NONE),
            m.depthwise(x, (2, 1), activation=NONE),
        ):
            _, weights, bias = next(op for op in m.operators if output in op.outputs).inputs
            weights.data[:] = np.sign(weights.data) * min(1 << shift - 1, 64)
            bias.data[:] = 0
            weights.scales = (2.0 ** -(shift + 1),) * len(weights.scales)
            bias.scales, output.scales = tuple(each / 16 for each in weights.scales), (1 / 16,)
            outputs.append(output)
    return m.graph(*outputs)


def check(graph, micro, inputs=None, target="host", **options):
    inputs = inputs_for(graph) if inputs is None else inputs
    expected = micro(write_graph(graph), inputs, len(graph.outputs))
    generated = Network(graph).generate("model", stream=False)
    program = Program(program_sources(generated), target, **options)
    rows = run_steps(program, generated, inputs.reshape(len(inputs), -1))
    assert_same(graph, rows, expected)
    return generated


@pytest.mark.parametrize("make", [convolutions, pools, roundings])
@pytest.mark.parametrize("target", ["host", "cortex-m0plus", "cortex-m4", "cortex-m55", "rv32"])
def test_corners(make, target, micro, needs):
    needs(target)
    check(make(), micro, target=target, sanitize=target == "host")


@pytest.mark.parametrize("compiler", ["zig", "gcc"])
@pytest.mark.parametrize("flag", ["-O0", "-Os", "-O3"])
def test_a_users_own_flags(compiler, flag, micro, needs):
    needs("cortex-m4", compiler)
    flags = [flag, "-g", "-fno-omit-frame-pointer", "-fno-sanitize=undefined", "-Wpedantic"]
    check(random_graph(7, chains=6), micro, target="cortex-m4", compiler=compiler, flags=flags)


def test_tables_hold_for_every_input_at_any_scale(micro):
    m = Maker(3, (1, 256))
    outputs = []
    for scale in np.geomspace(0.002, 2, 12):
        x = m.reshape(m.input, (16, 16))
        x.scales, x.zero_points = (float(np.float32(scale)),), (m.between(-128, 127),)
        kinds = [kind for kind in UNARY if kind != "RELU6" or 6 / scale < 127 - x.zero_point]
        outputs += [m.unary(x, kind) for kind in kinds]
    values = np.arange(256).astype(np.int8)
    check(m.graph(*outputs), micro, np.array([[values], [m.rng.permutation(values)]]))


def test_clamps_that_tflite_micro_lacks_are_near_the_real_values():
    m = Maker(7, (1, 256))
    limits = {"RELU_0_TO_1": (0, 1), "RELU_N1_TO_1": (-1, 1)}
    outputs = [m.emit(kind, [m.input], m.tensor((1, 256), 0.02)) for kind in limits]
    values = np.arange(-128, 128).reshape(1, 1, 256)
    traced = Network(m.graph(m.join(outputs, 1))).run(values).reshape(2, 256)
    real = (values.ravel() - m.input.zero_point) * m.input.scale
    for row, (low, high) in zip(traced.astype(int), limits.values(), strict=True):
        ours = (row - outputs[0].zero_point) * outputs[0].scale
        np.testing.assert_allclose(ours, real.clip(low, high), atol=0.03)


def test_additions_hold_for_every_pair_and_most_are_linear(micro):
    m = Maker(4, (1, 256, 1))
    every = m.tensor((256,), 0.05).holding(np.arange(256).astype(np.int8))
    outputs = []
    for scale in np.geomspace(0.004, 0.6, 24):
        other = m.tensor((256,), scale).holding(every.data)
        outputs.append(m.binary(m.pick("ADD", "SUB"), m.input, other))
    generated = check(m.graph(*outputs), micro, every.data.reshape(1, 1, 256, 1))
    assert [layer.kind for layer in generated.layers].count("linear_add") >= 21


def test_every_spelling_of_a_slice(micro):
    m = Maker(5, (1, 6, 5, 4))
    x, ones = m.input, integers([1] * 4)

    def strided(shape, begin, end, **masks):
        return m.emit(
            "STRIDED_SLICE", [x, integers(begin), integers(end), ones], x.like(shape), **masks
        )

    planes = [x.like((1, 6, 5)) for _ in range(4)]
    m.append(Operator("UNPACK", [x], planes, {"num": 4, "axis": 3}))
    outputs = [
        strided((1, 5, 4), [0, -1, 0, 0], [0, 0, 0, 0], shrinkAxisMask=2, beginMask=13, endMask=13),
        strided((1, 3, 4, 2), [0, 1, -4, 2], [1, -2, 99, 4]),
        m.emit("SLICE", [x, integers([0, 2, 1, 0]), integers([1, -1, 3, 4])], x.like((1, 4, 3, 4))),
        m.emit("PACK", planes[::-2], x.like((1, 6, 2, 5)), valuesCount=2, axis=2),
        m.emit("SQUEEZE", [x], x.like((6, 5, 4))),
        m.emit("EXPAND_DIMS", [planes[0], integers([1])], x.like((1, 1, 6, 5))),
        m.emit(
            "PADV2",
            [x, integers([[0, 0], [1, 0], [0, 2], [0, 0]]), x.holding(np.array([9]))],
            x.like((1, 7, 7, 4)),
        ),
    ]
    check(m.graph(*outputs), micro)
