"""The front end in float64. It exists to measure the error of the C, and trains nothing."""

import numpy as np
from numpy.typing import ArrayLike

from harken.frontend import definition
from harken.frontend.definition import AMPLITUDE_STEP, Floats
from harken.frontend.settings import FrontEndSettings

_LEAST_POWER = 1e-12


def windowed(settings: FrontEndSettings, samples: ArrayLike) -> Floats:
    """[frames, window]: each frame less its mean, times the window. Samples are in int16 units."""
    signal = np.asarray(samples, np.float64)
    starts = np.arange(settings.frames(len(signal))) * settings.step
    frames = signal[starts[:, None] + np.arange(settings.window)]
    return (frames - frames.mean(axis=1, keepdims=True)) * definition.hann(settings)


def spectrum(settings: FrontEndSettings, samples: ArrayLike) -> Floats:
    """Power [frames, fft_size / 2 + 1]."""
    return np.abs(np.fft.rfft(windowed(settings, samples), settings.fft_size)) ** 2


def band_powers(settings: FrontEndSettings, samples: ArrayLike) -> Floats:
    return spectrum(settings, samples) @ definition.filterbank(settings)


def decibels(settings: FrontEndSettings, samples: ArrayLike) -> Floats:
    """[frames, bands] against a full-scale sine, before noise reduction and PCAN."""
    return _decibels(settings, band_powers(settings, samples))


def features(settings: FrontEndSettings, samples: ArrayLike) -> Floats:
    """[frames, bands] in int8 steps: what the C would give if it did not round."""
    power = band_powers(settings, samples)
    if settings.tracks_levels:
        amplitude = _whole_steps(np.sqrt(power))
        average = _running_average(amplitude)
        if settings.noise_reduction:
            least = definition.REMAINDER * amplitude
            amplitude = _whole_steps(np.maximum(amplitude - average, least))
        if settings.pcan:
            gain = (average + definition.PCAN_OFFSET) ** -definition.PCAN_STRENGTH
            return np.clip(definition.pcan_features(amplitude * gain), -128, 127)
        power = amplitude**2
    return np.clip(definition.decibel_features(settings, _decibels(settings, power)), -128, 127)


def _decibels(settings: FrontEndSettings, power: Floats) -> Floats:
    return 10 * np.log10(np.maximum(power, _LEAST_POWER) / definition.full_scale_power(settings))


def _whole_steps(amplitude: Floats) -> Floats:
    return amplitude // AMPLITUDE_STEP * AMPLITUDE_STEP


def _running_average(amplitude: Floats) -> Floats:
    from scipy.signal import lfilter

    average = np.empty_like(amplitude)
    for parity, rate in enumerate(definition.SMOOTHING):
        average[:, parity::2] = lfilter([rate], [1, rate - 1], amplitude[:, parity::2], axis=0)
    return average
