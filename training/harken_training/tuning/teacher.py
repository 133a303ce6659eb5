"""What the untouched phoneme model goes on teaching while a copy of it is tuned."""

from collections.abc import Sequence

import numpy as np
import tensorflow as tf

from harken.frontend import FrontEndSettings
from harken.phonetics.inventory import PHONEMES
from harken.phonetics.outputs import AFTER, BEFORE, HALVES, SPIKES
from harken_training.accelerate import accelerated
from harken_training.blocks import Tensor
from harken_training.phonemes.losses import distillation_loss
from harken_training.phonemes.network import STRIDE, WINDOW, shipped
from harken_training.tuning.chains import TOP_SCORE, Plan

_TAUGHT_PART = 2
_SCORE_PER_NAT, _FREE_NATS = 0.8, 0.5
_LEARNT_WEIGHT, _PHONETIC_WEIGHT = 0.5, 3.0


class Teacher:
    def __init__(self, front_end: FrontEndSettings, plan: Plan) -> None:
        model = shipped(front_end)
        self._model = accelerated(model)
        self._kernel, self._bias = model.get_layer("phonemes_conv").get_weights()
        self._evidence = plan.evidence
        # [2, phrases, chains]. The learnt chains of a label without a pronunciation are left free.
        self._weights = np.full(plan.evidence.shape[1:4], _PHONETIC_WEIGHT)
        self._weights[0] = _LEARNT_WEIGHT * plan.evidence[:, 0].any(axis=(0, 3))

    def loss(self, stream: Tensor, embedding: Tensor, links: Sequence[Tensor]) -> Tensor:
        """For features [1, frames, bands], and the copy's [steps, channels] that end with them."""
        # The scenes of a stream are in random order, and a part of them teaches as well as all.
        steps = embedding.shape[0] // _TAUGHT_PART
        wanted = self._model(stream[:, STRIDE * (1 - steps) - WINDOW :], training=False)[0]
        phonemes = embedding[-steps:] @ self._kernel[0, 0] + self._bias
        scores = tf.concat([link[-steps:] for link in links], axis=1)
        return distillation_loss(wanted, phonemes) + self._link_loss(wanted, scores)

    def _link_loss(self, logits: Tensor, scores: Tensor) -> Tensor:
        """Each link is to score its phoneme as the phoneme model does, in any speech."""
        halves = tf.reshape(tf.nn.log_softmax(logits[:, HALVES]), (-1, len(PHONEMES), 2))
        others = (tf.nn.log_softmax(logits[:, group]) for group in (BEFORE, AFTER, SPIKES))
        log_odds = tf.concat([tf.reduce_logsumexp(halves, axis=2), *others], axis=1)
        nats = log_odds @ self._evidence.reshape(-1, self._evidence.shape[-1]).T
        wanted = tf.nn.relu(TOP_SCORE + _SCORE_PER_NAT * (nats + _FREE_NATS))
        errors = tf.where((wanted > 0) | (scores > 0), scores - wanted, 0)
        # High scores are rare, and are all that a chain is made of.
        weighted = tf.square(errors) * (0.2 + tf.square(wanted) / 8)
        by_chain = tf.reduce_mean(tf.reshape(weighted, (-1, self._weights.size)), axis=0)
        return tf.reduce_mean(by_chain * self._weights.ravel())
