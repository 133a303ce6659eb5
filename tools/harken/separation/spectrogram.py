"""From sound to a complex spectrogram, and back without loss."""

import numpy as np
from numpy.typing import NDArray
from scipy import fft, signal

WINDOW = 512
HOP = WINDOW // 2
BINS = WINDOW // 2 + 1
TAPER = np.sqrt(signal.windows.hann(WINDOW, sym=False)).astype(np.float32)
"""Applied going in and coming out. Its squares add up to 1."""

Wave = NDArray[np.float32]
Spectrogram = NDArray[np.complex64]
Mask = NDArray[np.float32]


def analyse(wave: Wave) -> Spectrogram:
    """[..., frames, bins] of a whole number of hops. Frame k is centred on sample k * HOP."""
    padded = np.pad(wave, [(0, 0)] * (wave.ndim - 1) + [(HOP, HOP)])
    frames = np.lib.stride_tricks.sliding_window_view(padded, WINDOW, axis=-1)[..., ::HOP, :]
    return fft.rfft(frames * TAPER)


def synthesise(spectrogram: Spectrogram) -> Wave:
    frames = fft.irfft(spectrogram) * TAPER
    hops = frames[..., :-1, HOP:] + frames[..., 1:, :HOP]
    return hops.reshape(*hops.shape[:-2], -1)


def power(spectrogram: Spectrogram) -> NDArray[np.float32]:
    return np.square(spectrogram.real) + np.square(spectrogram.imag)
