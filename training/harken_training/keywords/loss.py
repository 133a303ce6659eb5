"""The loss that makes a network fire once, near a word's end, and at no other time."""

from dataclasses import dataclass

import keras
import numpy as np
import tensorflow as tf

from harken_training.blocks import Tensor, window_and_stride
from harken_training.keywords.batches import Batch

OTHER_LABELS = 2
"""The outputs for "unknown" and "silence"."""
LABEL_SMOOTHING = 0.02
NAMING_WEIGHT = 0.1
IMPOSSIBLE = -1e4


@dataclass(frozen=True, kw_only=True)
class Firing:
    """When a network should fire. Times count from the word's end."""

    smoothing_steps: int = 3
    """An odd number. The detector averages over as many."""
    due_seconds: tuple[float, float] = (-0.02, 0.26)
    """It must fire somewhere in here."""
    allowed_seconds: tuple[float, float] = (-0.16, 0.44)
    """It must not fire outside of this."""
    false_alarm_weight: float = 0.35


def _within(values: Tensor, limits: tuple[float, float]) -> Tensor:
    return (values >= limits[0]) & (values <= limits[1])


class StreamLoss:
    """Runs a batch of scenes end to end as one stream, so that no column is computed in vain.

    The network's last two outputs are "unknown" and "silence".
    """

    def __init__(self, network: keras.Model, frame_seconds: float, firing: Firing) -> None:
        self._window, self._stride = window_and_stride(network)
        self._frame_seconds = frame_seconds
        self._firing = firing

    def joined(self, batch: Batch) -> Batch:
        """The scenes as a single input, led in by the end of the last one."""
        stream = batch.features.reshape(-1, batch.features.shape[-1])
        lead_in = stream[self._stride - self._window :]
        return batch._replace(features=np.concatenate([lead_in, stream])[None])

    def __call__(
        self, network: keras.Model, stream: Tensor, labels: Tensor, ends: Tensor
    ) -> Tensor:
        return self.of_logits(network(stream, training=True), labels, ends)

    def of_logits(self, logits: Tensor, labels: Tensor, ends: Tensor) -> Tensor:
        outputs = logits.shape[-1]
        log_p = tf.nn.log_softmax(tf.reshape(logits, (labels.shape[0], -1, outputs)))
        steps = log_p.shape[1]
        own = tf.one_hot(labels, outputs)[:, None]
        frames_heard = tf.range(1, steps + 1, dtype=tf.float32) * self._stride
        since_end = (frames_heard - ends[:, None]) * self._frame_seconds

        # A word is judged at its best moment. Smoothed labels keep logits small, for int8.
        target = own * (1 - LABEL_SMOOTHING) + LABEL_SMOOTHING / outputs
        fit = self._smoothed(tf.reduce_sum(log_p * target, axis=2))
        due = _within(self._smoothed(since_end), self._firing.due_seconds)
        missed = -tf.reduce_max(tf.where(due, fit, IMPOSSIBLE), axis=1)

        # Every scene is judged at its worst moment for firing when it should not.
        allowed = _within(since_end, self._firing.allowed_seconds)
        harmless = (tf.range(outputs) >= outputs - OTHER_LABELS) | ((own > 0) & allowed[:, :, None])
        calm = tf.reduce_logsumexp(tf.where(harmless, log_p, IMPOSSIBLE), axis=2)
        false_alarm = -tf.reduce_min(self._smoothed(calm), axis=1) - tf.reduce_mean(calm, axis=1)

        # Telling "unknown" from "silence" matters least; early steps still hear the scene before.
        misnamed = -tf.reduce_mean(tf.reduce_sum(log_p[:, steps // 2 :] * own, axis=2), axis=1)
        naming = tf.where(labels < outputs - OTHER_LABELS, missed, NAMING_WEIGHT * misnamed)
        return tf.reduce_mean(naming + self._firing.false_alarm_weight * false_alarm)

    def _smoothed(self, values: Tensor) -> Tensor:
        width = self._firing.smoothing_steps
        steps = values.shape[1] - width + 1
        return tf.add_n([values[:, first : first + steps] for first in range(width)]) / width
