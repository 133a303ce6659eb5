"""Phonemes from the streaming network's outputs: for each frame, each segment, or unaided."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from harken.phonetics.inventory import PHONEMES
from harken.phonetics.outputs import AFTER, BEFORE, HALVES, SPIKES

_CONTEXT = 720  # samples


def _log(probabilities: NDArray[np.floating]) -> NDArray[np.floating]:
    return np.log(probabilities + 1e-6)


class Recognition:
    """Logits [steps, OUTPUTS], and the samples on which those steps are centred."""

    def __init__(self, logits: NDArray[np.float32], centres: NDArray[np.int64]) -> None:
        self._logits, self._centres = logits, centres
        self._halves = softmax(logits[:, HALVES], 1).reshape(len(logits), len(PHONEMES), 2)

    def _means(
        self, values: NDArray[np.floating], starts: NDArray[np.number], ends: NDArray[np.number]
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

        It should fill the segment from its first half to its second, spike within it, be foretold
        and recalled by the steps around it, and not go on outside. The weights are those of a
        logistic regression on training speakers.
        """
        starts, ends = segments[:, 0], segments[:, 1]
        middles = (starts + ends) / 2
        own, earlier, later = (starts, ends), (starts - _CONTEXT, starts), (ends, ends + _CONTEXT)
        halves = (self._halves[..., 0], (starts, middles)), (self._halves[..., 1], (middles, ends))
        terms = (
            *((-0.85, values, span) for values, span in halves),
            (0.45, softmax(self._logits[:, SPIKES], 1), own),
            (0.3, softmax(self._logits[:, AFTER], 1), earlier),
            (0.3, softmax(self._logits[:, BEFORE], 1), later),
            (-0.3, self._halves.sum(2), earlier),
            (-0.45, self._halves.sum(2), later),
        )
        score: NDArray[np.floating] = np.zeros((len(segments), len(PHONEMES)))
        score += sum(1.3 * self._means(_log(values), *span) for values, span in halves)
        score += sum(weight * _log(self._means(values, *span)) for weight, values, span in terms)
        return score[:, 1:].argmax(1) + 1

    def frames(self, segments: NDArray[np.int32]) -> NDArray[np.bool_]:
        """For each step within a segment, whether it names that segment's phoneme."""
        rows = np.searchsorted(segments[:, 0], self._centres, "right") - 1
        within = (rows >= 0) & (self._centres < segments[rows, 1])
        return (self._halves.sum(2).argmax(1) == segments[rows, 2])[within]

    def unaided(self) -> NDArray[np.intp]:
        """With no boundaries given: each run of steps that has one phoneme and a spike in it."""
        spikes = softmax(self._logits[:, SPIKES], 1)[:, 1:]
        likeliest = self._halves.sum(2).argmax(1)
        starts = np.flatnonzero(np.diff(likeliest, prepend=-1))
        mass = np.add.reduceat(spikes, starts).sum(1)
        return likeliest[starts][(likeliest[starts] > 0) & (mass > 0.35)]
