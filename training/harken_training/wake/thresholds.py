"""Thresholds for a rate of false accepts that is too low to count in the hours at hand."""

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import maximum_filter1d, uniform_filter1d
from scipy.special import digamma, expit, logit

_PEAK_STEPS = 33
_OUTLIERS, _TAIL_PEAKS = 2, 40
_MARGIN = 0.8
"""The share of the allowed rate to aim for, as other speech will have more or fewer."""
_LOWEST, _HIGHEST = 0.5, 252 / 255


def peaks(scores: NDArray[np.floating], window: int) -> NDArray[np.floating]:
    """The highest smoothed score of each second or so, highest first."""
    smoothed = uniform_filter1d(scores, window)
    at = np.flatnonzero(smoothed == maximum_filter1d(smoothed, _PEAK_STEPS))
    return np.sort(smoothed[at[np.diff(at, prepend=-_PEAK_STEPS) > _PEAK_STEPS // 2]])[::-1]


def threshold(scores: NDArray[np.uint8], window: int, hours: float, per_hour: float) -> float:
    """From one label's scores on background.

    The highest few peaks are noise, or the phrase itself where nobody transcribed it. So a line
    is fitted to the logits of the next few dozen against the log of their rank, and read off.
    """
    allowed = _MARGIN * per_hour * hours
    tail = logit(peaks((scores + 0.5) / 256, window)[: max(_TAIL_PEAKS, int(3 * allowed))])
    skipped = min(_OUTLIERS, len(tail) // 4)
    # On average the kth highest peak is the level that lets exp(digamma(k)) events through.
    ranks = digamma(np.arange(skipped, len(tail)) + 1)
    line = np.polyfit(ranks, tail[skipped:], 1) if len(tail) > 1 else tail
    level = expit(np.polyval(line, np.log(allowed)))
    return round(float(np.clip(np.ceil(255 * level) / 255, _LOWEST, _HIGHEST)), 4)
