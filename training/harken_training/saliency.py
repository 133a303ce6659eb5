"""Which cells of a spectrogram a label's score depends on."""

from pathlib import Path

import keras
import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

from harken.frontend import real_values
from harken.frontend.settings import FrontEndSettings
from harken.progress import quiet_tensorflow

_COPIES = 24
_JITTER_STEPS = 8
"""One gradient is mostly noise, so it is averaged over copies with this much noise added."""


class Saliency:
    def __init__(self, keras_file: Path, front_end: FrontEndSettings) -> None:
        with quiet_tensorflow():
            self._network = keras.saving.load_model(keras_file, compile=False)
        self._front_end = front_end

    def __call__(self, window: NDArray[np.int8], label: int) -> NDArray[np.float32]:
        """[frames, bands], from 0 to 1: the size of the gradient of the label's score."""
        jitter = np.random.default_rng(0).normal(0, _JITTER_STEPS, (_COPIES, *window.shape))
        copies = real_values(self._front_end, window) + jitter * self._front_end.scale
        shape = (_COPIES, len(window), *self._network.input_shape[2:])
        inputs = tf.constant(copies.reshape(shape), tf.float32)
        with tf.GradientTape() as tape:
            tape.watch(inputs)
            outputs = keras.tree.flatten(self._network(inputs, training=False))[0]
            # A sure network's probabilities have no gradient left; the logits behind them do.
            logits = tf.reshape(getattr(outputs, "_keras_logits", outputs), (_COPIES, -1))
            score = logits[:, label]
            if logits.shape[1] > 1:
                score -= tf.reduce_mean(logits, axis=1)
        size = np.abs(tape.gradient(score, inputs).numpy().mean(axis=0)).reshape(window.shape)
        return size / max(size.max(), 1e-30)
