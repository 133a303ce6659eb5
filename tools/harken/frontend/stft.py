"""The textbook short-time Fourier transform, in floating point."""

import numpy as np
from numpy.typing import ArrayLike

from harken.errors import HarkenError
from harken.frontend.definition import Floats


def spectrogram(samples: ArrayLike, *, window: int = 400, step: int = 160) -> Floats:
    """Power [window / 2 + 1, frames] under a periodic Hann window, unnormalised.

    Frame k is centred on sample `k * step`, and the signal is mirrored past its ends. These are
    the conventions of torchaudio's Spectrogram.
    """
    from scipy.signal import ShortTimeFFT, get_window

    signal = np.asarray(samples, np.float64)
    if signal.ndim != 1 or len(signal) <= window // 2:
        raise HarkenError(
            f"a spectrogram needs more than {window // 2} mono samples; these have shape"
            f" {signal.shape}"
        )
    transform = ShortTimeFFT(get_window("hann", window), step, fs=1)
    return transform.spectrogram(signal, p0=0, p1=len(signal) // step + 1, padding="even")
