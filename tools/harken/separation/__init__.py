"""Taking a recording apart by masking its spectrogram."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from harken.audio import FULL_SCALE, Samples, to_pcm
from harken.progress import track
from harken.separation.features import BLOCK
from harken.separation.spectrogram import HOP, Mask, Spectrogram, analyse, synthesise

_STRIDE = BLOCK // 3 - HOP // 2
"""Blocks overlap, and their frames interleave, so that each moment is masked in several ways."""
_FADE = np.hanning(BLOCK + 2)[1:-1].astype(np.float32)


def separate(
    mixture: Samples,
    masks: Callable[[Spectrogram], Mask],
    sources: Sequence[Samples] = (),
) -> NDArray[np.int16]:
    """[parts, samples]. The `sources`, each as long as the mixture, are for ideal masks."""
    inputs, length = [mixture, *sources], len(mixture)
    # Sums of the blocks so far, from the newest block's start on, and of their fades.
    sums, fades = np.zeros((1, BLOCK), np.float32), np.zeros(BLOCK, np.float32)
    done = []
    for start in track(range(-_STRIDE, max(length, 1), _STRIDE), "Masking"):
        # Mirrored at the ends, since silence there would pass for a quiet room.
        places = np.arange(start, start + BLOCK) % max(2 * length, 1)
        places = np.minimum(places, 2 * length - 1 - places)
        block = np.stack([each[places] if length else _FADE * 0 for each in inputs])
        spectrograms = analyse(block.astype(np.float32))
        sums = sums + _FADE * synthesise(masks(spectrograms) * spectrograms[0])
        fades += _FADE
        done.append([to_pcm(part) for part in sums[:, :_STRIDE] / fades[:_STRIDE] / FULL_SCALE])
        sums = np.pad(sums[:, _STRIDE:], ((0, 0), (0, _STRIDE)))
        fades = np.pad(fades[_STRIDE:], (0, _STRIDE))
    return np.concatenate(done, axis=1)[:, _STRIDE : _STRIDE + length]


def si_sdr(estimate: ArrayLike, source: ArrayLike) -> float:
    """The scale-invariant ratio of signal to distortion, in dB."""
    heard, wanted = (np.asarray(each, np.float64) for each in (estimate, source))
    heard, wanted = heard - heard.mean(), wanted - wanted.mean()
    target = wanted * (heard @ wanted / (wanted @ wanted + 1e-9))
    return float(10 * np.log10((target @ target + 1e-9) / (np.sum((heard - target) ** 2) + 1e-9)))
