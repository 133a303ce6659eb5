"""Short scenes to learn from: a word, other speech or no speech, under random conditions."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from harken.audio import FULL_SCALE, Samples
from harken_training.augment import (
    MS,
    Augmenter,
    amplitude,
    any_of,
    change_speed,
    clipped_pcm,
    loudness,
    place,
    stretch_at_speed,
)
from harken_training.keywords.material import Material
from harken_training.mining import Miner
from harken_training.noises import Wave
from harken_training.utterances import Utterance

AFTER_WORD = 260 * MS
"""The least that a scene goes on after its word, so that the network has time to answer."""
FADE = np.linspace(0, 1, 15 * MS, dtype=np.float32)
SPEED_PERCENT = (86, 117)
SCENES_PER_TAKE = 4


class Scene(NamedTuple):
    wave: Wave
    label: int
    word_end: int
    """The sample at which the word ends; the middle if there is none."""


class Take(NamedTuple):
    """Scenes in a row under the same conditions, so that the front end adapts as it does in use."""

    samples: Samples
    labels: list[int]
    word_ends: list[int]


def _faded(wave: Wave) -> Wave:
    if len(wave) >= 2 * len(FADE):
        wave[: len(FADE)] *= FADE
        wave[-len(FADE) :] *= FADE[::-1]
    return wave


class Scenes:
    def __init__(
        self,
        material: Material,
        augment: Augmenter,
        length: int,
        *,
        pitch: bool = True,
        miner: Miner | None = None,
    ) -> None:
        self._speeds = SPEED_PERCENT if pitch else (100, 101)
        self.length = length
        self.unknown = len(material.words)
        self.silence = self.unknown + 1
        self.material = material
        self._augment, self._miner = augment, miner
        self._everything = [*material.other_words, *(u for word in material.words for u in word)]
        # Rare words come up more often than their share, but not so often as to be learnt by heart.
        weights = np.array([len(word) for word in material.words]) ** 0.3
        self._word_shares = np.cumsum(weights / weights.sum())

    def take(self, rng: np.random.Generator) -> Take:
        if rng.random() < 0.03:
            return self._take_without_speech(rng)
        # Most takes open quietly; the others have speech while the front end is still settling.
        first = self._pause() if rng.random() < 0.4 else self._any(rng)
        scenes = [first, *(self._any(rng) for _ in range(SCENES_PER_TAKE - 1))]
        levels = (1000 * amplitude(rng.uniform(-8, 0)) / max(loudness(s.wave), 30) for s in scenes)
        wave = np.concatenate([s.wave * np.float32(k) for s, k in zip(scenes, levels, strict=True)])
        samples = self._augment(rng, wave)
        return Take(samples, [s.label for s in scenes], [s.word_end for s in scenes])

    def _any(self, rng: np.random.Generator) -> Scene:
        draw = rng.random()
        if draw < 0.64:
            return self.word(rng)
        if draw < 0.78:
            return self.other_word(rng)
        miner, speech = self._miner, self.material.speech
        if miner and speech and draw > 1 - min(0.15, 0.02 + miner.count / 4000):
            before = int(self.length * rng.uniform(0.58, 0.78))
            after = self.length * 11 // 10 - before
            samples = speech.samples_around(miner.hard_moment(rng), before, after)
            wave = change_speed(samples.astype(np.float32), int(rng.integers(94, 109)))
            return Scene(_faded(place(wave, 0, self.length)), self.unknown, self.length // 2)
        return self.running_speech(rng)

    def _pause(self) -> Scene:
        return Scene(np.zeros(self.length, np.float32), self.silence, self.length // 2)

    def word(self, rng: np.random.Generator) -> Scene:
        label = int(np.searchsorted(self._word_shares[:-1], rng.random()))
        return self._scene(rng, label, *self._recorded(rng, self.material.words[label]))

    def other_word(self, rng: np.random.Generator) -> Scene:
        """A recorded one, a word backwards, or a word's length of speech."""
        draw = rng.random()
        if draw < min(0.65, len(self.material.other_words) / 100):
            return self._scene(rng, self.unknown, *self._recorded(rng, self.material.other_words))
        if draw > 0.9:
            wave, start, stop = self._recorded(rng, self._everything)
            return self._scene(rng, self.unknown, wave[::-1], len(wave) - stop, len(wave) - start)
        wave = self._speech(rng, int(rng.integers(250 * MS, self.length * 2 // 3)))
        return self._scene(rng, self.unknown, wave, 0, len(wave))

    def running_speech(self, rng: np.random.Generator) -> Scene:
        return Scene(self._speech(rng, self.length), self.unknown, self.length // 2)

    def chatter(self, rng: np.random.Generator, count: int) -> Samples:
        """Speech without the words, as a microphone would hear it."""
        return self._augment(rng, self._speech(rng, count))

    def _take_without_speech(self, rng: np.random.Generator) -> Take:
        """Noise at any level down to digital silence, with steps, clicks and gaps."""
        count = SCENES_PER_TAKE * self.length
        wave = self._augment.noise(rng, count)
        wave = wave * np.float32(FULL_SCALE * amplitude(rng.uniform(-105, -5)) / loudness(wave))
        for _ in range(rng.integers(4)):
            part = wave[rng.integers(count) :][: int(self.length ** rng.uniform(0, 1.1))]
            if rng.random() < 0.5:
                part += rng.choice([-1, 1]) * FULL_SCALE * amplitude(rng.uniform(-40, 0))
            else:
                part *= amplitude(rng.uniform(-60, 30))
        labels, ends = [self.silence] * SCENES_PER_TAKE, [self.length // 2] * SCENES_PER_TAKE
        return Take(clipped_pcm(wave), labels, ends)

    def _recorded(
        self, rng: np.random.Generator, utterances: Sequence[Utterance]
    ) -> tuple[Wave, int, int]:
        """One utterance with some of its surroundings, and where in them it starts and stops."""
        one = any_of(rng, utterances)
        before, after = rng.integers(120 * MS, 400 * MS, 2)
        first = max(one.start - before, 0)
        wave = self.material.bank.part(one.recording, first, one.stop + after).astype(np.float32)
        percent = int(rng.integers(*self._speeds))
        start, stop = ((edge - first) * 100 // percent for edge in (one.start, one.stop))
        wave = change_speed(wave - wave.mean(), percent)
        if rng.random() < 0.15:
            # A soft onset, as some speakers and every noise gate have.
            onset = wave[start:][: rng.integers(20 * MS, 70 * MS)]
            onset *= np.linspace(0.1, 1, len(onset), dtype=np.float32)
        return wave, int(start), int(stop)

    def _speech(self, rng: np.random.Generator, count: int) -> Wave:
        """Background speech or, for want of any, scraps of the clips run together."""
        if self.material.speech:
            percent = int(rng.integers(*self._speeds))
            return _faded(stretch_at_speed(rng, self.material.speech, count, percent))
        wave = np.zeros(count, np.float32)
        position = 0
        while position < count:
            one = any_of(rng, self._everything)
            size = max(int((one.stop - one.start) * rng.uniform(0.2, 0.6)), 60 * MS)
            first = one.start + int(rng.integers(max(one.stop - one.start - size, 0) + 1))
            scrap = self.material.bank.part(one.recording, first, first + size).astype(np.float32)
            scrap = change_speed(scrap[:: rng.choice([-1, 1, 1])], int(rng.integers(85, 130)))
            scrap *= np.float32(1000 * amplitude(rng.uniform(-8, 0)) / max(scrap.std(), 10))
            wave[position:][: len(scrap)] += _faded(scrap)[: count - position]
            position += max(len(scrap) - len(FADE), len(FADE))
            if rng.random() < 0.15:
                position += int(rng.integers(40 * MS, 500 * MS))
        return _faded(wave)

    def _scene(
        self, rng: np.random.Generator, label: int, wave: Wave, start: int, stop: int
    ) -> Scene:
        latest = self.length - AFTER_WORD
        end = int(rng.integers(min(stop - start + 60 * MS, latest), latest + 1))
        scene = place(wave, end - stop, self.length)
        if rng.random() < 0.12:
            # Somebody speaks just before the word or just after it.
            count, gap = self.length // 2, int(rng.integers(80 * MS, 300 * MS))
            speech = self._speech(rng, count)
            speech *= np.float32(loudness(scene) * rng.uniform(0.3, 1) / max(loudness(speech), 100))
            at = end + gap if rng.random() < 0.5 else end - (stop - start) - gap - count
            scene += place(speech, at, self.length)
        return Scene(scene, label, end)
