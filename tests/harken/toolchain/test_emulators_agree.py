"""Cortex-M4 code in QEMU as well as in unicorn. QEMU is where the peers' instructions were
counted, and like a real chip it faults on the unaligned LDRD or LDM that unicorn lets pass."""

import numpy as np
import pytest

from harken import frontend
from harken.compiler import Network, program_sources
from harken.targets import COMPILERS
from harken.toolchain import Program
from harken.toolchain.emulated import EmulatedSession
from tests.harken.compiler.graphs import random_graph, random_streaming_graph


def network(graph, stream):
    generated = Network(graph).generate("model", stream)
    return program_sources(generated), generated.step_frames * generated.bands, generated.outputs


PROGRAMS = {
    "whole": lambda seed: network(random_graph(seed), stream=False),
    "streamed": lambda seed: network(random_streaming_graph(seed), stream=True),
    "front end": lambda _: (frontend.program_sources(frontend.MICRO), 2 * 333, 400),
}


@pytest.mark.parametrize("compiler", COMPILERS)
@pytest.mark.parametrize("name", PROGRAMS)
def test_same_output_instructions_and_stack(name, compiler, needs):
    needs("cortex-m55", compiler)
    seed = COMPILERS.index(compiler)
    sources, size, capacity = PROGRAMS[name](seed)
    program = Program(sources, "cortex-m4", compiler)
    results = []
    for session in (program.start(), EmulatedSession(program.image, "cortex-m55", "")):
        rng = np.random.default_rng(seed)
        with session:
            outputs = [session.run(rng.bytes(size), capacity) for _ in range(5)]
        results.append((outputs, session.instructions, session.stack))
    assert results[0] == results[1]
    assert any(outputs)
