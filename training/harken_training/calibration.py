"""Thresholds from the scores that the int8 C gives on audio without the keywords."""

from bisect import bisect_left
from collections.abc import Iterable

import msgspec
import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import maximum_filter1d, uniform_filter1d
from scipy.special import digamma, expit, logit

from harken.audio import SAMPLE_RATE, Samples
from harken.detection import replay
from harken.model.info import ModelInfo
from harken.parallel import ordered_map
from harken.pipeline import Model

LOWEST_COUNTED, HIGHEST_COUNTED = 140, 240
"""Of 255. Below half two words could fire at once; the highest leaves clear words a margin."""
_LOWEST_FITTED, _HIGHEST_FITTED = 0.45, 252 / 255
"""Below the lowest, rewordings and twins begin to fire, however rare they are in other speech."""
_PEAK_STEPS = 33
_OUTLIERS, _TAIL_PEAKS = 2, 40
_MARGIN = 0.8
"""The share of the allowed rate to aim for, as other speech will have more or fewer."""

Thresholds = dict[str, float]


class Negatives:
    """A model's scores, [steps, labels], on audio in which it should not fire."""

    def __init__(self, model: Model, scores: NDArray[np.uint8]) -> None:
        self._info, self._step_samples, self._scores = model.info, model.step_samples, scores
        self.hours = len(scores) * model.step_samples / SAMPLE_RATE / 3600

    @classmethod
    def heard_in(cls, model: Model, stretches: Iterable[Samples]) -> "Negatives":
        return cls(model, np.concatenate(list(ordered_map(model.scores, stretches))))

    def per_hour(self, thresholds: Thresholds) -> float:
        detector = msgspec.structs.replace(self._info.detector, thresholds=thresholds)
        events = replay(detector, self._info.labels, self._scores, self._step_samples)
        return len(events) / self.hours

    def counted(self, per_hour: float) -> Thresholds:
        """The lowest one for all keywords that gives no more false accepts than that."""

        def at(byte: int) -> Thresholds:
            return dict.fromkeys(self._info.keywords, round(byte / 255, 4))

        def is_enough(byte: int) -> bool:
            return self.per_hour(at(byte)) <= per_hour

        return at(bisect_left(range(HIGHEST_COUNTED), True, lo=LOWEST_COUNTED, key=is_enough))

    def fitted(self, per_hour: float) -> Thresholds:
        """One for each label, for a shared rate that is too low to count in the hours at hand."""
        labels, window = self._info.labels, self._info.detector.window
        allowed = _MARGIN * per_hour / len(labels) * self.hours
        pairs = zip(labels, self._scores.T, strict=True)
        return {label: _tail_threshold(scores, window, allowed) for label, scores in pairs}

    def calibrated(self, thresholds: Thresholds) -> ModelInfo:
        """The model's description with these thresholds, and the rate that they give."""
        figures = {
            "hours": round(self.hours, 3),
            "false_accepts_per_hour": round(self.per_hour(thresholds), 2),
        }
        detector = msgspec.structs.replace(self._info.detector, thresholds=thresholds)
        quality = {"calibration": figures}
        return msgspec.structs.replace(self._info, detector=detector, quality=quality)


def _peaks(scores: NDArray[np.floating], window: int) -> NDArray[np.floating]:
    """The highest smoothed score of each second or so, highest first."""
    smoothed = uniform_filter1d(scores, window)
    at = np.flatnonzero(smoothed == maximum_filter1d(smoothed, _PEAK_STEPS))
    return np.sort(smoothed[at[np.diff(at, prepend=-_PEAK_STEPS) > _PEAK_STEPS // 2]])[::-1]


def _tail_threshold(scores: NDArray[np.uint8], window: int, allowed: float) -> float:
    """The level that lets `allowed` events through, which may be a fraction of one.

    The highest few peaks are noise, or the phrase itself where nobody transcribed it. So a line
    is fitted to the logits of the next few dozen against the log of their rank, and read off.
    """
    tail = logit(_peaks((scores + 0.5) / 256, window)[: max(_TAIL_PEAKS, int(3 * allowed))])
    skipped = min(_OUTLIERS, len(tail) // 4)
    # On average the kth highest peak is the level that lets exp(digamma(k)) events through.
    ranks = digamma(np.arange(skipped, len(tail)) + 1)
    line = np.polyfit(ranks, tail[skipped:], 1) if len(tail) > 1 else tail
    level = expit(np.polyval(line, np.log(allowed)))
    return round(float(np.clip(np.ceil(255 * level) / 255, _LOWEST_FITTED, _HIGHEST_FITTED)), 4)
