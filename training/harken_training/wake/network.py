"""The phoneme model as a backbone, and the head that hears a whole phrase on top of it."""

import functools
from collections.abc import Callable

import keras
import numpy as np
import tensorflow as tf
from numpy.typing import NDArray
from scipy.special import softmax

from harken import frontend
from harken.audio import Samples
from harken.model.folder import KERAS
from harken.paths import models_dir
from harken.phonetics.outputs import HALVES
from harken_training import blocks
from harken_training.accelerate import accelerated
from harken_training.phonemes.network import FRONT_END, STRIDE, WINDOW
from harken_training.quantise import real_values

HEAD_WIDTH, HEAD_BLOCKS, HEAD_KERNEL = 48, 3, 5
MAX_DILATION = 5
# What these layers learnt from real speech, synthetic speech cannot improve.
_FROZEN = ("stem", "block1", "block2")

BACKBONE = models_dir() / "phonemes"

Scanner = Callable[[NDArray[np.int8]], NDArray[np.float32]]


def load_backbone() -> keras.Model:
    return keras.saving.load_model(BACKBONE / KERAS, compile=False)


def build(outputs: int, frames: int) -> keras.Model:
    """Features to the phrases' logits and the embedding. It sees about `frames` frames."""
    backbone = load_backbone()
    for layer in backbone.layers:
        layer.trainable = layer.name.partition("_")[0] not in _FROZEN
    reach = HEAD_BLOCKS * (HEAD_KERNEL - 1) * STRIDE
    dilation = int(np.clip(np.ceil((frames - WINDOW) / reach), 1, MAX_DILATION))
    embedding = backbone.get_layer("embedding").output
    x = blocks.conv_block(embedding, HEAD_WIDTH, 1, name="head")
    for index in range(HEAD_BLOCKS):
        x = blocks.separable_block(
            x, HEAD_WIDTH, HEAD_KERNEL, dilation=dilation, name=f"head{index + 1}"
        )
    return keras.Model(backbone.input, [blocks.logits(x, outputs), embedding])


def phrase_logits(network: keras.Model) -> keras.Model:
    """The same layers without the second output."""
    return keras.Model(network.input, network.outputs[0])


def phonemes_in(samples: Samples) -> NDArray[np.float32]:
    """[steps, phonemes]: their probabilities, as the backbone hears them."""
    halves = softmax(_backbone_scanner()(frontend.features(FRONT_END, samples))[:, HALVES], axis=1)
    return halves[:, ::2] + halves[:, 1::2]


@functools.cache
def _backbone_scanner() -> Scanner:
    return scanner(load_backbone(), steps=200)


def scanner(model: keras.Model, steps: int = 2000) -> Scanner:
    """A function that runs `model` along features of any length, so many steps at a time.

    Row n of its result is the output once frame STRIDE * (n + 1) - 1 has come in.
    """
    context = blocks.window_and_stride(model)[0] - STRIDE
    span = steps * STRIDE
    twin = accelerated(model)
    run = tf.function(lambda x: twin(x, training=False)[0], jit_compile=True, autograph=False)

    def scan(features: NDArray[np.int8]) -> NDArray[np.float32]:
        parts = []
        for first in range(0, len(features), span):
            piece = features[max(first - context, 0) : first + span]
            padded = np.full((1, context + span, FRONT_END.bands), -128, np.int8)
            padded[0, max(context - first, 0) :][: len(piece)] = piece
            parts.append(run(real_values(FRONT_END, padded)).numpy())
        return np.concatenate(parts)[: len(features) // STRIDE]

    return scan
