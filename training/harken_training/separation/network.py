"""A small temporal CNN from the levels of a mixture to a soft mask."""

import keras
import tensorflow as tf
from keras import layers

from harken.separation.features import BANDS, CONTEXT
from harken_training.blocks import Tensor, conv_block, frames_input, logits, separable_block

WIDTH = 128
DILATIONS = (1, 2, 4, 8, 16, 1, 2, 4)
assert sum(DILATIONS) == CONTEXT
BEST_DB = 25
"""A mixture that is this clean already has nothing left to teach."""


def build() -> keras.Model:
    features, x = frames_input(2 * BANDS)
    x = conv_block(x, WIDTH, 1, name="levels")
    for number, dilation in enumerate(DILATIONS):
        x = separable_block(x, WIDTH, 3, dilation=dilation, lag=dilation, name=f"block{number}")
    # The narrow trunk cannot carry every harmonic, so it says how each band's own level counts.
    offset, by_level, by_rise = keras.ops.split(logits(x, 3 * BANDS), 3, axis=-1)
    level, rise = keras.ops.split(layers.Cropping1D(CONTEXT)(features), 2, axis=-1)
    return keras.Model(features, keras.ops.sigmoid(offset + by_level * level + by_rise * rise))


def loss(
    network: keras.Model, features: Tensor, mixed: Tensor, shared: Tensor, speech: Tensor
) -> Tensor:
    """The masked mixture's error against the speech, in decibels.

    For a real mask M, |MX - S|^2 = M^2 |X|^2 - 2 M Re(X S*) + |S|^2, and the last three arguments
    are those three powers. The batch runs as one stream, so that no column is computed in vain.
    """
    stream = tf.reshape(features, (1, -1, 2 * BANDS))
    stream = tf.concat([stream[:, -CONTEXT:], stream, stream[:, :CONTEXT]], axis=1)
    mask = tf.reshape(network(stream, training=True), mixed.shape)
    error = tf.reduce_sum(mask * (mask * mixed - 2 * shared), axis=(1, 2)) + speech
    floor = 10 ** (-BEST_DB / 10) * tf.reduce_sum(mixed, axis=(1, 2))
    return tf.reduce_mean(10 * tf.experimental.numpy.log10((error + floor) / (speech + floor)))
