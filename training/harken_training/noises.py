"""Generated noise and rooms, so that training needs no recordings of either."""

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from harken.audio import SAMPLE_RATE

Wave = NDArray[np.float32]
"""Samples as floats on the scale of int16."""

SLOPES = {"white": 0.0, "pink": 1.0, "brown": 2.0, "ocean": 1.5}
NOISE_KINDS = (*SLOPES, "hum")


def generated_noise(rng: np.random.Generator, kind: str, count: int) -> Wave:
    """Noise of one of `NOISE_KINDS`, with a mean power of 1."""
    seconds = np.arange(count) / SAMPLE_RATE
    if kind == "hum":
        mains_hz = rng.choice([50, 60])
        phase = 2 * np.pi * mains_hz * seconds
        noise = rng.normal(0, 0.01, count)
        for harmonic in range(1, 13):
            noise += rng.normal() / harmonic * np.sin(harmonic * phase)
    else:
        spectrum = fft.rfft(rng.standard_normal(count, np.float32))
        hertz = np.maximum(fft.rfftfreq(count, 1 / SAMPLE_RATE), 60)
        noise = fft.irfft(spectrum * hertz ** (-SLOPES[kind] / 2), count)
    if kind == "ocean":
        noise *= 1.2 + np.sin(2 * np.pi * (seconds / rng.uniform(3, 8) + rng.random()))
    return (noise / np.sqrt(np.mean(noise**2))).astype(np.float32)


def generated_room(rng: np.random.Generator, count: int) -> Wave:
    """An impulse response: the direct sound, then noise that dies away, its treble first."""
    seconds = np.arange(count) / SAMPLE_RATE
    decay = 10 ** (-3 * seconds / rng.uniform(0.15, 0.7))
    response = decay * (
        generated_noise(rng, "pink", count) + decay * generated_noise(rng, "white", count)
    )
    response[0] = 2 * np.abs(response).max()
    return response.astype(np.float32)
