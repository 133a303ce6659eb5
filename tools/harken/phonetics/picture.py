"""The spectrogram picture of a phoneme, which the host-only reference network names."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy import fft

from harken.audio import Samples

WINDOW, HOP = 256, 8
"""16 ms Hann windows that overlap by 15.5 ms."""
_OWN_COLUMNS, _CONTEXT_COLUMNS, _CONTEXT_COLUMN_SAMPLES = 12, 12, 240
_FRAMES_AT_ONCE = 512
# One row to a bin up to 1.8 kHz, and ever more bins to a row above.
_ROW_EDGES = np.rint([*range(1, 30), *np.geomspace(30, 129, 26)])
_ROW_OF_BIN = np.searchsorted(_ROW_EDGES, np.arange(WINDOW // 2 + 1), "right") - 1
_POOLING = (_ROW_OF_BIN[:, None] == np.arange(len(_ROW_EDGES) - 1)).astype(np.float32)
_HANN = np.hanning(WINDOW + 1)[:-1].astype(np.float32)
SHAPE = (_OWN_COLUMNS + 2 * _CONTEXT_COLUMNS, len(_ROW_EDGES))


def _running_power(samples: Samples, hop: int) -> NDArray[np.float64]:
    """Row k is the summed power of the frames centred before sample k * hop."""
    frames = sliding_window_view(np.pad(samples.astype(np.float32), WINDOW // 2), WINDOW)[::hop]
    power = np.zeros((len(frames) + 1, _POOLING.shape[1]))
    for first in range(0, len(frames), _FRAMES_AT_ONCE):
        spectrum = fft.rfft(frames[first : first + _FRAMES_AT_ONCE] * _HANN)
        power[first + 1 :][: len(spectrum)] = (spectrum.real**2 + spectrum.imag**2) @ _POOLING
    return power.cumsum(0, out=power)


def pictures(samples: Samples, segments: NDArray[np.int32], hop: int = HOP) -> NDArray[np.float32]:
    """[segments, columns, rows]: each segment stretched to the middle third, between its context.

    Levels are relative to the recording's mean spectrum. The last row tells the duration.
    """
    start, end = segments[:, :1], segments[:, 1:2]
    context = np.arange(1, _CONTEXT_COLUMNS + 1) * _CONTEXT_COLUMN_SAMPLES
    own = start + (end - start) * np.linspace(0, 1, _OWN_COLUMNS + 1)
    power = _running_power(samples, hop)
    edges = (np.hstack([start - context[::-1], own, end + context]) / hop).astype(np.intp)
    edges = edges.clip(0, len(power) - 1)
    means = np.diff(power[edges], axis=1) / np.maximum(np.diff(edges), 1)[..., None]
    levels = np.log10(means.astype(np.float32) + np.float32(1e-7 * means.mean() + 1e-9))
    levels -= levels[:, _CONTEXT_COLUMNS:-_CONTEXT_COLUMNS].mean((0, 1))
    duration = np.log2(np.maximum(end - start, hop) / 1280)[:, None].repeat(SHAPE[0], 1)
    return np.concatenate([levels.clip(-4), duration], 2, dtype=np.float32)
