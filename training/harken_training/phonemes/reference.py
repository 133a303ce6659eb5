"""The classic reference: an AlexNet-like network that names a phoneme from its picture."""

from collections.abc import Sequence

import keras
import numpy as np
import tensorflow as tf
from keras import layers
from numpy.typing import NDArray

from harken.audio import SAMPLE_RATE
from harken.phonetics.inventory import PHONEMES
from harken.phonetics.picture import SHAPE, pictures
from harken.progress import track
from harken_training import blocks
from harken_training.augment import change_speed, clipped_pcm
from harken_training.blocks import Tensor
from harken_training.fitting import fit
from harken_training.phonemes.speech import Labelled

_BATCH = 512
_MAX_HOURS = 11
_HOP = 32
"""A column averages its windows, so a quarter as many give nearly the same picture."""
_GIVEN_SPEEDS = (96, 104)


def build() -> keras.Model:
    """Five convolutions, pooling, and three dense layers with dropout.

    The first kernels are as tall as the picture: a formant means something else at another height.
    """
    picture, x = blocks.frames_input(SHAPE[1], SHAPE[0])
    x = blocks.conv_block(x, 96, 4, name="conv1")
    x = layers.MaxPooling2D((3, 1), (2, 1))(x)
    for index in range(2, 6):
        x = blocks.conv_block(x, 128, 3, name=f"conv{index}")
    x = layers.Reshape((1, 1, -1))(layers.MaxPooling2D((2, 1))(x))
    for index in (6, 7):
        x = layers.Dropout(0.15)(blocks.conv_block(x, 384, 1, name=f"dense{index}"))
    return keras.Model(picture, blocks.logits(x, len(PHONEMES) - 1, name="logits"))


def _examples(
    speech: Sequence[Labelled], rng: np.random.Generator
) -> tuple[NDArray[np.float16], NDArray[np.int32]]:
    """Utterances with given boundaries come first and at two speeds, the rest at one."""
    takes = [(one, percent) for percent in _GIVEN_SPEEDS for one in speech if one.given]
    others = [speech[index] for index in rng.permutation(len(speech))]
    takes += [(one, int(rng.integers(92, 109))) for one in others if not one.given]
    samples_so_far = np.cumsum([len(one.utterance.samples) for one, _ in takes])
    images, names = [], []
    count = samples_so_far.searchsorted(_MAX_HOURS * 3600 * SAMPLE_RATE)
    for one, percent in track(takes[:count], "Drawing spectrograms"):
        if len(spoken := one.spoken):
            wave = change_speed(one.utterance.samples.astype(np.float32), percent)
            images.append(
                pictures(clipped_pcm(wave), spoken * 100 // percent, _HOP).astype(np.float16)
            )
            names.append(spoken[:, 2] - 1)
    return np.concatenate(images), np.concatenate(names)


def _loss(model: keras.Model, images: Tensor, names: Tensor) -> Tensor:
    # Another microphone or voice: each row a little louder or softer.
    images = tf.cast(images, tf.float32) + tf.random.normal((_BATCH, 1, SHAPE[1]), stddev=0.15)
    logits = model(images, training=True)[:, 0]
    return tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits(names, logits))


def train(speech: Sequence[Labelled], *, batches: int) -> keras.Model:
    rng = np.random.default_rng(0)
    images, names = _examples(speech, rng)
    order = np.resize(rng.permutation(len(images)), (batches, _BATCH))
    model = build()
    fit(model, _loss, ((images[rows], names[rows]) for rows in order), batches)
    return model
