"""Predicts the false accepts of any phrase, from what ships beside the phoneme model.

A phrase triggers easily if ordinary speech often sounds like it. So a sample of such speech, as
phonemes, is searched for the phrase with the model's own confusions allowed. A regression, fitted
to the real decoder on many phrases, turns that soft count into the cost of the rarest false match.
"""

import io
import math
from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from harken.phonetics.inventory import PHONEMES, indices
from harken.phonetics.phrase import Phrase

FILE = "calibration.npz"

_SHARPNESS = (0.9, 1.8)
_SKIPPED, _NO_PAUSE = 0.06, 0.2


@dataclass(frozen=True, eq=False)
class Calibration:
    confusion: NDArray[np.int64]
    """Counts [said, named] of the model on other speakers, in the order of PHONEMES."""
    speech: NDArray[np.uint8]
    """Running speech as indices of phonemes, with its pauses."""
    words: NDArray[np.str_]
    """Common words and pairs of words, the commonest first."""
    weights: NDArray[np.float64]
    """For `features`, and then two for `rate_features`."""

    @classmethod
    def from_bytes(cls, data: bytes) -> "Calibration":
        with np.load(io.BytesIO(data)) as arrays:
            return cls(**arrays)

    def to_bytes(self) -> bytes:
        file = io.BytesIO()
        np.savez_compressed(file, **{each.name: getattr(self, each.name) for each in fields(self)})
        return file.getvalue()

    @cached_property
    def _likeness(self) -> NDArray[np.float32]:
        """[wanted, said]: how often what is said passes for the wanted phoneme, against itself."""
        counts = self.confusion + np.float32(0.5)
        counts[0, 1:] = 0
        rates = counts / counts.sum(axis=1, keepdims=True)
        return np.sqrt((rates / rates.diagonal()).clip(1e-4, 1).T, dtype=np.float32)

    def _soft_count(self, chain: list[int], sharpness: float) -> float:
        """The forward algorithm, in which a phoneme may also be left out or put in."""
        likeness, skipped = self._likeness ** np.float32(sharpness), _SKIPPED**sharpness
        edge = np.where(self.speech == 0, np.float32(1), np.float32(_NO_PAUSE**sharpness))
        paths = edge.astype(np.float64)
        for phoneme in chain:
            matched = paths[:-1] * likeness[phoneme].take(self.speech[1:])
            paths *= skipped
            paths[1:] += matched
            paths[2:] += skipped * matched[:-1]
        return float((paths[:-1] * edge[1:]).sum())

    def features(self, phrase: Phrase) -> NDArray[np.float64]:
        chains = [indices(chain) for chain in phrase.chains]
        soft_counts = [
            math.log(sum(self._soft_count(chain, sharpness) for chain in chains))
            for sharpness in _SHARPNESS
        ]
        shortest, one_hot = min(chains, key=len), np.eye(len(PHONEMES))
        shape = 1, len(shortest), len(phrase.words), math.log(len(chains))
        parts = one_hot[shortest].sum(0), one_hot[shortest[0]], one_hot[shortest[-1]]
        return np.concatenate([soft_counts, shape, *parts])

    @staticmethod
    def rate_features(phrase: Phrase) -> NDArray[np.float64]:
        """What the logarithm of the rate is multiplied by."""
        return np.array([1, math.sqrt(phrase.length)])

    def curve(self, phrase: Phrase) -> "Curve":
        return Curve(
            float(self.features(phrase) @ self.weights[:-2]),
            max(float(self.rate_features(phrase) @ self.weights[-2:]), 0.3),
        )


@dataclass(frozen=True)
class Curve:
    """False accepts an hour grow exponentially with the cost that is let through, in nats."""

    cost_at_one: float
    slope: float

    def cost(self, per_hour: float) -> float:
        return self.cost_at_one + self.slope * math.log(per_hour)

    def per_hour(self, cost: float) -> float:
        return math.exp((cost - self.cost_at_one) / self.slope)
