"""Finding the moments of the background that the network mistakes for a word."""

import keras
import numpy as np
import tensorflow as tf
from scipy.signal import find_peaks

from harken import frontend
from harken.audio import SAMPLE_RATE
from harken.frontend import FrontEndSettings
from harken_training.blocks import window_and_stride
from harken_training.fitting import MOST_BATCHES_AHEAD
from harken_training.keywords.background import Speech
from harken_training.quantise import real_values

SEARCHES_AT = (0.06, 0.14, 0.24, 0.36, 0.5, 0.66)
"""Shares of the training."""
PIECE_SAMPLES = 40 * SAMPLE_RATE
STEPS_PER_PIECE = 50
KEPT_PER_PIECE = 1.5


class Miner:
    """Call `after_step` during training. `moments` are the samples at which the network fired."""

    def __init__(
        self,
        network: keras.Model,
        front_end: FrontEndSettings,
        speech: Speech,
        steps: int,
        seed: int,
    ) -> None:
        self._front_end = front_end
        self._speech = speech
        self._rng = np.random.default_rng([seed, steps])
        self._window, self._stride = window_and_stride(network)
        self._scores = tf.function(lambda x: tf.nn.softmax(network(x)[0])[:, :-2], autograph=False)
        self._due = {int(share * steps) for share in SEARCHES_AT}
        self._samples = min(PIECE_SAMPLES, speech.share_samples)
        all_pieces = speech.share_samples // self._samples * len(speech.shares)
        self._pieces = min(steps // STEPS_PER_PIECE + 1, all_pieces)
        self._found: list[tuple[int, list[int]]] = [(0, [])]

    def moments(self, step: int) -> list[int]:
        return [moments for known_from, moments in self._found if known_from <= step][-1]

    def after_step(self, step: int) -> None:
        if step in self._due and self._front_end.frames(self._samples) > self._window:
            peaks = sorted(peak for _ in range(self._pieces) for peak in self._search_a_piece())
            worst = [moment for _, moment in peaks[-int(KEPT_PER_PIECE * self._pieces) :]]
            # Batches are made ahead in another thread: a fixed delay keeps a seed repeatable.
            self._found.append((step + MOST_BATCHES_AHEAD + 1, self._found[-1][1] + worst))

    def _search_a_piece(self) -> list[tuple[float, int]]:
        start = self._speech.somewhere(self._rng, self._samples)
        features = frontend.features(self._front_end, self._speech.bank.read(start, self._samples))
        scores = self._scores(real_values(self._front_end, features[None])).numpy()
        steps, peaks = find_peaks(scores.max(axis=1), height=0.02, distance=15)
        moments = start + (self._window + steps * self._stride) * self._front_end.step
        wrong = ~self._speech.is_said(moments, scores[steps].argmax(axis=1))
        return list(zip(peaks["peak_heights"][wrong], moments[wrong].tolist(), strict=True))
