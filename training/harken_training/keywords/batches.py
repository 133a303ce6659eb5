"""Batches of features.

Making a scene costs about as much as learning from it, so each stays in a pool for a while and is
shown a few times, stretched, shifted and masked differently.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from harken import frontend
from harken.frontend import FrontEndSettings, real_values
from harken_training.augment import MS, hidden_runs
from harken_training.keywords.scenes import AFTER_WORD, SCENES_PER_TAKE, Scenes

BATCH_SCENES = 32
POOL_SCENES = 8192
SHOWINGS = 4
TIME_MASK = 10
BAND_MASK = 7

Floats = NDArray[np.float32]


@dataclass(frozen=True, kw_only=True)
class Variation:
    """What changes from one showing to the next."""

    pitch: bool = True
    masks: bool = True


class Batch(NamedTuple):
    features: Floats
    """[scenes, frames, bands]"""
    labels: NDArray[np.int32]
    word_ends: Floats
    """In frames from the start of each scene."""


def vary_spectrum(rng: np.random.Generator, levels: Floats, variation: Variation) -> Floats:
    """Shift in pitch, colour, and hide a few bands and frames. A level of zero is silence."""
    scenes, frames, bands = levels.shape
    centred = np.arange(bands) - (bands - 1) / 2
    sources = np.tile(centred, (scenes, 1))
    if variation.pitch:
        far = rng.random(scenes) < 0.3
        shifts = np.where(far, rng.uniform(-3.3, 3.8, scenes), rng.normal(0, 0.5, scenes))
        sources = sources * rng.normal(1, 0.02, (scenes, 1)) - shifts[:, None]
        # Bands that a shift empties copy the edge as often as they take the frame's lowest level.
        sources[::2] = sources[::2].clip(centred[0], centred[-1])
    ripples = np.cos(np.arange(4)[:, None] * np.linspace(0, np.pi, bands))
    gains = 1 + rng.normal(0, 0.04, (scenes, 4)) @ ripples
    distances = centred.astype(np.float32)[:, None] - sources.astype(np.float32)[:, None]
    shares = np.maximum(1 - np.abs(distances), 0)
    varied = levels @ (shares * gains.astype(np.float32)[:, None])
    varied += levels.min(axis=2, keepdims=True) * (1 - shares.sum(axis=1, keepdims=True))
    if variation.masks:
        # A scene ends after its word, so what is hidden sinks into the background.
        background = varied[:, -8:].mean(axis=1)
        rows, hidden = np.nonzero(hidden_runs(rng, scenes, bands, BAND_MASK))
        varied[rows, :, hidden] = background[rows, hidden, None]
        rows, hidden = np.nonzero(hidden_runs(rng, scenes, frames, TIME_MASK))
        varied[rows, hidden] = background[rows]
    return varied


class _Pool:
    """The features of the latest scenes."""

    def __init__(self, scenes: Scenes, front_end: FrontEndSettings) -> None:
        self._scenes, self._front_end = scenes, front_end
        self._frames = scenes.length // front_end.step
        self._features = np.empty((POOL_SCENES, self._frames, front_end.bands), np.int8)
        self._labels = np.empty(POOL_SCENES, np.int32)
        self._ends = np.empty(POOL_SCENES, np.float32)
        self.made = 0

    def add_take(self, rng: np.random.Generator) -> None:
        take = self._scenes.take(rng)
        overhang = self._front_end.window - self._front_end.step
        samples = np.concatenate([take.samples[:overhang][::-1], take.samples])
        slots = (self.made + np.arange(SCENES_PER_TAKE)) % POOL_SCENES
        features = frontend.features(self._front_end, samples)
        self._features[slots] = features.reshape(SCENES_PER_TAKE, self._frames, -1)
        self._labels[slots] = take.labels
        self._ends[slots] = np.divide(take.word_ends, self._front_end.step)
        self.made += SCENES_PER_TAKE

    def batch(self, rng: np.random.Generator, variation: Variation) -> Batch:
        chosen = rng.integers(min(self.made, POOL_SCENES), size=BATCH_SCENES)
        frames, step = self._frames, self._front_end.step
        tempos = np.exp(rng.uniform(-0.17, 0.17, BATCH_SCENES))
        # A slower tempo must not push the word's end out of the scene.
        tempos = np.maximum(tempos, self._ends[chosen] * step / (self._scenes.length - AFTER_WORD))
        offsets = rng.uniform(0, 30 * MS / step, BATCH_SCENES)
        sources = np.arange(frames) * tempos[:, None] + offsets[:, None]
        # A faster one runs out of frames, and goes over the last few again.
        sources = np.where(sources < frames, sources, frames - 1 - (sources - frames) % 8)
        stored = self._features[chosen[:, None], sources.astype(np.intp)]
        silence = real_values(self._front_end, np.array([-128], np.int8))
        levels = real_values(self._front_end, stored) - silence
        ends = ((self._ends[chosen] - offsets) / tempos).astype(np.float32)
        return Batch(vary_spectrum(rng, levels, variation) + silence, self._labels[chosen], ends)


def batches(
    scenes: Scenes,
    front_end: FrontEndSettings,
    variation: Variation,
    rng: np.random.Generator,
) -> Iterator[Batch]:
    """An endless supply."""
    pool = _Pool(scenes, front_end)
    for step in count():
        # The first batches are all new, or they would be the same few scenes.
        while pool.made < BATCH_SCENES * max((step + 1) / SHOWINGS, min(step + 1, 16)):
            pool.add_take(rng)
        yield pool.batch(rng, variation)
