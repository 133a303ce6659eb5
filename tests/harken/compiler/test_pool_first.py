import numpy as np
import pytest

from harken.compiler import Network
from harken.compiler.writer import write_graph
from tests.harken.compiler.graphs import NONE, SAME, VALID, Maker
from tests.harken.compiler.test_kernels import check


def normalised(m, x, least_gain=1, shape=(5,)):
    gains = m.constant(shape, 0.02)
    gains.zero_points = (0,)
    gains.data[:] = m.values(shape, 1)
    gains.data.flat[0] = least_gain
    x = m.binary("MUL", x, gains, NONE)
    return m.unary(m.binary("ADD", x, m.constant((5,), x.scale), NONE), "LEAKY_RELU")


@pytest.mark.parametrize(
    ("options", "padding", "read_again", "order"),
    [
        ({}, VALID, False, ["max_pool", "multiply", "lookup"]),
        ({}, SAME, False, ["max_pool", "multiply", "lookup"]),
        ({"least_gain": -90}, VALID, False, ["multiply", "max_pool", "lookup"]),
        ({"shape": (7, 1)}, VALID, False, ["multiply", "max_pool", "lookup"]),
        ({}, VALID, True, ["multiply", "lookup", "max_pool"]),
    ],
)
def test_a_pool_passes_only_what_rises_alike_in_every_pixel(
    options, padding, read_again, order, micro
):
    m = Maker(0, (1, 9, 7, 5))
    x = normalised(m, m.input, **options)
    pooled = m.pool(x, "MAX_POOL_2D", (2, 2), (2, 2), padding)
    generated = check(m.graph(pooled, *[x] * read_again), micro)
    assert [layer.kind for layer in generated.layers if layer.kind in order] == order


def test_it_streams_and_still_traces_the_files_own_tensors(micro):
    m = Maker(1, (1, 11, 5))
    x = normalised(m, m.reshape(m.input, (1, 11, 1, 5)))
    model = write_graph(m.graph(m.pool(x, "MAX_POOL_2D", (3, 1), (2, 1))))
    network, frames = Network.from_bytes(model), m.values((17, 5))
    windows = [frames[None, at : at + 11] for at in (0, 2, 4, 6)]
    np.testing.assert_array_equal(network.stream(frames), micro(model, windows)[0])
    assert [tensor.size for tensor in network.trace(windows)] == [55, 55, 55, 55, 25]
