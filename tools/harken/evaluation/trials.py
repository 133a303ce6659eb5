"""Misses: each recording of a keyword is played to a fresh detector."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from harken import audio
from harken.audio import FULL_SCALE, LEVEL_FRAME, SAMPLE_RATE, Samples
from harken.evaluation.scored import events_of
from harken.parallel import ordered_map
from harken.pipeline import Event, Model

LEAD_IN = 2 * SAMPLE_RATE
TAIL = SAMPLE_RATE
NOISE_DB = 10.0
"""How far the noise's loudest frame is below the recording's."""
PAUSE = SAMPLE_RATE // 10
"""Between a keyword and the speech that follows it."""

_SPEECH_RANGE_DB = 25
_LONGEST_GAP_FRAMES = 10


class Trial(NamedTuple):
    label: str
    samples: Samples
    end: float
    """Where the keyword ends, in seconds, judged by its level."""


def _frame_power(samples: Samples) -> NDArray[np.float64]:
    whole = np.pad(samples, (0, LEVEL_FRAME - len(samples) % LEVEL_FRAME))
    return audio.frame_powers(whole.astype(np.float64))


def speech_span(samples: Samples) -> slice:
    """The run of loud frames around the loudest."""
    power = _frame_power(samples)
    level = max(power.max() * 10 ** (-_SPEECH_RANGE_DB / 10), 4 * np.quantile(power, 0.1))
    loud = np.flatnonzero(power >= min(level, power.max()))
    runs = np.split(loud, np.flatnonzero(np.diff(loud) > _LONGEST_GAP_FRAMES) + 1)
    run = next(run for run in runs if run[-1] >= power.argmax())
    return slice(run[0] * LEVEL_FRAME, min((run[-1] + 1) * LEVEL_FRAME, len(samples)))


def _as_loud_as(sound: Samples, reference: Samples, decibels: float = 0) -> NDArray[np.float64]:
    ratio = _frame_power(reference).max() / max(_frame_power(sound).max(), 1)
    return sound * np.sqrt(ratio) * 10 ** (decibels / 20)


def without_clipping(mixture: NDArray[np.float64]) -> Samples:
    """From floats on the scale of int16, turned down if need be."""
    return audio.to_pcm(mixture / max(FULL_SCALE, np.abs(mixture).max()))


def trials(
    recordings: Iterable[tuple[str, Samples]],
    *,
    noise: Sequence[Path] = (),
    speech_after: Sequence[Path] = (),
    seed: int = 0,
) -> Iterator[Trial]:
    """Each labelled recording with its lead-in and tail; the same every time, for any engine."""
    rng = np.random.default_rng(seed)
    for label, samples in recordings:
        end = LEAD_IN + speech_span(samples).stop
        mixture = np.pad(samples, (LEAD_IN, TAIL)).astype(np.float64)
        if speech_after:
            speech = audio.read(speech_after[int(rng.integers(len(speech_after)))])
            speech = speech[speech_span(speech).start :][: len(mixture) - end - PAUSE]
            mixture[end + PAUSE :][: len(speech)] += _as_loud_as(speech, samples)
        if noise:
            sound = audio.read(noise[int(rng.integers(len(noise)))])
            stretch = np.resize(np.roll(sound, rng.integers(len(sound) + 1)), len(mixture))
            mixture += _as_loud_as(stretch, samples, -NOISE_DB)
        yield Trial(label, without_clipping(mixture), end / SAMPLE_RATE)


@dataclass(frozen=True)
class Recall:
    model: Model
    heard: list[tuple[str, float, NDArray[np.uint8]]]
    """Per trial: its label, the keyword's end and the scores."""

    def delays(self, threshold: float | None = None) -> list[float | None]:
        """Per trial: seconds from the keyword's end to its first event, or None for a miss."""

        def delay(label: str, end: float, events: list[Event]) -> float | None:
            return next((event.time - end for event in events if event.label == label), None)

        return [
            delay(label, end, events_of(self.model, scores, threshold))
            for label, end, scores in self.heard
        ]

    def missed(self, threshold: float | None = None) -> float:
        return self.delays(threshold).count(None) / len(self.heard)


def listen_to_trials(model: Model, played: Iterable[Trial]) -> Recall:
    heard = ordered_map(lambda trial: (trial.label, trial.end, model.scores(trial.samples)), played)
    return Recall(model, list(heard))
