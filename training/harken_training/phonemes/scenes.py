"""Training material: utterances strung into augmented scenes, and batches cut from them."""

from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import maximum_filter1d

from harken.audio import SAMPLE_RATE
from harken.frontend import FrontEndSettings, features
from harken.phonetics.inventory import PHONEMES
from harken.phonetics.outputs import LAG_FRAMES
from harken_training.augment import Augmenter, amplitude, change_speed, loudness
from harken_training.noises import Wave
from harken_training.phonemes.network import FRAMING, STRIDE, WINDOW
from harken_training.phonemes.speech import Labelled

SCENE_SAMPLES = 8 * SAMPLE_RATE
_SHARE_APART = 0.6
_NOISE_ALONE = 0.1
_MOST_FAVOURED = 10
_SHORTEST_SCENE_FRAMES = 500
_FADE_SAMPLES = 160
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
    centres = np.arange(frames) * FRAMING.step + FRAMING.window // 2
    index = np.searchsorted(edges, centres, "right") - 1
    second_half = (2 * centres >= edges[index] + edges[index + 1]) & (phonemes[index] > 0)
    columns = 2 * phonemes[index] + second_half, phonemes[index - 1], phonemes[index + 1], index
    return np.stack(columns, 1).astype(np.uint8)


class _Take(NamedTuple):
    """Samples, and rows of first sample, end sample and phoneme that may reach beyond them."""

    wave: Wave
    spoken: NDArray[np.int32]


