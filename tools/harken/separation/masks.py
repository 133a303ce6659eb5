"""Masks: for each cell of a spectrogram, the share that goes to each part."""

from pathlib import Path

import numpy as np

from harken.documents import read_bytes
from harken.errors import HarkenError
from harken.paths import models_dir
from harken.separation.features import CONTEXT, features, spread_bands, sum_bands
from harken.separation.spectrogram import Mask, Spectrogram, power

NETWORK = "mask.tflite"
DESCRIPTION = "mask.json"

# Each takes [inputs, frames, bins], the mixture first and then any sources,
# and gives [parts, frames, bins].


def ones(spectrograms: Spectrogram) -> Mask:
    return np.ones_like(spectrograms[:1], np.float32)


def ideal_binary(spectrograms: Spectrogram) -> Mask:
    """Each cell goes to the source that is loudest in it."""
    loudest = power(spectrograms[1:]).argmax(axis=0)
    return (loudest == np.arange(len(spectrograms) - 1)[:, None, None]).astype(np.float32)


def ideal_soft(spectrograms: Spectrogram) -> Mask:
    """Each cell is shared in proportion to the sources' powers: a Wiener filter."""
    powers = power(spectrograms[1:]) + np.float32(1e-9)
    return powers / powers.sum(axis=0)


class Trained:
    """Speech, and the rest, as the network judges from the mixture alone."""

    def __init__(self, folder: Path | None = None) -> None:
        from harken.comparison.interpreters import litert

        path = (folder or models_dir() / "separation") / NETWORK
        try:
            self._interpreter = litert(read_bytes(path))
        except (ValueError, RuntimeError) as error:
            raise HarkenError(f"{path} is damaged; train it or install it again") from error

    def __call__(self, spectrograms: Spectrogram) -> Mask:
        network = self._interpreter
        levels = features(sum_bands(power(spectrograms[0])))
        padded = np.pad(levels, ((CONTEXT, CONTEXT), (0, 0)), mode="reflect")
        network.set_tensor(network.get_input_details()[0]["index"], padded[None])
        network.invoke()
        speech = spread_bands(network.get_tensor(network.get_output_details()[0]["index"])[0])
        return np.stack([speech, 1 - speech])
