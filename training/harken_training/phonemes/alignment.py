"""Phoneme boundaries for transcribed speech, found by the model that is being trained."""

from collections.abc import Callable, Sequence

import keras
import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

from harken.audio import Samples
from harken.frontend import FrontEndSettings, features, real_values
from harken.phonetics.outputs import HALVES, LAG_FRAMES
from harken.progress import track
from harken_training.phonemes import viterbi
from harken_training.phonemes.network import STRIDE, WINDOW
from harken_training.phonemes.speech import Labelled

_UTTERANCES_AT_ONCE = 48
_WORST_SHARE = 0.04
"""So much of the speech is dropped: it fits its transcript worst."""


def frame_scorer(
    model: keras.Model, front_end: FrontEndSettings
) -> Callable[[Samples], NDArray[np.float32]]:
    """A function from samples to the aligner's log scores for every frame, not every step."""

    @tf.function(autograph=False, input_signature=[tf.TensorSpec((STRIDE, None, front_end.bands))])
    def run(phases: tf.Tensor) -> tf.Tensor:
        logits = tf.transpose(model(phases, training=False)[..., HALVES], (1, 0, 2))
        first, second = tf.unstack(tf.reshape(tf.nn.log_softmax(logits), (-1, 40, 2)), axis=-1)
        return tf.stack([first, tf.maximum(first, second), second], -1)

    def score(samples: Samples) -> NDArray[np.float32]:
        heard = features(front_end, samples)
        padding = (WINDOW - 1 - LAG_FRAMES, LAG_FRAMES + 2 * STRIDE), (0, 0)
        padded = real_values(front_end, np.pad(heard, padding, constant_values=-128))
        phases = np.stack([padded[phase : phase - STRIDE] for phase in range(STRIDE)])
        return run(phases).numpy()[: len(heard)]

    return score


def realign(model: keras.Model, front_end: FrontEndSettings, speech: Sequence[Labelled]) -> None:
    """Sets the segments of every utterance that did not come with its own."""
    score = frame_scorer(model, front_end)
    pending = sorted(
        (one for one in speech if not one.given), key=lambda o: len(o.utterance.samples)
    )
    fits = []
    for first in track(range(0, len(pending), _UTTERANCES_AT_ONCE), "Aligning"):
        group = pending[first : first + _UTTERANCES_AT_ONCE]
        scores = [score(one.utterance.samples) for one in group]
        for one, found in zip(group, viterbi.align(scores, [o.words for o in group]), strict=True):
            one.segments = None
            if found:
                one.segments = found.segments
                one.segments[:, :2] *= front_end.step
                one.segments[:, :2] += (front_end.window - front_end.step) // 2
                fits.append((found.score, one))
    fits.sort(key=lambda fit: fit[0])
    for _, one in fits[: int(_WORST_SHARE * len(fits))]:
        one.segments = None
