"""Training material: utterances strung into augmented scenes, and batches cut from their features."""

from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from harken.audio import SAMPLE_RATE
from harken.frontend import features
from harken.phonetics.outputs import LAG_FRAMES
from harken_training.augment import Augmenter, amplitude, change_speed, loudness
from harken_training.phonemes.network import FRONT_END, STRIDE, WINDOW
from harken_training.phonemes.speech import Labelled

SCENE_SAMPLES = 8 * SAMPLE_RATE
_NOISE_ALONE = 0.04
_MEAN_PAUSE_SAMPLES = 0.35 * SAMPLE_RATE
_KEPT_SILENCE_SAMPLES = SAMPLE_RATE // 4
_SPEED_PERCENT = (86, 90, 94, 97, 100, 100, 103, 106, 110, 115)
# People say a wake word more slowly than they read.
_TEMPO = (0.62, 1.12)
_MASKED_BANDS = 6


class Scene(NamedTuple):
    """Features, and for each frame its half phoneme, neighbours and the number of its segment."""

    features: NDArray[np.int8]
    targets: NDArray[np.uint8]


def frame_targets(segments: NDArray[np.int32], frames: int) -> NDArray[np.uint8]:
    """[frames, 4] for `Scene`. Whatever lies between the segments is silence."""
    spoken = segments[segments[:, 2] > 0]
    edges = np.unique([0, *spoken[:, :2].clip(0).ravel(), np.iinfo(np.int32).max])
    phonemes = np.zeros(len(edges), np.int64)
    heard = spoken[spoken[:, 1] > spoken[:, 0].clip(0)]
    phonemes[np.searchsorted(edges, heard[:, 0].clip(0))] = heard[:, 2]
    centres = np.arange(frames) * FRONT_END.step + FRONT_END.window // 2
    index = np.searchsorted(edges, centres, "right") - 1
    second_half = (2 * centres >= edges[index] + edges[index + 1]) & (phonemes[index] > 0)
    columns = 2 * phonemes[index] + second_half, phonemes[index - 1], phonemes[index + 1], index
    return np.stack(columns, 1).astype(np.uint8)


class SceneMaker:
    """Draws utterances in proportion to the speech in them."""

    def __init__(self, speech: Sequence[Labelled], augmenter: Augmenter) -> None:
        self._augmenter = augmenter
        self._speech = [
            (one.utterance.samples, spoken)
            for one in speech
            if one.segments is not None and len(spoken := one.segments[one.segments[:, 2] > 0])
        ]
        # A long utterance gives one scene at a time, a short one all that it has.
        lengths = np.array([spoken[-1, 1] - spoken[0, 0] for _, spoken in self._speech])
        self._odds = np.cumsum(np.maximum(lengths / (0.7 * SCENE_SAMPLES), 1))

    def __call__(self, rng: np.random.Generator) -> Scene:
        wave = np.zeros(SCENE_SAMPLES, np.float32)
        segments = [np.zeros((0, 3), np.int32)]
        at = int(rng.integers(SAMPLE_RATE))
        if rng.random() < _NOISE_ALONE:
            wave, at = self._augmenter.noise(rng, SCENE_SAMPLES), SCENE_SAMPLES
        while (room := SCENE_SAMPLES - at) > SAMPLE_RATE // 4:
            samples, spoken = self._speech[self._odds.searchsorted(rng.random() * self._odds[-1])]
            percent = int(rng.choice(_SPEED_PERCENT))
            start = max(spoken[0, 0] - _KEPT_SILENCE_SAMPLES, 0)
            stop = spoken[-1, 1] + _KEPT_SILENCE_SAMPLES
            if (spare := stop - start - room * percent // 100) > 0:
                start += int(np.clip(rng.uniform(-0.3, 1.2), 0, 1) * spare)
            part = samples[start : min(stop, start + room * percent // 100)].astype(np.float32)
            part = change_speed(part, percent)[:room]
            gain = 3000 * amplitude(rng.uniform(-5, 5)) / max(loudness(part), 1)
            wave[at : at + len(part)] = part * gain
            edges = ((spoken[:, :2] - start) * 100 // percent).clip(0, len(part)) + at
            segments.append(np.column_stack([edges, spoken[:, 2]]))
            at += len(part) + int(rng.exponential(_MEAN_PAUSE_SAMPLES))
        heard = features(FRONT_END, self._augmenter(rng, wave))
        return Scene(heard, frame_targets(np.concatenate(segments), len(heard)))


class Pool:
    """The newest scenes. Each serves several batches, since making it costs more than using it."""

    def __init__(self, hours: float) -> None:
        self.scenes: deque[Scene] = deque(maxlen=round(hours * 3600 * SAMPLE_RATE / SCENE_SAMPLES))

    def batch(
        self, rng: np.random.Generator, size: int, steps: int
    ) -> tuple[NDArray[np.int8], NDArray[np.uint8]]:
        """Features [size, frames, bands] at a random tempo, and targets [size, steps, 4]."""
        frames = WINDOW + (steps - 1) * STRIDE
        inputs = np.empty((size, frames, FRONT_END.bands), np.int8)
        targets = np.empty((size, steps, 4), np.uint8)
        for row in range(size):
            scene = self.scenes[rng.integers(len(self.scenes))]
            tempo = 1 if rng.random() < 0.4 else rng.uniform(*_TEMPO)
            first = rng.uniform(0, len(scene.features) - frames * tempo)
            chosen = (first + np.arange(frames) * tempo).astype(np.intp)
            inputs[row] = scene.features[chosen]
            targets[row] = scene.targets[chosen[WINDOW - 1 - LAG_FRAMES :: STRIDE][:steps]]
            if rng.random() < 0.3:
                band = rng.integers(FRONT_END.bands)
                inputs[row, :, band : band + rng.integers(_MASKED_BANDS)] = -128
        return inputs, targets
