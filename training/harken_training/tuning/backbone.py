"""The phoneme model as a backbone."""

import functools

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from harken import frontend
from harken.audio import Samples
from harken.frontend import FrontEndSettings
from harken.phonetics.outputs import HALVES
from harken_training.blocks import Tensor
from harken_training.phonemes.network import shipped
from harken_training.scanning import Scanner, scanner

# What these layers learnt from real speech, synthetic speech cannot improve.
_FROZEN = ("spectral0", "spectral1", "stem", "block1", "block2")


def tunable(front_end: FrontEndSettings) -> tuple[Tensor, Tensor]:
    """Its input and its embedding."""
    backbone = shipped(front_end)
    for layer in backbone.layers:
        layer.trainable = layer.name.partition("_")[0] not in _FROZEN
    return backbone.input, backbone.get_layer("embedding").output


def phonemes_in(front_end: FrontEndSettings, samples: Samples) -> NDArray[np.float32]:
    """[steps, phonemes]: their probabilities, as the backbone hears them."""
    logits = _backbone_scanner(front_end)(frontend.features(front_end, samples))
    halves = softmax(logits[:, HALVES], axis=1)
    return halves[:, ::2] + halves[:, 1::2]


@functools.cache
def _backbone_scanner(front_end: FrontEndSettings) -> Scanner:
    return scanner(shipped(front_end), front_end, steps=200)
