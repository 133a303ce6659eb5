"""Thresholds from the scores that the int8 C gives on audio without the keywords."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from harken.audio import SAMPLE_RATE, Samples
from harken.detection import replay
from harken.pipeline import Model
from harken_training.keywords.scenes import Scenes
from harken_training.keywords.material import Speech

LOWEST, HIGHEST = 140, 240
"""Of 255. Below half two words could fire at once; the highest leaves clear words a margin."""
MOST_SECONDS = 4 * 3600
BLOCK_SECONDS = 10
IMITATION_SECONDS = 1200


def held_back_speech(speech: Speech) -> Iterator[Samples]:
    size = min(speech.share_samples, MOST_SECONDS * SAMPLE_RATE // len(speech.shares))
    block = BLOCK_SECONDS * SAMPLE_RATE
    for share in speech.shares:
        for offset in range(0, size, block):
            yield speech.bank.read(share * speech.share_samples + offset, min(block, size - offset))


def imitated_speech(scenes: Scenes, rng: np.random.Generator) -> Iterator[Samples]:
    for _ in range(IMITATION_SECONDS // BLOCK_SECONDS):
        yield scenes.chatter(rng, BLOCK_SECONDS * SAMPLE_RATE)


def stream_scores(model: Model, blocks: Iterable[Samples]) -> NDArray[np.uint8]:
    with model.listen() as listener:
        return np.concatenate([listener.feed_with_scores(block)[1] for block in blocks])


def hours_of(model: Model, scores: NDArray[np.uint8]) -> float:
    return len(scores) * model.step_samples / SAMPLE_RATE / 3600


def events_per_hour(model: Model, scores: NDArray[np.uint8], threshold: float) -> float:
    detector = model.info.detector.with_threshold(threshold)
    events = replay(detector, model.info.labels, scores, model.step_samples)
    return len(events) / hours_of(model, scores)


def choose_threshold(model: Model, scores: NDArray[np.uint8], per_hour: float) -> float:
    """The lowest at which the scores give no more than `per_hour` events."""

    def is_enough(byte: int) -> bool:
        return events_per_hour(model, scores, byte / 255) <= per_hour

    return round(bisect_left(range(HIGHEST), True, lo=LOWEST, key=is_enough) / 255, 4)
