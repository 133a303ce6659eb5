"""The feature space in real numbers: what the C tables round and the float reference computes."""

import numpy as np
from numpy.typing import NDArray

from harken.audio import SAMPLE_RATE
from harken.errors import HarkenError
from harken.frontend.settings import FrontEndSettings

Floats = NDArray[np.float64]

# The TFLite Micro front end as ESPHome sets it up. An amplitude is in the units of a plain DFT of
# the windowed int16 samples, and that front end counts it in whole steps of AMPLITUDE_STEP.
AMPLITUDE_STEP = 8
SMOOTHING = (0.025, 0.06)
"""How far the average of an even and of an odd band moves towards each new amplitude."""
REMAINDER = 0.05
PCAN_STRENGTH = 0.95
PCAN_OFFSET = 80.0


def hann(settings: FrontEndSettings) -> Floats:
    """The window, sampled at the middle of each sample so that it is symmetric and never 0."""
    return np.sin(np.pi * (np.arange(settings.window) + 0.5) / settings.window) ** 2


def _mel(hz: Floats) -> Floats:
    return 1127 * np.log1p(hz / 700)


def _edges_mel(settings: FrontEndSettings) -> Floats:
    low, high = _mel(np.array([settings.low_hz, settings.high_hz]))
    return np.linspace(low, high, settings.bands + 2)


def band_edges(settings: FrontEndSettings) -> Floats:
    """In hertz. Band b rises from edge b, peaks at edge b + 1 and ends at edge b + 2."""
    return 700 * np.expm1(_edges_mel(settings) / 1127)


def bin_positions(settings: FrontEndSettings) -> Floats:
    """Where each FFT bin lies among the edges: 2.25 is a quarter of the way from edge 2 to 3."""
    edges = _edges_mel(settings)
    bins = _mel(np.linspace(0, SAMPLE_RATE / 2, settings.fft_size // 2 + 1))
    return (bins - edges[0]) / (edges[1] - edges[0])


def filterbank(settings: FrontEndSettings) -> Floats:
    """Weights [bins, bands] on the power spectrum: triangles that peak at 1."""
    peaks = np.arange(1, settings.bands + 1)
    weights = np.maximum(0, 1 - np.abs(bin_positions(settings)[:, None] - peaks))
    if empty := int((weights.max(axis=0) < 0.01).sum()):
        raise HarkenError(
            f"{empty} of the front end's {settings.bands} mel bands hold no FFT bin."
            " Use fewer bands, a longer window or a wider range."
        )
    return weights


def full_scale_power(settings: FrontEndSettings) -> float:
    """0 dB: the power that a full-scale sine spreads over the bands."""
    return float(32768**2 / 4 * settings.fft_size * np.sum(hann(settings) ** 2))


def decibel_features(settings: FrontEndSettings, decibels: Floats) -> Floats:
    """In int8 steps, before rounding and clipping."""
    return (decibels - settings.floor_db) / (settings.ceiling_db - settings.floor_db) * 256 - 128


def pcan_features(ratio: Floats) -> Floats:
    """In int8 steps, before rounding and clipping, from amplitude times PCAN's gain."""
    shrunk = np.floor(64 * np.where(ratio < 2, ratio**2 / 4, ratio - 1))
    logarithm = np.round(64 * np.log(np.maximum(AMPLITUDE_STEP * shrunk, 1)))
    return logarithm * 256 / 666 - 128
