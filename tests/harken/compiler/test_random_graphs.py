"""Random graphs equal TFLite Micro on every target. HARKEN_TEST_GRAPHS=N tries N times as many."""

import os

import numpy as np
import pytest

from harken.compiler import Network, program_sources
from harken.compiler.network import run_steps
from harken.compiler.reader import read_graph
from harken.compiler.writer import write_graph
from harken.toolchain import Program
from tests.harken.compiler.graphs import (
    assert_same,
    inputs_for,
    random_graph,
    random_streaming_graph,
)

OPTIONS = {
    "sanitized": {"sanitize": True},
    # QEMU faults on a misaligned load-multiple, as a chip does and unicorn's Cortex-M4 does not.
    "dsp": {"flags": ["-U__ARM_FEATURE_MVE"]},
}
BUILDS = [
    ("host", "zig", 2),
    ("host", "sanitized", 2),
    ("cortex-m0plus", "zig", 2),
    ("cortex-m0plus", "gcc", 2),
    ("cortex-m4", "zig", 3),
    ("cortex-m4", "gcc", 3),
    ("cortex-m55", "zig", 2),
    ("cortex-m55", "gcc", 2),
    ("rv32", "zig", 1),
    ("cortex-m55", "dsp", 2),
]
CASES = [
    (target, compiler, 1000 * number + seed)
    for number, (target, compiler, count) in enumerate(BUILDS)
    for seed in range(count * int(os.environ.get("HARKEN_TEST_GRAPHS", 1)))
]


@pytest.fixture
def build(target, compiler, needs):
    needs(target, "gcc" if compiler == "sanitized" else compiler)
    options = OPTIONS.get(compiler, {"compiler": compiler})
    return lambda generated: Program(program_sources(generated), target, **options)


@pytest.mark.parametrize(("target", "compiler", "seed"), CASES)
def test_whole(build, micro, seed):
    model = write_graph(random_graph(seed))
    graph = read_graph(model)
    generated, inputs = Network(graph).generate("model", stream=False), inputs_for(graph)
    rows = run_steps(build(generated), generated, inputs.reshape(len(inputs), -1))
    assert_same(graph, rows, micro(model, inputs, len(graph.outputs)))


@pytest.mark.parametrize(("target", "compiler", "seed"), CASES)
def test_every_step_equals_its_window_after_silence(build, micro, seed):
    model = write_graph(random_streaming_graph(seed))
    graph = read_graph(model)
    generated = Network(graph).generate("model")
    step, window = generated.step_frames, generated.window_frames
    count = window // step + 4
    frames = np.random.default_rng(seed).integers(
        -128, 128, (count * step, generated.bands), np.int8
    )
    heard = np.pad(frames, [(window, 0), (0, 0)], constant_values=-128)
    windows = [heard[None, end : end + window] for end in range(step, len(frames) + 1, step)]
    rows = run_steps(build(generated), generated, frames.reshape(count, -1))
    assert_same(graph, rows, micro(model, windows, len(graph.outputs)))
