"""Networks from features to logits. Both answer every fourth frame."""

import keras
from keras import layers

from harken_training.blocks import conv_block, folded, logits, separable_block, spectral_input

_SPECTRAL_LAYERS = ((16, (6, 4), (4, 2)), (32, (3, 3), (1, 2)), (32, (2, 3), (1, 2)))
_SPECTRAL_WINDOW, _STRIDE = 18, 4
_BANDS, _WIDTH, _BLOCKS, _KERNEL = 40, 72, 5, 5
_FRAMES_AROUND_WORD = 24


def streaming(outputs: int, word_frames: int) -> keras.Model:
    """The default. It sees 98 frames, or more if the words need it."""
    features, x = spectral_input(_BANDS, _SPECTRAL_LAYERS)
    x = conv_block(x, _WIDTH, 1, name="mix")

    steps = -(-(word_frames + _FRAMES_AROUND_WORD - _SPECTRAL_WINDOW) // _STRIDE)
    for number in range(_BLOCKS):
        taps = max(_KERNEL, 1 + (steps + number) // _BLOCKS)
        x = separable_block(x, _WIDTH, taps, name=f"block{number}")
    return keras.Model(features, logits(x, outputs))


def small_cnn(outputs: int, word_frames: int) -> keras.Model:
    """The classic small model, on a picture of 32 frames by 32 bands whatever the words."""
    features = keras.Input((None, 32), name="features")
    x = layers.Reshape((-1, 32, 1), name="picture")(features)
    # Started 50 times smaller than usual, the first filters show only what they have learnt.
    faint = keras.initializers.VarianceScaling(50**-2, "fan_avg", "uniform")
    # Without a bias above zero, a quarter of them die before they have grown.
    first = {"kernel_initializer": faint, "bias_initializer": keras.initializers.Constant(0.05)}
    for number, (filters, start) in enumerate([(8, first), (16, {})]):
        name = f"spectral{number}"
        x = layers.Conv2D(filters, 5, activation="relu", name=name, **start)(x)
        x = layers.MaxPooling2D(name=f"{name}_pool")(x)
    # The dense layer on the last 5 x 5 x 16 values, as a convolution so that it streams.
    return keras.Model(features, logits(folded(x), outputs, kernel=5))
