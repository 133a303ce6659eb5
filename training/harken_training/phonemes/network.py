"""The streaming network: a backbone whose last layer is called "embedding", and phoneme logits."""

import keras

from harken.frontend.settings import MICRO
from harken.model.folder import KERAS
from harken.paths import models_dir
from harken.phonetics.outputs import OUTPUTS
from harken_training import blocks

SHIPPED = models_dir() / "phonemes"
FRONT_END = MICRO
WIDTH = 88
STRIDE = 3
_FIRST_FRAMES = 5
_SPECTRAL_LAYERS = ((16, (_FIRST_FRAMES, 6), (STRIDE, 2)), (24, (1, 4), (1, 2)))
_KERNELS = (3, 3, 5, 5, 5, 5, 5)
WINDOW = _FIRST_FRAMES + sum(kernel - 1 for kernel in _KERNELS) * STRIDE


def shipped() -> keras.Model:
    return keras.saving.load_model(SHIPPED / KERAS, compile=False)


def build() -> keras.Model:
    """[batch, frames, bands] to [batch, steps, OUTPUTS], for any number of frames."""
    features, x = blocks.spectral_input(FRONT_END.bands, _SPECTRAL_LAYERS)
    x = blocks.conv_block(x, WIDTH, 1, name="stem")
    names = [*(f"block{index}" for index in range(1, len(_KERNELS))), "embedding"]
    for name, kernel in zip(names, _KERNELS, strict=True):
        x = blocks.separable_block(x, WIDTH, kernel, name=name)
    return keras.Model(features, blocks.logits(x, OUTPUTS, name="phonemes"))
