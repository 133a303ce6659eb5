"""What the mask network sees of a block of sound. Training shares this."""

import numpy as np
from numpy.typing import NDArray

from harken.separation.spectrogram import BINS, HOP

FRAMES = 193
BLOCK = (FRAMES - 1) * HOP
"""About three seconds."""
CONTEXT = 38
"""The frames that the network needs on each side of the one that it masks."""

_WIDTHS = np.array([1] * 112 + [2] * 24 + [4] * 23 + [5])
"""Bins in each band. Harmonics are told apart where speech has its power."""
BANDS = len(_WIDTHS)
_BAND_OF_BIN = np.repeat(np.arange(BANDS), _WIDTHS)
_SUMS = (_BAND_OF_BIN[:, None] == np.arange(BANDS)).astype(np.float32)
_SINGLE = 112
assert len(_BAND_OF_BIN) == BINS

Floats = NDArray[np.float32]


def sum_bands(bins: Floats) -> Floats:
    return np.concatenate(
        [bins[:, :_SINGLE], bins[:, _SINGLE:] @ _SUMS[_SINGLE:, _SINGLE:]], axis=1
    )


def spread_bands(bands: Floats) -> Floats:
    return bands[:, _BAND_OF_BIN]


def features(band_powers: Floats) -> Floats:
    """[frames, 2 * BANDS]: each level against the whole block's, and against its own band's."""
    levels = np.log(band_powers / (band_powers.mean() + np.float32(1e-9)) + np.float32(1e-4)) / 3
    return np.concatenate([levels + 1, levels - levels.mean(axis=0)], axis=1)
