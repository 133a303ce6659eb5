"""Thresholds from the scores that the int8 C gives on audio without the keywords."""

from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from harken.audio import SAMPLE_RATE, Samples
from harken.detection import replay
from harken.parallel import ordered_map
from harken.pipeline import Model
from harken_training.keywords.background import Speech
from harken_training.keywords.scenes import Scenes

LOWEST, HIGHEST = 140, 240
"""Of 255. Below half two words could fire at once; the highest leaves clear words a margin."""
MOST_SAMPLES = 3 * 3600 * SAMPLE_RATE
BLOCK = 10 * SAMPLE_RATE
IMITATED_BLOCKS = 120


def _scores(model: Model, blocks: Iterable[Samples]) -> NDArray[np.uint8]:
    with model.listen() as listener:
        return np.concatenate([listener.feed_with_scores(block)[1] for block in blocks])


@dataclass(frozen=True)
class Negatives:
    """A model's scores on streams in which it should not fire."""

    model: Model
    streams: list[tuple[int, NDArray[np.uint8]]]
    """Where each starts in `speech`, and its scores."""
    speech: Speech | None = None

    @classmethod
    def recorded(cls, model: Model, speech: Speech) -> "Negatives":
        size = min(speech.share_samples, MOST_SAMPLES // len(speech.shares))

        def listen(share: int) -> tuple[int, NDArray[np.uint8]]:
            start = share * speech.share_samples
            blocks = (
                speech.bank.read(start + at, min(BLOCK, size - at)) for at in range(0, size, BLOCK)
            )
            return start, _scores(model, blocks)

        return cls(model, list(ordered_map(listen, speech.shares)), speech)

    @classmethod
    def imitated(cls, model: Model, scenes: Scenes, rng: np.random.Generator) -> "Negatives":
        blocks = (scenes.chatter(rng, BLOCK) for _ in range(IMITATED_BLOCKS))
        return cls(model, [(0, _scores(model, blocks))])

    @property
    def hours(self) -> float:
        steps = sum(len(scores) for _, scores in self.streams)
        return steps * self.model.step_samples / SAMPLE_RATE / 3600

    def per_hour(self, threshold: float) -> float:
        """False accepts. An event is none if its recording's transcript has the word."""
        info, step = self.model.info, self.model.step_samples
        count = 0
        for start, scores in self.streams:
            events = replay(info.detector.with_threshold(threshold), info.labels, scores, step)
            count += len(events)
            if self.speech:
                positions = start + events["step"].astype(np.int64) * step
                count -= int(self.speech.is_said(positions, events["label"]).sum())
        return count / self.hours

    def threshold_for(self, per_hour: float) -> float:
        """The lowest that gives no more false accepts than that."""

        def is_enough(byte: int) -> bool:
            return self.per_hour(byte / 255) <= per_hour

        return round(bisect_left(range(HIGHEST), True, lo=LOWEST, key=is_enough) / 255, 4)
