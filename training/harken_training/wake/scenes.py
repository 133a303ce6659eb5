"""Scenes to learn from: a clip in some room and noise, with or without other speech around it."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from harken import frontend
from harken.audio import SAMPLE_RATE
from harken_training.augment import (
    Augmenter,
    Conditions,
    change_speed,
    loudness,
    place,
    vary_emphasis,
)
from harken_training.bank import AudioBank
from harken_training.noises import Wave
from harken_training.phonemes.network import FRONT_END
from harken_training.synthesis.speaking import trim
from harken_training.wake.background import Background
from harken_training.wake.material import Clip

MS = SAMPLE_RATE // 1000
FRAMES_AFTER = 50
"""How long a scene goes on after its words."""

# Hardly ever without noise: only synthetic speech has digital silence around it.
CONDITIONS = Conditions(
    room=0.45, noise=0.97, snr_db=(0, 28), white_share=0.1, recorded_share=0.7, colour=0.7
)
_SPEED_PERCENT = (86, 118)
_SPEECH_BEFORE, _SPEECH_AFTER = 0.15, 0.35
_LATE_START = 0.2

Features = NDArray[np.int8]
ClipSource = Callable[[np.random.Generator], Clip]


def any_of(clips: Sequence[Clip]) -> ClipSource:
    return lambda rng: clips[int(rng.integers(len(clips)))]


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
        noise = [*noise, *(path for corpus in background.corpora for path in corpus.noise_paths())]
        self._augment = Augmenter(
            CONDITIONS,
            noise=AudioBank.from_files(noise, "noise") if noise else None,
            speech=max((corpus.bank for corpus in background.corpora), key=lambda b: b.hours),
            rooms=rooms,
        )

    def __call__(self, rng: np.random.Generator, clip: Clip) -> Features:
        length, end = FRONT_END.samples(self.frames), self.frames_before * FRONT_END.step
        percent = int(rng.integers(*_SPEED_PERCENT))
        words = change_speed(vary_emphasis(rng, clip.samples.astype(np.float32)), percent)
        start = end - (clip.stop - clip.start) * 100 // percent
        wave = place(words, end - clip.stop * 100 // percent, length)
        if rng.random() < _SPEECH_BEFORE:
            before = start - int(rng.integers(50 * MS, 400 * MS))
            wave += place(self._talk(rng, SAMPLE_RATE, words), before - SAMPLE_RATE, length)
        if rng.random() < _SPEECH_AFTER:
            after = end + int(rng.integers(-50 * MS, 150 * MS))
            wave += place(self._talk(rng, length - after, words), after, length)
        heard = self._augment(rng, wave)
        if rng.random() < _LATE_START:  # The microphone has only just come on.
            heard[: rng.integers(max(start - 100 * MS, 1))] = 0
        return frontend.features(FRONT_END, heard)

    def _talk(self, rng: np.random.Generator, count: int, words: Wave) -> Wave:
        talk = self._background.speech(rng, count + SAMPLE_RATE).astype(np.float32)
        talk = talk[trim(talk[:SAMPLE_RATE], 15).start :][:count]
        return talk * np.float32(rng.uniform(0.4, 1.2) * loudness(words) / max(loudness(talk), 100))


class Pool:
    """The newest scenes of one source. Making one costs more than using it, so each is reused."""

    def __init__(self, stage: Stage, source: ClipSource, size: int, showings: int) -> None:
        self._stage, self._source, self._showings = stage, source, showings
        self._scenes = np.empty((size, stage.frames, FRONT_END.bands), np.int8)
        self._made = self._shown = 0

    def __call__(self, rng: np.random.Generator) -> Features:
        if self._shown % self._showings == 0 or self._made < len(self._scenes) // 10:
            self._scenes[self._made % len(self._scenes)] = self._stage(rng, self._source(rng))
            self._made += 1
        self._shown += 1
        return self._scenes[rng.integers(min(self._made, len(self._scenes)))]
