"""Outputs overlap dead inputs, on every core, and memory is little more than the largest tensor."""

import re

import pytest

from harken.compiler import Network
from harken.compiler.layers import Sliding
from harken.compiler.lowering import lower
from harken.compiler.memory import plan_memory
from tests.harken.compiler.graphs import NONE, SAME, Maker
from tests.harken.compiler.test_kernels import check


def memory_sizes(graph, macro, **options):
    header = Network(graph).generate("model", **options).sources["model_network.h"]
    return [int(size) for size in re.findall(rf"_NETWORK_{macro} (\d+)", header)]


def padded_chain(channels, width):
    """Each layer's input dies with it. Widths leave remainders of tiles and of joined pixels."""
    m = Maker(channels, (1, 13, width, channels))
    x = m.conv(m.input, channels, (3, 3), padding=SAME, activation=NONE)
    x = m.depthwise(m.depthwise(x, (3, 3), padding=SAME, activation=NONE), (2, 2), activation=NONE)
    x = m.binary("ADD", x, m.constant((channels,), x.scale), NONE)
    x = m.binary("MUL", m.unary(x, "LEAKY_RELU"), m.constant((channels,), x.scale), NONE)
    x = m.pool(m.conv(x, channels + 1, activation=NONE), "MAX_POOL_2D", (2, 2), (1, 1))
    x = m.pool(x, "AVERAGE_POOL_2D", (2, 2), (1, 1))
    return m.graph(m.pool(x, "AVERAGE_POOL_2D", (3, 3), (1, 1), SAME))


@pytest.mark.parametrize(("channels", "width"), [(5, 11), (8, 8)])
@pytest.mark.parametrize("target", ["host", "cortex-m0plus", "cortex-m4", "cortex-m55", "rv32"])
def test_overlapping_layers_equal_tflite_micro(channels, width, target, micro, needs):
    needs(target)
    graph = padded_chain(channels, width)
    layers = plan_memory(lower(graph)).schedule.layers
    overlaps = [
        abs(layer.output.address - layer.patches.address) < layer.output.size
        for layer in layers
        if isinstance(layer, Sliding)
    ]
    assert sum(overlaps) >= len(overlaps) - 2
    check(graph, micro, target=target)


def test_a_padded_window_takes_little_more_than_its_largest_tensor():
    m = Maker(0, (1, 49, 10, 1))
    x = m.conv(m.input, 64, (10, 4), (2, 2), padding=SAME)
    for _ in range(4):
        x = m.conv(m.depthwise(x, (3, 3), padding=SAME), 64)
    graph, padded = m.graph(m.reduce(x, "MEAN", [1, 2])), 27 * 7 * 64
    whole = memory_sizes(graph, "BYTES", stream=False)
    assert padded < min(whole) <= max(whole) < 1.1 * padded
    assert memory_sizes(graph, "SCRATCH", stream=False) == [4]
    assert padded < max(memory_sizes(graph, "SCRATCH")) < 1.1 * padded


def test_a_tensor_that_is_read_again_is_not_overwritten(micro):
    m = Maker(1, (1, 20, 6, 8))
    x = m.conv(m.input, 8)
    graph = m.graph(m.binary("ADD", m.conv(m.depthwise(x, (3, 3), padding=SAME), 8), x))
    assert min(memory_sizes(graph, "BYTES", stream=False)) > 2 * x.size
    check(graph, micro)


def test_a_graph_of_no_layers_has_room_for_its_input():
    m = Maker(2, (1, 30, 10))
    assert min(memory_sizes(m.graph(m.reshape(m.input, (1, 300))), "BYTES", stream=False)) >= 300
