"""Fire once, soon after a phrase, and at no other time."""

import keras
import tensorflow as tf

from harken_training.blocks import Tensor, window_and_stride
from harken_training.phonemes.network import STRIDE
from harken_training.quantise import real_tensor
from harken_training.tuning.judges import Judges
from harken_training.wake import FRONT_END
from harken_training.wake.batches import Batch

SMOOTHING_STEPS = 3
DUE_FRAMES = (-3, 22)
"""From the end of the phrase: the score must peak somewhere in here."""
_TOO_EARLY_FRAMES = -20
_SPILL_STEPS = 8
"""A scene may begin with the answer to the one before."""
_NEVER = -1e4


class WakeLoss:
    """Runs the scenes of a batch end to end as one stream, so that no column is wasted."""

    def __init__(self, judges: Judges) -> None:
        self._judges = judges
        window = window_and_stride(judges.verdict)[0]
        self._context = window - STRIDE + (SMOOTHING_STEPS - 1) * STRIDE

    def __call__(self, network: keras.Model, *parts: Tensor) -> Tensor:
        batch = Batch(*parts)
        count, frames, bands = batch.features.shape
        plain = real_tensor(FRONT_END, batch.features)
        offsets = tf.range(bands, dtype=tf.float32)[:, None] - batch.sources[:, None, :]
        warp = tf.nn.relu(1 - tf.abs(offsets)) * batch.shown_bands[:, None, :]
        varied = (plain @ warp) * batch.shown_frames[:, :, None]

        def of_logits(logits: Tensor) -> Tensor:
            steps = count * frames // STRIDE
            taps = [logits[0, first : first + steps] for first in range(SMOOTHING_STEPS)]
            smoothed = tf.reshape(tf.add_n(taps) / SMOOTHING_STEPS, (count, frames // STRIDE, -1))
            return self._phrase_loss(smoothed, batch)

        stream, unvaried = _stream(varied, self._context), _stream(plain, self._context)
        return self._judges.loss(network, stream, unvaried, of_logits)

    def _phrase_loss(self, logits: Tensor, batch: Batch) -> Tensor:
        own = tf.one_hot(batch.labels, logits.shape[2])
        step = tf.range(logits.shape[1], dtype=tf.float32)
        since_end = ((step + 1) * STRIDE - batch.ends[:, None])[:, :, None]
        due = (since_end >= DUE_FRAMES[0]) & (since_end <= DUE_FRAMES[1])
        harmless = (own[:, None] > 0) & (since_end >= _TOO_EARLY_FRAMES)
        harmless |= step[:, None] < _SPILL_STEPS
        missed = own * tf.nn.softplus(-tf.reduce_max(tf.where(due, logits, _NEVER), axis=1))
        worst = tf.reduce_max(tf.where(harmless, _NEVER, logits), axis=1)
        false_alarm = tf.nn.softplus(worst + batch.margins[:, None])
        return tf.reduce_mean(tf.reduce_sum(missed + false_alarm, axis=1))


def _stream(scenes: Tensor, context: int) -> Tensor:
    stream = tf.reshape(scenes, (1, -1, scenes.shape[2]))
    return tf.concat([stream[:, -context:], stream], axis=1)
