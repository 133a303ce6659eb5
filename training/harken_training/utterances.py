"""Finding the word in a clip, however much silence was recorded around it."""

from dataclasses import dataclass

import numpy as np

from harken.audio import SAMPLE_RATE, Samples, frame_powers

FRAME = SAMPLE_RATE // 50
LONGEST_PAUSE_FRAMES = 15
RANGE_DB = 25
ABOVE_NOISE_DB = 8
SINGLE_WORD_SAMPLES = 2 * SAMPLE_RATE


@dataclass(frozen=True, slots=True)
class Utterance:
    """Samples `start` to `stop` of a recording in a bank."""

    recording: int
    start: int
    stop: int


def find_utterances(samples: Samples) -> list[tuple[int, int]]:
    """Start and stop of the strongest sound and, in a long clip, of others that are like it."""
    # Differencing removes DC and rumble, and lifts weak consonants.
    wave = samples.astype(np.float32)
    power = frame_powers(
        wave[1:] - np.float32(0.9) * wave[:-1] - wave.sum() / 10 / max(len(wave), 1), FRAME
    )
    if power.max(initial=0) < 1:
        return []
    level = 10 * np.log10(power + 1e-3)
    peak = level.max()
    noise = np.sort(level)[len(level) // 10]
    loud = np.flatnonzero(level >= min(max(peak - RANGE_DB, noise + ABOVE_NOISE_DB), peak - 10))
    runs = np.split(loud, np.flatnonzero(np.diff(loud) > LONGEST_PAUSE_FRAMES) + 1)
    # Summed over time on a compressed scale, so that a word outweighs a louder click.
    weights = np.array([(power[run] ** 0.25).sum() for run in runs])
    least = weights.max() * (0.5 if len(samples) > SINGLE_WORD_SAMPLES else 1)
    kept = (run for run, weight in zip(runs, weights, strict=True) if weight >= least)
    return [(int(run[0]) * FRAME, (int(run[-1]) + 1) * FRAME) for run in kept]
