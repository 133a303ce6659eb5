"""Finds the moments of the background that the network most nearly takes for a phrase."""

import keras
import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import maximum_filter1d

from harken_training.phonemes.network import FRONT_END, STRIDE
from harken_training.tuning import backbone
from harken_training.wake.background import CHUNK_FRAMES, CHUNK_HOURS, CHUNK_STEPS, Background
from harken_training.wake.material import Clip
from harken_training.wake.scenes import FRAMES_AFTER, Features

_PEAK_STEPS = 31
_ANSWER_FRAMES = 15
"""From the end of the words to the peak of the score."""
_CHUNKS_AT_ONCE = 200
_MOST_HOURS = 30


class Miner:
    """Hands out background, at random or from the hardest moments found so far."""

    def __init__(
        self, background: Background, model: keras.Model, frames_before: int, kept: int
    ) -> None:
        self._background, self._before, self._kept = background, frames_before, kept
        self._scan = backbone.scanner(model)
        self._hard = self._found = np.empty((0, 2), np.int64)

    def adopt(self) -> None:
        """Starts to hand out what the last search found."""
        self._hard = self._found

    def search(self, rng: np.random.Generator) -> None:
        chunks = self._background.training
        chunks = chunks[np.sort(rng.permutation(len(chunks))[: int(_MOST_HOURS / CHUNK_HOURS)])]
        scores = np.concatenate(
            [
                self._scan(np.concatenate([self._chunk(*row) for row in group])).max(axis=1)
                for group in np.split(chunks, range(_CHUNKS_AT_ONCE, len(chunks), _CHUNKS_AT_ONCE))
            ]
        )
        peaks = np.flatnonzero(scores == maximum_filter1d(scores, _PEAK_STEPS))
        hardest = peaks[np.argsort(-scores[peaks])[: self._kept]]
        corpus, index = chunks[hardest // CHUNK_STEPS].T
        ends = index * CHUNK_FRAMES + (hardest % CHUNK_STEPS + 1) * STRIDE - _ANSWER_FRAMES
        # Earlier finds stay for a while, or they would be forgotten and found again by turns.
        earlier = self._found[rng.random(len(self._found)) < 0.4]
        self._found = np.concatenate([np.column_stack([corpus, ends]), earlier])

    def any_scene(self, rng: np.random.Generator) -> Features:
        return self._scene(*self._anywhere(rng))

    def hard_scene(self, rng: np.random.Generator) -> Features:
        return self._scene(*self._somewhere_hard(rng))

    def hard_clip(self, rng: np.random.Generator) -> Clip:
        """As audio, to be heard under new conditions; at times alone, as a phrase would be."""
        corpus, end = self._somewhere_hard(rng)
        before, after = self._before, FRAMES_AFTER
        if rng.random() < 0.3:
            before, after = int(rng.integers(60, 110)), int(rng.integers(0, 10))
        first, count = (end - before) * FRONT_END.step, (before + after) * FRONT_END.step
        return Clip(self._background.read(corpus, first, count), 0, before * FRONT_END.step)

    def _anywhere(self, rng: np.random.Generator) -> tuple[int, int]:
        corpus, index = self._background.training[rng.integers(len(self._background.training))]
        return corpus, index * CHUNK_FRAMES + int(rng.integers(CHUNK_FRAMES))

    def _somewhere_hard(self, rng: np.random.Generator) -> tuple[int, int]:
        hard = self._hard
        if not len(hard):
            return self._anywhere(rng)
        corpus, end = hard[int(len(hard) * rng.random() ** 2)]
        return corpus, end

    def _chunk(self, corpus: int, index: int) -> NDArray[np.int8]:
        return self._background.corpora[corpus].tape[index * CHUNK_FRAMES :][:CHUNK_FRAMES]

    def _scene(self, corpus: int, end: int) -> Features:
        frames = np.arange(end - self._before, end + FRAMES_AFTER)
        return self._background.corpora[corpus].tape.take(frames, axis=0, mode="clip")
