"""Finds the moments of the background that a network in training most nearly fires at."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeVar

import keras
import numpy as np
from scipy.ndimage import maximum_filter1d

from harken.audio import SAMPLE_RATE
from harken_training.background import CHUNK_HOURS, CHUNK_SAMPLES, Background, Moment
from harken_training.blocks import window_and_stride
from harken_training.fitting import MOST_BATCHES_AHEAD
from harken_training.scanning import scanner

_PEAK_SAMPLES = SAMPLE_RATE * 93 // 100
_ANSWER_SAMPLES = SAMPLE_RATE * 15 // 100
"""From the end of the words to the peak of the score."""
_CHUNKS_AT_ONCE = 200
_REMEMBERED = 0.4
"""Of earlier finds, which would otherwise be forgotten and found again by turns."""

Batch = TypeVar("Batch")


@dataclass(frozen=True, kw_only=True)
class Searches:
    steps: frozenset[int]
    """The steps of training after which one is made."""
    most_hours: float
    kept: int


class Miner:
    """`scores` is a model with an output for each word. Give `after_step` to the training loop."""

    def __init__(
        self,
        background: Background,
        scores: keras.Model,
        searches: Searches,
        rng: np.random.Generator,
    ) -> None:
        self._background, self._searches, self._rng = background, searches, rng
        self._scan = scanner(scores, background.front_end)
        self._stride = window_and_stride(scores)[1]
        self._hard = self._found = np.empty((0, 2), np.int64)

    @property
    def count(self) -> int:
        """Of the moments that are being handed out."""
        return len(self._hard)

    def hard_moment(self, rng: np.random.Generator) -> Moment:
        """Where words end that nearly fired, the worst most often; any moment before a search."""
        hard = self._hard
        if not len(hard):
            return self._background.anywhere(rng)
        return Moment(*hard[int(len(hard) * rng.random() ** 2)])

    def after_step(self, step: int, _loss: object = None) -> None:
        if step in self._searches.steps:
            self._search()

    def feeding(self, batches: Iterator[Batch]) -> Iterator[Batch]:
        """The same batches, with each search's finds handed out from a fixed one on."""
        for step, batch in enumerate(batches):
            # Batches are made ahead in another thread; this late, the search is sure to be over.
            if step - MOST_BATCHES_AHEAD - 1 in self._searches.steps:
                self._hard = self._found
            yield batch

    def _search(self) -> None:
        background, step = self._background, self._background.front_end.step
        order = self._rng.permutation(len(background.training))
        chunks = background.training[np.sort(order[: int(self._searches.most_hours / CHUNK_HOURS)])]
        tapes = (
            np.concatenate([background.corpora[corpus].tape[index] for corpus, index in group])
            for group in np.split(chunks, range(_CHUNKS_AT_ONCE, len(chunks), _CHUNKS_AT_ONCE))
        )
        scores = np.concatenate([self._scan(tape).max(axis=1) for tape in tapes])
        highest = maximum_filter1d(scores, _PEAK_SAMPLES // (self._stride * step))
        peaks = np.flatnonzero(scores == highest)
        hardest = peaks[np.argsort(-scores[peaks])[: self._searches.kept]]
        rows, frames = np.divmod(hardest * self._stride, CHUNK_SAMPLES // step)
        corpus, index = chunks[rows].T
        ends = index * CHUNK_SAMPLES + (frames + self._stride) * step - _ANSWER_SAMPLES
        earlier = self._found[self._rng.random(len(self._found)) < _REMEMBERED]
        self._found = np.concatenate([np.column_stack([corpus, ends]), earlier])
