"""The streaming network: a backbone whose last layer is called "embedding", and phoneme logits."""

import keras

from harken.frontend.settings import LOG_MEL, FrontEndSettings
from harken.model.folder import KERAS
from harken.phonetics.outputs import OUTPUTS
from harken.pipeline.phrases import PHONEME_MODELS
from harken_training import blocks

FRAMING = LOG_MEL
"""The window, step and bands, which the front ends of both models share."""
WIDTH = 88
STRIDE = 3
_FIRST_FRAMES = 5
_SPECTRAL_LAYERS = ((16, (_FIRST_FRAMES, 6), (STRIDE, 2)), (24, (1, 4), (1, 2)))
_KERNELS = (3, 3, 5, 5, 5, 5, 5)
WINDOW = _FIRST_FRAMES + sum(kernel - 1 for kernel in _KERNELS) * STRIDE


def shipped(front_end: FrontEndSettings) -> keras.Model:
    return keras.saving.load_model(PHONEME_MODELS[front_end] / KERAS, compile=False)


def build() -> keras.Model:
    """[batch, frames, bands] to [batch, steps, OUTPUTS], for any number of frames."""
    features, x = blocks.spectral_input(FRAMING.bands, _SPECTRAL_LAYERS)
    x = blocks.conv_block(x, WIDTH, 1, name="stem")
    names = [*(f"block{index}" for index in range(1, len(_KERNELS))), "embedding"]
    for name, kernel in zip(names, _KERNELS, strict=True):
        x = blocks.separable_block(x, WIDTH, kernel, name=name)
    return keras.Model(features, blocks.logits(x, OUTPUTS, name="phonemes"))
