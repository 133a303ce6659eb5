"""Networks from features to logits. Both answer every fourth frame."""

import keras
from keras import layers

from harken_training.blocks import NORM_MOMENTUM, Tensor, conv_block, logits, separable_block

_FOLDED = "folded"
# Filters, kernel and stride, in frames and bands. Sharing weights across frequency gains one and a
# half points over a purely temporal network, and four when the pitch moves.
_SPECTRAL_LAYERS = ((16, (6, 4), (4, 2)), (32, (3, 3), (1, 2)), (32, (2, 3), (1, 2)))
_SPECTRAL_WINDOW, _STRIDE = 18, 4
_BANDS, _WIDTH, _BLOCKS, _KERNEL = 40, 72, 5, 5
_FRAMES_AROUND_WORD = 24


def _folded(x: Tensor) -> Tensor:
    return layers.Reshape((-1, 1, x.shape[2] * x.shape[3]), name=_FOLDED)(x)


def streaming(outputs: int, word_frames: int) -> keras.Model:
    """The default. It sees 98 frames, or more if the words need it."""
    features = keras.Input((None, _BANDS), name="features")
    x = layers.Reshape((-1, _BANDS, 1), name="picture")(features)
    for number, (filters, kernel, stride) in enumerate(_SPECTRAL_LAYERS):
        name = f"spectral{number}"
        x = layers.Conv2D(filters, kernel, stride, use_bias=False, name=f"{name}_conv")(x)
        x = layers.BatchNormalization(momentum=NORM_MOMENTUM, name=f"{name}_norm")(x)
        x = layers.ReLU(name=name)(x)
    x = conv_block(_folded(x), _WIDTH, 1, name="mix")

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
    for number, (filters, start) in enumerate([(8, faint), (16, "glorot_uniform")]):
        name = f"spectral{number}"
        x = layers.Conv2D(filters, 5, activation="relu", kernel_initializer=start, name=name)(x)
        x = layers.MaxPooling2D(name=f"{name}_pool")(x)
    # The dense layer on the last 5 x 5 x 16 values, as a convolution so that it streams.
    return keras.Model(features, logits(_folded(x), outputs, kernel=5))


def last_spectral_layer(network: keras.Model) -> str | None:
    """The layer that folds frequency into the channels, if the network has one."""
    return _FOLDED if any(layer.name == _FOLDED for layer in network.layers) else None
