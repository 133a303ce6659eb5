"""Thresholds for a rate of false accepts that is too low to count in the hours at hand."""

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import maximum_filter1d, uniform_filter1d
from scipy.special import expit, logit

_PEAK_STEPS = 33
_TAIL_PEAKS = 30
_MARGIN = 0.8
"""The share of the allowed rate to aim for, as other speech will have more or fewer."""
_LOWEST, _HIGHEST = 0.4, 252 / 255


def peaks(scores: NDArray[np.floating], window: int) -> NDArray[np.floating]:
    """The highest smoothed score of each second or so, highest first."""
    smoothed = uniform_filter1d(scores, window)
    at = np.flatnonzero(smoothed == maximum_filter1d(smoothed, _PEAK_STEPS))
    return np.sort(smoothed[at[np.diff(at, prepend=-_PEAK_STEPS) > _PEAK_STEPS // 2]])[::-1]


def threshold(scores: NDArray[np.uint8], window: int, hours: float, per_hour: float) -> float:
    """From one label's scores on background.

    The highest few peaks alone would be noise, so an exponential tail is fitted to the logits of
    several dozen, and the threshold is read from that.
    """
    allowed = _MARGIN * per_hour * hours
    tail = logit(peaks((scores + 0.5) / 256, window)[: max(_TAIL_PEAKS, int(3 * allowed)) + 1])
    spread = np.mean(tail[:-1] - tail[-1]) if len(tail) > 1 else 0
    level = expit(tail[-1] + spread * np.log(max(len(tail) - 1, 1) / allowed))
    return round(float(np.clip(np.ceil(255 * level) / 255, _LOWEST, _HIGHEST)), 4)
