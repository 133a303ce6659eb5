"""The streaming network: a backbone whose last layer is called "embedding", and phoneme logits."""

import keras

from harken.frontend.settings import MICRO
from harken.phonetics.outputs import OUTPUTS
from harken_training import blocks

FRONT_END = MICRO
WIDTH = 88
BLOCKS = 6
KERNEL = 5
STRIDE = 3
WINDOW = KERNEL + BLOCKS * (KERNEL - 1) * STRIDE


def build() -> keras.Model:
    """[batch, frames, bands] to [batch, steps, OUTPUTS], for any number of frames."""
    features, x = blocks.frames_input(FRONT_END.bands)
    x = blocks.conv_block(x, WIDTH, KERNEL, stride=STRIDE, name="stem")
    for name in [*(f"block{index}" for index in range(1, BLOCKS)), "embedding"]:
        x = blocks.separable_block(x, WIDTH, KERNEL, name=name)
    return keras.Model(features, blocks.logits(x, OUTPUTS, name="phonemes"))
