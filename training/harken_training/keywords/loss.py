"""The loss that makes a network fire once, near a word's end, and at no other time."""

import keras
import numpy as np
import tensorflow as tf

from harken_training.blocks import Tensor, window_and_stride
from harken_training.keywords.batches import Batch

SMOOTHING_STEPS = 3
DUE_SECONDS = (-0.02, 0.26)
"""From the word's end: the network must fire somewhere in here."""
ALLOWED_SECONDS = (-0.16, 0.44)
LABEL_SMOOTHING = 0.02
FALSE_ALARM_WEIGHT = 0.35
NEVER = -1e4


def _smoothed(values: Tensor) -> Tensor:
    steps = values.shape[1] - SMOOTHING_STEPS + 1
    return tf.add_n([values[:, i : i + steps] for i in range(SMOOTHING_STEPS)]) / SMOOTHING_STEPS


class StreamLoss:
    """Runs a batch of scenes end to end as one stream, so that no column is computed in vain.

    The network's last two outputs are "unknown" and "silence".
    """

    def __init__(self, network: keras.Model, frame_seconds: float) -> None:
        self._window, self._stride = window_and_stride(network)
        self._frame_seconds = frame_seconds

    def joined(self, batch: Batch) -> Batch:
        """The scenes as a single input, led in by the end of the last one."""
        stream = batch.features.reshape(-1, batch.features.shape[-1])
        lead_in = stream[self._stride - self._window :]
        return batch._replace(features=np.concatenate([lead_in, stream])[None])

    def __call__(
        self, network: keras.Model, stream: Tensor, labels: Tensor, ends: Tensor
    ) -> Tensor:
        logits = network(stream, training=True)
        logits = tf.reshape(logits, (labels.shape[0], -1, logits.shape[-1]))
        log_p = tf.nn.log_softmax(logits)
        words = logits.shape[2] - 2
        is_word = labels < words
        own = tf.one_hot(labels, words + 2)[:, None]

        heard = tf.range(1, logits.shape[1] + 1, dtype=tf.float32) * self._stride
        since_end = (heard - ends[:, None]) * self._frame_seconds
        due = (since_end >= DUE_SECONDS[0]) & (since_end <= DUE_SECONDS[1])
        allowed = (since_end >= ALLOWED_SECONDS[0]) & (since_end <= ALLOWED_SECONDS[1])

        # A word is judged at its best moment. The smoothing keeps logits in a range that suits int8.
        target = own * (1 - LABEL_SMOOTHING) + LABEL_SMOOTHING / (words + 2)
        fit = _smoothed(tf.reduce_sum(log_p * target, axis=2))
        centres = slice(SMOOTHING_STEPS // 2, -(SMOOTHING_STEPS // 2))
        missed = -tf.reduce_max(tf.where(due[:, centres], fit, NEVER), axis=1)

        # Every scene is judged at its worst moment for firing when it should not.
        background = tf.range(words + 2) >= words
        harmless = background | ((own > 0) & allowed[:, :, None])
        calm = tf.reduce_logsumexp(tf.where(harmless, log_p, NEVER), axis=2)
        false_alarm = -tf.reduce_min(_smoothed(calm), axis=1) - tf.reduce_mean(calm, axis=1)

        # Telling "unknown" from "silence" matters least; early steps still hear the scene before.
        late = log_p[:, log_p.shape[1] // 2 :]
        misnamed = -tf.reduce_mean(tf.reduce_sum(late * own, axis=2), axis=1)
        naming = tf.where(is_word, missed, 0.1 * misnamed)
        return tf.reduce_mean(naming + FALSE_ALARM_WEIGHT * false_alarm)
