"""Phonemes from the streaming network's outputs: for each frame, each segment, or unaided."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from harken.phonetics.inventory import PHONEMES
from harken.phonetics.outputs import AFTER, BEFORE, HALVES, SPIKES

_CONTEXT_SAMPLES = 800
_CONTEXT_WEIGHT = 0.3


class Recognition:
    """Logits [steps, OUTPUTS], and the samples on which those steps are centred."""

    def __init__(self, logits: NDArray[np.float32], centres: NDArray[np.int64]) -> None:
        self._logits, self._centres = logits, centres
        self._halves = softmax(logits[:, HALVES], 1).reshape(len(logits), len(PHONEMES), 2)

    def _means(
        self, values: NDArray[np.float32], starts: NDArray[np.number], ends: NDArray[np.number]
    ) -> NDArray[np.float64]:
        """The mean of the steps' values over each span of samples, in which a step may be cut."""
        step = self._centres[1] - self._centres[0]
        totals = np.vstack([np.zeros(values.shape[1]), values.cumsum(0, dtype=np.float64)])

        def total(samples: NDArray[np.number]) -> NDArray[np.float64]:
            place = ((samples - self._centres[0]) / step + 0.5).clip(0, len(values) - 1e-6)
            whole = place.astype(np.intp)
            return totals[whole] + values[whole] * (place - whole)[:, None]

        return (total(ends) - total(starts)) * (step / np.maximum(ends - starts, 1))[:, None]

    def segments(self, segments: NDArray[np.int32]) -> NDArray[np.intp]:
        """The phoneme, never silence, between each row's first and end sample.

        Each half of the segment has a say, and so have the steps just before and after it.
        """
        starts, ends = segments[:, 0], segments[:, 1]
        middles = (starts + ends) / 2
        first = self._means(self._halves[..., 0], starts, middles)
        second = self._means(self._halves[..., 1], middles, ends)
        foretold = self._means(
            softmax(self._logits[:, AFTER], 1), starts - _CONTEXT_SAMPLES, starts
        )
        recalled = self._means(softmax(self._logits[:, BEFORE], 1), ends, ends + _CONTEXT_SAMPLES)
        score = np.log(first * second + 1e-12) + _CONTEXT_WEIGHT * np.log(
            foretold * recalled + 1e-12
        )
        return score[:, 1:].argmax(1) + 1

    def frames(self, segments: NDArray[np.int32]) -> NDArray[np.bool_]:
        """For each step within a segment, whether it names that segment's phoneme."""
        rows = np.searchsorted(segments[:, 0], self._centres, "right") - 1
        within = (rows >= 0) & (self._centres < segments[rows, 1])
        return (self._halves.sum(2).argmax(1) == segments[rows, 2])[within]

    def unaided(self) -> NDArray[np.intp]:
        """The phonemes heard with no boundaries given: one for each run of steps that adds up to one."""
        spikes = softmax(self._logits[:, SPIKES], 1)[:, 1:]
        likeliest = self._halves.sum(2).argmax(1)
        starts = np.flatnonzero(np.diff(likeliest, prepend=-1))
        mass = np.add.reduceat(spikes, starts).sum(1)
        return likeliest[starts][(likeliest[starts] > 0) & (mass > 0.35)]
