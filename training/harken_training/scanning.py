"""Running a Keras network along hours of features."""

from collections.abc import Callable

import keras
import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

from harken.frontend import FrontEndSettings, real_values
from harken_training.accelerate import accelerated
from harken_training.blocks import window_and_stride

Scanner = Callable[[NDArray[np.int8]], NDArray[np.float32]]


def scanner(model: keras.Model, front_end: FrontEndSettings, steps: int = 2000) -> Scanner:
    """A function that takes features of any length, and runs so many steps at a time.

    Row n of its result is the output once frame stride * (n + 1) - 1 has come in.
    """
    window, stride = window_and_stride(model)
    context, span = window - stride, steps * stride
    twin = accelerated(model)
    run = tf.function(lambda x: twin(x, training=False)[0], jit_compile=True, autograph=False)

    def scan(features: NDArray[np.int8]) -> NDArray[np.float32]:
        parts = []
        for first in range(0, len(features), span):
            piece = features[max(first - context, 0) : first + span]
            padded = np.full((1, context + span, front_end.bands), -128, np.int8)
            padded[0, max(context - first, 0) :][: len(piece)] = piece
            parts.append(run(real_values(front_end, padded)).numpy())
        return np.concatenate(parts)[: len(features) // stride]

    return scan
