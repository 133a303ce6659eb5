"""Every core, compiler and chunking gives the integers of the plain C on the host."""

import numpy as np
import pytest

from harken.frontend import LOG_MEL, MICRO, FrontEndSettings, features, generate, program_sources
from harken.targets import COMPILERS, CORES
from harken.toolchain import Program

TUNED_CORES = ["cortex-m0plus", "cortex-m4", "cortex-m55"]
# Each FFT length, steps and windows that leave a remainder, odd band counts, runs without a bin,
# runs of hundreds, and each way from levels to features.
SHAPES = [
    FrontEndSettings(window=1024, step=250, bands=1, low_hz=0, high_hz=8000, ceiling_db=20),
    FrontEndSettings(window=1000, step=1000, bands=127, noise_reduction=True, pcan=True),
    FrontEndSettings(window=512, step=500, bands=32, noise_reduction=True),
    FrontEndSettings(window=130, step=18, bands=60, pcan=True),
    FrontEndSettings(window=66, step=62, bands=13),
]


def shape_name(settings):
    return f"{settings.window}-{settings.step}-{settings.bands}"


@pytest.fixture(scope="module")
def signal(hard_signals):
    return np.concatenate(list(hard_signals.values()))


@pytest.fixture
def build(needs):
    def program(settings, core, compiler, flags=()):
        needs(core, compiler)
        return Program(program_sources(settings), core, compiler, flags=flags)

    return program


def run(program, settings, signal, chunk=4097):
    capacity = (chunk // settings.step + 1) * settings.bands
    with program.start() as session:
        parts = [
            session.run(signal[at : at + chunk], capacity) for at in range(0, len(signal), chunk)
        ]
    return np.frombuffer(b"".join(parts), np.int8).reshape(-1, settings.bands)


@pytest.mark.parametrize("compiler", COMPILERS)
@pytest.mark.parametrize("core", CORES)
def test_micro_preset_is_identical(build, core, compiler, signal, speech):
    both = np.concatenate([signal, speech[:32_000]])
    assert np.array_equal(run(build(MICRO, core, compiler), MICRO, both), features(MICRO, both))


@pytest.mark.parametrize("settings", SHAPES, ids=shape_name)
@pytest.mark.parametrize("core", TUNED_CORES)
def test_other_shapes_are_identical(build, core, settings, signal):
    program = build(settings, core, "zig")
    assert np.array_equal(run(program, settings, signal), features(settings, signal))


@pytest.mark.parametrize("level", ["-O0", "-Os"])
@pytest.mark.parametrize("compiler", COMPILERS)
@pytest.mark.parametrize("core", TUNED_CORES)
def test_assembly_survives_other_peoples_flags(build, core, compiler, level, signal):
    # Zig adds its sanitizer at -O0, and strips the symbols at -Os unless given -g.
    flags = [level, "-fno-omit-frame-pointer", "-funsigned-char", "-fno-sanitize=undefined", "-g"]
    program = build(MICRO, core, compiler, flags)
    assert np.array_equal(run(program, MICRO, signal), features(MICRO, signal))


@pytest.mark.parametrize("settings", [MICRO, LOG_MEL, *SHAPES], ids=shape_name)
def test_no_overflow_or_stray_access_under_the_sanitizers(tool, settings, signal):
    tool("cc")
    program = Program(program_sources(settings), sanitize=True)
    assert np.array_equal(run(program, settings, signal), features(settings, signal))


@pytest.mark.parametrize("chunk", [1, 7, 160, 4097])
def test_any_chunking_gives_the_same_features(chunk, signal):
    program = Program(program_sources(MICRO))
    assert np.array_equal(run(program, MICRO, signal, chunk), features(MICRO, signal))


SKIPPING = """
#include "harken_program.h"
#include "a_frontend.h"
#include "b_frontend.h"

uint32_t harken_program_state_size(void) { return sizeof(a_frontend_t); }
void harken_program_init(void *state) { a_frontend_init(state); }

/* Computes the frames whose numbers are squares, so that gaps of several lengths are skipped. */
uint32_t harken_program_run(void *state, const void *input, uint32_t size, void *output) {
    const int16_t *pcm = input, *end = pcm + size / 2;
    uint32_t scratch[A_FRONTEND_SCRATCH / 4], done = 0;
    for (uint32_t frame = 0; a_frontend_needed(state) <= (size_t)(end - pcm); frame++) {
        pcm += a_frontend_push(state, pcm, (size_t)(end - pcm));
        if (frame == done * done) {
            a_frontend_frame(state, (int8_t *)output + done++ * A_FRONTEND_BANDS, scratch);
        } else {
            a_frontend_skip(state);
        }
    }
    return done * A_FRONTEND_BANDS;
}
"""


def test_skipping_changes_no_other_frame_and_two_front_ends_link(signal):
    sources = generate(LOG_MEL, "a") | generate(MICRO, "b") | {"main.c": SKIPPING}
    with Program(sources).start() as session:
        computed = np.frombuffer(session.run(signal, len(signal)), np.int8).reshape(-1, 40)
    assert len(computed) == 13
    assert np.array_equal(computed, features(LOG_MEL, signal)[np.arange(13) ** 2])


@pytest.mark.parametrize("compiler", COMPILERS)
@pytest.mark.parametrize(
    ("core", "budget"), [("cortex-m0plus", 46_000), ("cortex-m4", 15_500), ("cortex-m55", 6_000)]
)
def test_a_frame_keeps_to_its_instruction_budget(build, core, budget, compiler, speech):
    program = build(MICRO, core, compiler)
    with program.start() as session:
        session.run(speech[: MICRO.samples(100)], 100 * MICRO.bands)
    assert session.instructions / 100 < budget
    assert program.flash < 8.5 * 1024
    assert program.state_size + session.stack < 3.6 * 1024
