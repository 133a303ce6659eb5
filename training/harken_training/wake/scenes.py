"""Scenes to learn from: a clip in some room and noise, with or without other speech around it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from harken import frontend
from harken.audio import SAMPLE_RATE
from harken_training.augment import (
    MS,
    Augmenter,
    Conditions,
    change_speed,
    loudness,
    place,
    vary_emphasis,
)
from harken_training.background import Background, Corpus, Moment
from harken_training.bank import AudioBank
from harken_training.noises import Wave
from harken_training.synthesis.material import Clip
from harken_training.synthesis.speaking import trim
from harken_training.tuning import backbone
from harken_training.wake import FRONT_END

FRAMES_AFTER = 50
"""How long a scene goes on after its words."""

# Hardly ever without noise: only synthetic speech has digital silence around it.
CONDITIONS = Conditions(
    room=0.45, noise=0.97, snr_db=(0, 28), white_share=0.1, recorded_share=0.7, colour=0.7
)
_CLEAR = replace(CONDITIONS, room=0.15, snr_db=(20, 40))
_SPEED_PERCENT = (86, 118)
_SPEECH_BEFORE, _SPEECH_AFTER = 0.15, 0.35
_LATE_START = 0.2
_SPEECH_SHARE = 0.04
_LEAST_NOISE, _CHECKED_SAMPLES, _MOST_CHECKED = 2 * SAMPLE_RATE, 6 * SAMPLE_RATE, 400

Features = NDArray[np.int8]
Source = Callable[[np.random.Generator], Features]


def _noise_in(corpus: Corpus) -> list[Path]:
    """Recordings in which nobody speaks, of a sample of those that have no transcript."""
    is_long = corpus.bank.lengths > _LEAST_NOISE
    unknown = np.flatnonzero([not text for text in corpus.texts] & is_long)

    def is_noise(index: int) -> bool:
        odds = backbone.phonemes_in(FRONT_END, corpus.bank.part(index, 0, _CHECKED_SAMPLES))
        return bool(np.mean(odds[:, 1:].max(axis=1) > 0.5) < _SPEECH_SHARE)

    sample = unknown[:: len(unknown) // _MOST_CHECKED + 1]
    return [corpus.paths[index] for index in sample if is_noise(index)]


class Stage:
    """Makes the features of scenes in which the words end at frame `frames_before`."""

    def __init__(
        self,
        background: Background,
        frames_before: int,
        noise: Sequence[Path] = (),
        rooms: Sequence[Path] = (),
    ) -> None:
        self.frames_before, self.frames = frames_before, frames_before + FRAMES_AFTER
        self._background = background
        noise = [*noise, *(path for corpus in background.corpora for path in _noise_in(corpus))]
        augmenter = partial(
            Augmenter,
            noise=AudioBank.from_files(noise, "noise") if noise else None,
            speech=max((corpus.bank for corpus in background.corpora), key=lambda b: b.hours),
            rooms=rooms,
        )
        self._augment, self._augment_mildly = augmenter(CONDITIONS), augmenter(_CLEAR)

    def __call__(self, rng: np.random.Generator, clip: Clip, clear: bool = False) -> Features:
        """`clear` hides none of the clip's sounds."""
        length, end = FRONT_END.samples(self.frames), self.frames_before * FRONT_END.step
        percent = int(rng.integers(*_SPEED_PERCENT))
        words = clip.samples.astype(np.float32)
        words = change_speed(words if clear else vary_emphasis(rng, words), percent)
        start = end - (clip.stop - clip.start) * 100 // percent
        wave = place(words, end - clip.stop * 100 // percent, length)
        if rng.random() < _SPEECH_BEFORE:
            before = start - int(rng.integers(50 * MS, 400 * MS))
            wave += place(self._talk(rng, SAMPLE_RATE, words), before - SAMPLE_RATE, length)
        if rng.random() < _SPEECH_AFTER:
            after = end + int(rng.integers(-50 * MS, 150 * MS))
            wave += place(self._talk(rng, length - after, words), after, length)
        heard = (self._augment_mildly if clear else self._augment)(rng, wave)
        if rng.random() < _LATE_START:  # The microphone has only just come on.
            heard[: rng.integers(max(start - 100 * MS, 1))] = 0
        return frontend.features(FRONT_END, heard)

    def background_scene(self, end: Moment) -> Features:
        return self._background.frames_around(end, self.frames_before, FRAMES_AFTER)

    def background_clip(self, rng: np.random.Generator, end: Moment) -> Clip:
        """As audio, to be heard under new conditions; at times alone, as a phrase would be."""
        before, after = self.frames_before, FRAMES_AFTER
        if rng.random() < 0.3:
            before, after = int(rng.integers(60, 110)), int(rng.integers(0, 10))
        before, after = before * FRONT_END.step, after * FRONT_END.step
        return Clip(self._background.samples_around(end, before, after), 0, before)

    def _talk(self, rng: np.random.Generator, count: int, words: Wave) -> Wave:
        talk = self._background.stretch(rng, count + SAMPLE_RATE).astype(np.float32)
        talk = talk[trim(talk[:SAMPLE_RATE], 15).start :][:count]
        return talk * np.float32(rng.uniform(0.4, 1.2) * loudness(words) / max(loudness(talk), 100))


class Pool:
    """The newest scenes of one source. Making one costs more than using it, so each is reused."""

    def __init__(self, source: Source, frames: int, size: int, showings: int) -> None:
        self._source, self._showings = source, showings
        self._scenes = np.empty((size, frames, FRONT_END.bands), np.int8)
        self._made = self._shown = 0

    def __call__(self, rng: np.random.Generator) -> Features:
        if self._shown % self._showings == 0 or self._made < len(self._scenes) // 10:
            self._scenes[self._made % len(self._scenes)] = self._source(rng)
            self._made += 1
        self._shown += 1
        return self._scenes[rng.integers(min(self._made, len(self._scenes)))]
