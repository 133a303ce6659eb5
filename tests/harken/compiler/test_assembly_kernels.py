"""The Helium and Cortex-M0+ kernels at the edges of their tiles, loops and number ranges."""

import numpy as np
import pytest

from harken.compiler import Network, program_sources
from harken.compiler.network import run_steps
from harken.compiler.reader import read_graph
from harken.compiler.writer import write_graph
from harken.toolchain import Program
from tests.harken.compiler.graphs import NONE, RELU, SAME, Maker, assert_same, inputs_for

SIZE = 9000


def shaped(m, *shape, start=0):
    flat = m.cut(m.input, 1, slice(start, start + int(np.prod(shape))))
    return m.reshape(flat, (1, *shape))


def convolutions(m):
    """Depths about each change in how a patch is held, for one pixel and for many."""
    depths = (1, 15, 16, 17, 60, 64, 96, 97, 112, 191, 193, 500)
    for number, depth in enumerate(depths):
        yield m.conv(shaped(m, 1, 1, depth, start=number % 3), 1 + number * 3 % 19)
        yield m.conv(shaped(m, 5, 1, depth), 1 + number * 5 % 11)
    yield m.conv(shaped(m, 1, 1, SIZE), 3)
    yield m.conv(shaped(m, 40, 3, 1), 5, (14, 2))
    yield m.conv(shaped(m, 6, 7, 70), 9, (3, 2), (1, 2), (2, 3))
    yield m.conv(shaped(m, 3, 30, 99), 4, (2, 3), (1, 9))


def channel_by_channel(m):
    """Odd and even taps, long steps, and few channels that several pixels fill out."""
    for taps, channels in [(1, 16), (2, 17), (5, 3), (6, 128), (7, 300), (8, 31), (23, 40)]:
        yield m.depthwise(shaped(m, taps + 1, 1, channels), (taps, 1))
    for width, channels in [(7, 2), (13, 8), (9, 12), (5, 24)]:
        yield m.depthwise(shaped(m, 5, width, channels), (3, 3), padding=SAME)
        yield m.pool(shaped(m, 4, width, channels), "MAX_POOL_2D", (2, 3), (1, 1))
    yield m.depthwise(shaped(m, 12, 20, 35), (6, 9), (3, 5), (2, 1))
    yield m.pool(shaped(m, 8, 8, 20), "AVERAGE_POOL_2D", (2, 2), (2, 2))
    yield m.pool(shaped(m, 30, 12, 5), "AVERAGE_POOL_2D", (29, 10), (1, 1))
    yield m.reduce(shaped(m, 450, 1, 20), "MEAN", [1, 2])
    yield m.reduce(shaped(m, 19, 3, 33), "REDUCE_MAX", [1])


def elementwise(m):
    for kind in ("ADD", "SUB", "MUL"):
        x = shaped(m, 3, 5, 7, start=1)
        for shape in [(1, 3, 5, 7), (7,), (5, 1), (3, 1, 7), ()]:
            yield m.binary(kind, *(x, m.constant(shape, 0.04))[:: m.pick(1, -1)])
        wide = shaped(m, 3, 1, 2999)
        yield m.binary(kind, wide, m.constant((2999,), 0.07), NONE)
        yield m.binary(kind, wide, m.unary(wide, "TANH"), RELU)


def extreme_weights(m):
    """Pairs of products at the very limit of a halfword, and -128, which is past it."""
    for value in (127, -127, -128):
        x = shaped(m, 6, 1, 4)
        for output in (m.conv(x, 3, activation=NONE), m.depthwise(x, (2, 1), activation=NONE)):
            maker = next(op for op in m.operators if output in op.outputs)
            maker.inputs[1].data[:] = value
            output.scales = (output.scale * 4,)
            yield output


@pytest.fixture(params=["cortex-m55", "cortex-m0plus"])
def target(request, needs):
    needs(request.param)
    return request.param


@pytest.fixture(params=["zig", "gcc"])
def compiler(request, needs):
    needs("cortex-m0plus", request.param)
    return request.param


@pytest.mark.parametrize("family", [convolutions, channel_by_channel, elementwise, extreme_weights])
def test_equal_to_tflite_micro(family, target, compiler, micro):
    m = Maker(len(compiler + target), (1, SIZE))
    model = write_graph(m.graph(*family(m)))
    graph = read_graph(model)
    generated, inputs = Network(graph).generate("model", stream=False), inputs_for(graph, 2)
    program = Program(program_sources(generated), target, compiler)
    assert any("_mve_kernel" in name or "_v6m_kernel" in name for name in program.image.symbols)
    rows = run_steps(program, generated, inputs.reshape(len(inputs), -1))
    assert_same(graph, rows, micro(model, inputs, len(graph.outputs)))


@pytest.mark.parametrize(
    "flags",
    [
        "-O0 -fno-omit-frame-pointer -fno-sanitize=undefined",
        "-Os -g -flto -funsigned-char -Wpedantic -Wshadow -Wundef -Wmissing-prototypes",
    ],
)
def test_a_products_own_flags_change_nothing(target, compiler, flags):
    m = Maker(0, (1, 7, 5, 8))
    x = m.depthwise(m.conv(m.input, 8, (3, 3), padding=SAME), (3, 3), padding=SAME)
    x = m.unary(m.binary("ADD", m.binary("MUL", x, m.input), m.input), "TANH")
    graph = m.graph(m.dense(m.reshape(x, (1, x.size)), 9, NONE))
    network, inputs = Network(graph), inputs_for(graph)
    generated = network.generate("model", stream=False)
    program = Program(program_sources(generated), target, compiler, flags=flags.split())
    rows = run_steps(program, generated, inputs.reshape(len(inputs), -1))
    np.testing.assert_array_equal(rows, network.run(inputs).reshape(rows.shape))