class SceneMaker:
    """Makes scenes of running speech, and scenes of a few words at a time between pauses.

    The front end's gain control makes words after a pause look quite unlike running speech. Wake
    words are always such words, and read speech has few, so most scenes are of the second kind.
    """

    def __init__(
        self, speech: Sequence[Labelled], augmenter: Augmenter, front_end: FrontEndSettings
    ) -> None:
        self._augmenter, self._front_end = augmenter, front_end
        self._speech = [one for one in speech if len(one.spoken)]
        lengths = np.array([one.spoken[-1, 1] - one.spoken[0, 0] for one in self._speech])
        # A long utterance gives one scene at a time, a short one all that it has.
        self._running_odds = np.cumsum(np.maximum(lengths / (0.7 * SCENE_SAMPLES), 1))
        said = np.concatenate([one.spoken[:, 2] for one in self._speech])
        counts = np.bincount(said, minlength=len(PHONEMES)).clip(1)
        # A rare phoneme is otherwise hardly ever heard in a room, in noise or clipped.
        self._rarity = (np.median(counts) / counts).clip(1, _MOST_FAVOURED)
        extra = [(self._rarity[one.spoken[:, 2]] - 1).sum() for one in self._speech]
        self._excerpt_odds = np.cumsum(lengths + (np.array(extra) + 1) * (SAMPLE_RATE // 2))

    def _draw(self, rng: np.random.Generator, odds: NDArray[np.number]) -> Labelled:
        return self._speech[odds.searchsorted(rng.random() * odds[-1])]

    def _running(self, rng: np.random.Generator, room: int) -> _Take:
        one = self._draw(rng, self._running_odds)
        start = max(one.spoken[0, 0] - _KEPT_SILENCE_SAMPLES, 0)
        stop = one.spoken[-1, 1] + _KEPT_SILENCE_SAMPLES
        if (spare := stop - start - room) > 0:
            start += int(np.clip(rng.uniform(-0.3, 1.2), 0, 1) * spare)
        wave = one.utterance.samples[start : min(stop, start + room)].astype(np.float32)
        return _Take(wave, one.spoken - [start, start, 0])

    def _excerpt(self, rng: np.random.Generator, _room: int) -> _Take:
        one = self._draw(rng, self._excerpt_odds)
        spoken, bounds, samples = one.spoken, one.word_bounds, one.utterance.samples
        pauses = np.append(spoken[:, 0], len(samples)) - np.append(0, spoken[:, 1])
        pauses = pauses[bounds].clip(0, _KEPT_SILENCE_SAMPLES)
        starts, ends = spoken[bounds[:-1], 0], spoken[bounds[1:] - 1, 1]
        # Long words, and cuts where the speaker paused, are most like a phrase said by itself.
        rarity = np.maximum.reduceat(self._rarity[spoken[:, 2]], bounds[:-1])
        odds = np.cumsum(rarity * (ends - starts) * np.where(pauses[:-1] > 0, 2, 1))
        first = odds.searchsorted(rng.random() * odds[-1])
        misfit = np.abs(ends[first:] - starts[first] - rng.uniform(0.4, 1.3) * SAMPLE_RATE)
        last = first + (misfit - pauses[first + 1 :]).argmin()
        start, stop = starts[first] - pauses[first], ends[last] + pauses[last + 1]
        wave = samples[start:stop].astype(np.float32)
        fade = np.linspace(0, 1, min(_FADE_SAMPLES, len(wave)), dtype=np.float32)
        wave[: len(fade)] *= fade
        wave[len(wave) - len(fade) :] *= fade[::-1]
        return _Take(wave, spoken[bounds[first] : bounds[last + 1]] - [start, start, 0])

    def __call__(self, rng: np.random.Generator) -> Scene:
        apart = rng.random() < _SHARE_APART
        wave = np.zeros(SCENE_SAMPLES * (2 if apart else 1), np.float32)
        segments = [np.zeros((0, 3), np.int32)]
        at = int(rng.integers(SAMPLE_RATE))
        if not apart and rng.random() < _NOISE_ALONE:
            wave, at = self._augmenter.noise(rng, len(wave)), len(wave)
        while (room := len(wave) - at) > SAMPLE_RATE // 4:
            take = (self._excerpt if apart else self._running)(rng, room)
            percent = int(rng.choice(_SPEED_PERCENT))
            part = change_speed(take.wave, percent)[:room]
            gain = 3000 * amplitude(rng.uniform(-5, 5)) / max(loudness(take.wave), 1)
            wave[at : at + len(part)] = part * gain
            edges = (take.spoken[:, :2] * 100 // percent).clip(0, len(part)) + at
            segments.append(np.column_stack([edges, take.spoken[:, 2]]))
            pause = rng.uniform(0.4, 2.2) if apart else rng.exponential(0.35)
            at += len(part) + int(pause * SAMPLE_RATE)
        heard = features(self._front_end, self._augmenter(rng, wave))
        targets = frame_targets(np.concatenate(segments), len(heard))
        # The pauses have done their work on the gain; training need not sit through them.
        kept = maximum_filter1d(targets[:, 0], rng.integers(20, 70)) > 0
        if apart and kept.sum() >= _SHORTEST_SCENE_FRAMES:
            return Scene(heard[kept], targets[kept])
        return Scene(heard, targets)


class Pool:
    """The newest scenes. Each serves several batches, since making it costs more than using it."""

    def __init__(self, hours: float) -> None:
        self.scenes: deque[Scene] = deque(maxlen=round(hours * 3600 * SAMPLE_RATE / SCENE_SAMPLES))

    def batch(
        self, rng: np.random.Generator, size: int, steps: int
    ) -> tuple[NDArray[np.int8], NDArray[np.uint8]]:
        """Features [size, frames, bands] at a random tempo, and targets [size, steps, 4]."""
        frames = WINDOW + (steps - 1) * STRIDE
        inputs = np.empty((size, frames, FRAMING.bands), np.int8)
        targets = np.empty((size, steps, 4), np.uint8)
        for row in range(size):
            scene = self.scenes[rng.integers(len(self.scenes))]
            tempo = 1 if rng.random() < 0.4 else rng.uniform(*_TEMPO)
            first = rng.uniform(0, len(scene.features) - frames * tempo)
            chosen = (first + np.arange(frames) * tempo).astype(np.intp)
            inputs[row] = scene.features[chosen]
            targets[row] = scene.targets[chosen[WINDOW - 1 - LAG_FRAMES :: STRIDE][:steps]]
            if rng.random() < 0.3:
                band = rng.integers(FRAMING.bands)
                inputs[row, :, band : band + rng.integers(_MASKED_BANDS)] = -128
        return inputs, targets
