"""The one rule by which a model that listens to a stream names a short clip."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from harken.audio import FULL_SCALE, SAMPLE_RATE, Samples, to_pcm
from harken.model.info import UNKNOWN, ModelInfo

LEAD_IN = 3 * SAMPLE_RATE // 2
"""Long enough for noise reduction and PCAN to settle."""
TAIL = SAMPLE_RATE // 2

_FRAME = 512
_TONE_LENGTH = 32_768
_PHASES = np.exp(2j * np.pi * np.random.default_rng(0).random(_TONE_LENGTH // 2 + 1))


def room_tone(clip: Samples, length: int) -> Samples:
    """Steady noise with the offset, level and colour of the clip's quietest moments."""
    if len(clip) < _FRAME:
        return np.zeros(length, np.int16)
    frames = sliding_window_view(clip, _FRAME)[:: _FRAME // 2] / FULL_SCALE
    quietest = frames[np.argsort(frames.var(axis=1), kind="stable")[: max(1, len(frames) // 10)]]
    window = np.hanning(_FRAME)
    spectra = np.fft.rfft((quietest - quietest.mean(axis=1, keepdims=True)) * window)
    power = (np.abs(spectra) ** 2).mean(axis=0) / (window**2).sum()
    bins = np.linspace(0, _FRAME // 2, len(_PHASES))
    magnitude = np.sqrt(np.interp(bins, np.arange(len(power)), power) * _TONE_LENGTH)
    return to_pcm(np.resize(np.fft.irfft(magnitude * _PHASES), length) + quietest.mean())


def pad(clip: Samples) -> Samples:
    """The clip as if it had been cut from a longer recording of the same room."""
    tone = room_tone(clip, LEAD_IN + TAIL)
    return np.concatenate([tone[:LEAD_IN], clip, tone[LEAD_IN:]])


def pool(info: ModelInfo, scores: NDArray[np.floating], step_samples: int) -> tuple[str, float]:
    """The best label, and its score, at the step where a keyword scores highest.

    `scores` [steps, labels] are those of the padded clip, from 0 to 1.
    """
    window = min(info.detector.window, len(scores))
    smoothed = sliding_window_view(scores, window, axis=0).mean(axis=-1)
    smoothed = smoothed[min(max(0, LEAD_IN // step_samples - window), len(smoothed) - 1) :]
    keywords = np.isin(info.labels, info.keywords or info.labels)
    at_peak = smoothed[smoothed[:, keywords].max(axis=1).argmax()]
    label, score = info.labels[at_peak.argmax()], float(at_peak.max())
    # A wake word has no output for everything else, so its threshold decides.
    if keywords.all() and score <= info.detector.thresholds.get(label, 0):
        return UNKNOWN, 1 - score
    return label, score
