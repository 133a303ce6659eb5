"""The phoneme model's losses, from labels or from another copy of the model."""

import tensorflow as tf

from harken.phonetics.outputs import AFTER, BEFORE, HALVES, SPIKES
from harken_training.blocks import Tensor

_CONTEXT_WEIGHT = 0.4
_SPIKE_WEIGHT = 2.0
_GROUPS = (
    (HALVES, 1.0),
    (BEFORE, _CONTEXT_WEIGHT),
    (AFTER, _CONTEXT_WEIGHT),
    (SPIKES, _SPIKE_WEIGHT),
)


def _picked(values: Tensor, index: Tensor) -> Tensor:
    return tf.reduce_sum(values * tf.one_hot(index, values.shape[-1]), -1)


def _spike_loss(logits: Tensor, phonemes: Tensor, segments: Tensor) -> Tensor:
    """CTC with each phoneme's one spike held inside its segment, which needs no recursion."""
    scores = tf.nn.log_softmax(logits)
    blank = scores[..., 0]
    odds = tf.exp(tf.clip_by_value(_picked(scores, phonemes) - blank, -30, 30))
    together = tf.cast(segments[:, :, None] == segments[:, None, :], tf.float32)
    spike = tf.math.log(tf.linalg.matvec(together, odds)) / tf.reduce_sum(together, -1)
    whole = (segments != segments[:, :1]) & (segments != segments[:, -1:])
    return -tf.where(phonemes == 0, blank, tf.where(whole, blank + spike, 0))


def phoneme_loss(targets: Tensor, logits: Tensor) -> Tensor:
    """The mean loss of a step, for the targets of `Pool.batch`."""
    halves, before, after, segments = tf.unstack(tf.cast(targets, tf.int32), 4, -1)
    centre = _picked(tf.nn.log_softmax(logits[..., HALVES]), halves)
    context = _picked(tf.nn.log_softmax(logits[..., BEFORE]), before)
    context += _picked(tf.nn.log_softmax(logits[..., AFTER]), after)
    # In a long pause the neighbours are out of sight.
    context *= tf.cast(halves > 0, tf.float32)
    spikes = _spike_loss(logits[..., SPIKES], halves // 2, segments)
    return tf.reduce_mean(_SPIKE_WEIGHT * spikes - centre - _CONTEXT_WEIGHT * context)


def distillation_loss(teacher: Tensor, logits: Tensor) -> Tensor:
    """The phoneme loss without labels: how far `logits` have strayed from the frozen model's."""
    total = 0.0
    for group, weight in _GROUPS:
        wanted = tf.nn.log_softmax(teacher[..., group])
        gap = wanted - tf.nn.log_softmax(logits[..., group])
        total += weight * tf.reduce_sum(tf.exp(wanted) * gap, -1)
    return tf.reduce_mean(total)
