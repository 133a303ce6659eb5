"""The front end's error, its agreement with TFLite Micro's, and its speed on the host.

python -m benchmarks.front_end SPEECH
"""

import time
from collections.abc import Callable

import click
import numpy as np
from numpy.typing import NDArray
from pymicro_features import MicroFrontend

from harken import audio
from harken.frontend import LOG_MEL, MICRO, features, generate, reference
from harken.frontend.plan import level_decibels
from harken.toolchain import Program

CLIPS = 50
RANGE_DB = 60
"""The error is taken over the cells this near to their clip's peak."""

LEVELS_PROGRAM = """
#include "harken_program.h"
#include "mel_frontend.h"
#include "mel_frontend_plan.h"

uint32_t harken_program_state_size(void) { return MEL_FRONTEND_SCRATCH; }
void harken_program_init(void *scratch) { (void)scratch; }

/* The first three stages of each frame. */
uint32_t harken_program_run(void *scratch, const void *input, uint32_t size, void *output) {
    const harken_frontend_plan_t *plan = &mel_frontend_plan;
    int32_t *levels = output;
    for (uint32_t at = 0; at + MEL_FRONTEND_WINDOW <= size / 2; at += MEL_FRONTEND_STEP) {
        const int16_t *frame = (const int16_t *)input + at;
        const harken_scaling_t scaling =
            harken_scaling_for(harken_extent_of(frame, plan->window), plan->window);
        harken_frontend_window(plan, frame, scaling, scratch);
        const harken_uword_t *power = harken_frontend_spectrum(plan, scratch);
        harken_memcpy(levels, harken_frontend_levels(plan, power, scaling, scratch),
                      MEL_FRONTEND_BANDS * sizeof *levels);
        levels += MEL_FRONTEND_BANDS;
    }
    return (uint32_t)((char *)levels - (char *)output);
}
"""


def at_level(samples: audio.Samples, dbfs: float) -> audio.Samples:
    """With its root mean square that far below the largest sample that 16 bits hold."""
    return audio.to_pcm(samples / samples.std() * 10 ** (dbfs / 20))


def peer_features(samples: audio.Samples) -> NDArray[np.float64]:
    """TFLite Micro's, as int8 by the rule of ESPHome."""
    front_end = MicroFrontend()
    steps = samples[: len(samples) // MICRO.step * MICRO.step].reshape(-1, MICRO.step)
    rows = [row for step in steps if (row := front_end.process_samples(step.tobytes()).features)]
    logarithms = np.round(np.array(rows) * 25.6)
    return np.minimum((256 * logarithms + 333) // 666 - 128, 127)


def print_errors(clips: list[audio.Samples]) -> None:
    program = Program(generate(LOG_MEL, "mel") | {"levels.c": LEVELS_PROGRAM})
    span = LOG_MEL.ceiling_db - LOG_MEL.floor_db
    print("dBFS  error in dB: of levels, of int8   against TFLite Micro: equal, mean difference")
    for dbfs in (-26, -50):
        level_errors, int8_errors, differences = [], [], []
        for samples in (at_level(clip, dbfs) for clip in clips):
            exact = reference.decibels(LOG_MEL, samples)
            counted = exact > exact.max() - RANGE_DB
            with program.start() as session:
                levels = np.frombuffer(session.run(samples, exact.size * 4), np.int32)
            decibels = level_decibels(LOG_MEL, levels.reshape(exact.shape).astype(float))
            rounded = (features(LOG_MEL, samples) * LOG_MEL.scale + 0.5) * span + LOG_MEL.floor_db
            level_errors.append((decibels - exact)[counted])
            int8_errors.append((rounded - exact)[counted])
            differences.append(features(MICRO, samples) - peer_features(samples))
        of_levels, of_int8, difference = (
            np.abs(np.concatenate(parts)) for parts in (level_errors, int8_errors, differences)
        )
        print(
            f"{dbfs:4} {of_levels.mean():23.3f} {of_int8.mean():8.3f}"
            f" {np.mean(difference == 0):29.1%} {difference.mean():16.2f}"
        )


def print_host_times(samples: audio.Samples) -> None:
    def microseconds(compute: Callable[[], NDArray[np.generic]]) -> float:
        start = time.process_time()
        frames = len(compute())
        return (time.process_time() - start) / frames * 1e6

    ours = min(microseconds(lambda: features(MICRO, samples)) for _ in range(3))
    peers = min(microseconds(lambda: peer_features(samples)) for _ in range(3))
    print(f"\nhost, from Python: {ours:.2f} us a frame; pymicro-features {peers:.1f}")


@click.command(help=__doc__)
@click.argument("speech")
def main(speech: str) -> None:
    files = audio.find_audio([speech])
    clips = [audio.read(file) for file in files[:: max(1, len(files) // CLIPS)]]
    print_errors(clips)
    together = at_level(np.concatenate(clips), -26)
    print_host_times(together[: MICRO.samples(6000)])


if __name__ == "__main__":
    main()
