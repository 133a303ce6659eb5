"""Three judges of each word on one backbone, and their sum.

Each learns by itself, so their mistakes on real voices differ and the sum makes half as many:
- the head, a free network that learns from the clips of the word
- the learnt chains, which learn from the same but must find every phoneme in its place
- the phonetic chains, which only imitate the phoneme model and so know nothing but real speech
"""

from collections.abc import Callable, Sequence

import keras
import numpy as np
import tensorflow as tf
from keras import layers

from harken.frontend import FrontEndSettings
from harken_training import blocks
from harken_training.blocks import Tensor
from harken_training.phonemes.network import STRIDE, WINDOW
from harken_training.synthesis.phrase import Phrase
from harken_training.tuning import backbone, chains
from harken_training.tuning.teacher import Teacher

_HEAD_WIDTH, _HEAD_BLOCKS, _HEAD_KERNEL = 40, 3, 5
_MOST_DILATION = 5
_FRAMES_AROUND_WORD = 25
_LEARNING_JUDGES = 2
_PHONETIC_WEIGHT = 0.5
_UNDECIDED_LINK = 4.2


class Judges:
    """An output for each of the `phrases`, None if it has no pronunciation, and `more` outputs."""

    def __init__(
        self,
        front_end: FrontEndSettings,
        phrases: Sequence[Phrase | None],
        word_frames: int,
        seed: int,
        more: int = 0,
    ) -> None:
        self._plan, self._outputs = chains.plan(phrases, seed), len(phrases) + more
        self._teacher = Teacher(front_end, self._plan)
        features, embedding = backbone.tunable(front_end)
        columns, head_reach = _head(embedding, word_frames + _FRAMES_AROUND_WORD)
        totals, links = chains.build(embedding, self._plan)
        self._head = layers.Conv2D(self._outputs, 1, name="logits_conv")
        self._chains = self._mixer((1, _PHONETIC_WEIGHT), "chain_logits")

        head, chained = self._head(columns), self._chains(totals)
        learnt = self._mixer((1, 0), "learnt_logits")(totals)
        older = chains.reach(self._plan) - head_reach
        shorter, longer = (chained, head) if older > 0 else (head, chained)
        summed = blocks.newest_sum(shorter, longer, abs(older), name="sum")

        self.head_frames = WINDOW + STRIDE * head_reach
        self.verdict = keras.Model(features, layers.Reshape((-1, self._outputs))(summed))
        """From features to the sum of the logits."""
        self.network = keras.Model(features, [head, learnt, summed, embedding, *links])
        """What to train. The outputs end together, and begin at different steps."""

    def loss(
        self, network: keras.Model, stream: Tensor, plain: Tensor, of_logits: Callable[..., Tensor]
    ) -> Tensor:
        """For a `stream` of features, and the same without masks and warps for the teacher.

        `of_logits` gives one judge's loss from [1, steps, outputs], as many steps as `verdict` has.
        """
        head, learnt, summed, embedding, *links = (
            output[0, :, 0] for output in network(stream, training=True)
        )
        # The sum learns nothing but its bias, or the judges would come to lean on each other.
        bias = self._chains.bias
        mean = (tf.stop_gradient(summed - bias) + bias) / _LEARNING_JUDGES
        own = [of_logits(logits[None, -summed.shape[0] :]) for logits in (head, learnt, mean)]
        return tf.add_n(own) + self._teacher.loss(plain, embedding, links)

    def finished(self, scale: float = 1) -> keras.Model:
        """From features to the judges' mean logits, times `scale`. Call it once, after training."""
        for layer in self._head, self._chains:
            layer.set_weights([each * scale / _LEARNING_JUDGES for each in layer.get_weights()])
        return self.verdict

    def _mixer(self, weights: tuple[float, float], name: str) -> layers.Conv2D:
        """For each phrase, the means of its learnt and its phonetic chains at fixed weights."""
        links, _, phrases, count = self._plan.evidence.shape[:4]
        means = np.eye(phrases, self._outputs).repeat(count, axis=0) / count
        kernel = np.concatenate([weight * means for weight in weights])
        layer = layers.Conv2D(self._outputs, 1, name=name)
        layer.build((None, None, 1, len(kernel)))
        layer.set_weights([kernel[None, None], -_UNDECIDED_LINK * links * kernel.sum(axis=0)])
        layer.kernel.trainable = False
        return layer


def _head(embedding: Tensor, frames: int) -> tuple[Tensor, int]:
    """Columns that see about `frames` frames, and how many older steps of the embedding that is."""
    taps = _HEAD_BLOCKS * (_HEAD_KERNEL - 1)
    dilation = int(np.clip(np.ceil((frames - WINDOW) / (taps * STRIDE)), 1, _MOST_DILATION))
    x = blocks.conv_block(embedding, _HEAD_WIDTH, 1, name="head")
    for index in range(_HEAD_BLOCKS):
        name = f"head{index + 1}"
        x = blocks.separable_block(x, _HEAD_WIDTH, _HEAD_KERNEL, dilation=dilation, name=name)
    return x, taps * dilation
