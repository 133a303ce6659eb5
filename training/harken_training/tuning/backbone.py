"""The phoneme model as a backbone, and running such a network along hours of features."""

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
from harken_training.blocks import Tensor
from harken_training.phonemes.network import FRONT_END, STRIDE
from harken_training.quantise import real_values

# What these layers learnt from real speech, synthetic speech cannot improve.
_FROZEN = ("spectral0", "spectral1", "stem", "block1", "block2")

FOLDER = models_dir() / "phonemes"

Scanner = Callable[[NDArray[np.int8]], NDArray[np.float32]]


def load() -> keras.Model:
    return keras.saving.load_model(FOLDER / KERAS, compile=False)


def tunable() -> tuple[Tensor, Tensor]:
    """Its input and its embedding."""
    backbone = load()
    for layer in backbone.layers:
        layer.trainable = layer.name.partition("_")[0] not in _FROZEN
    return backbone.input, backbone.get_layer("embedding").output


def phonemes_in(samples: Samples) -> NDArray[np.float32]:
    """[steps, phonemes]: their probabilities, as the backbone hears them."""
    halves = softmax(_backbone_scanner()(frontend.features(FRONT_END, samples))[:, HALVES], axis=1)
    return halves[:, ::2] + halves[:, 1::2]


@functools.cache
def _backbone_scanner() -> Scanner:
    return scanner(load(), steps=200)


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
