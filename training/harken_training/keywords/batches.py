"""Batches of features.

Making a scene costs several times more than learning from it, so each stays in a pool for a while
and is shown a few times, stretched, shifted and masked differently.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from harken import frontend
from harken.frontend.settings import FrontEndSettings
from harken_training.keywords.scenes import AFTER_WORD, SCENES_PER_TAKE, Scenes
from harken_training.quantise import real_values

POOL_SCENES = 8192
SHOWINGS = 4
TIME_MASK = 10
BAND_MASK = 7

Floats = NDArray[np.float32]


class Batch(NamedTuple):
    features: Floats
    """[scenes, frames, bands]"""
    labels: NDArray[np.int32]
    word_ends: Floats
    """In frames from the start of each scene."""


def _runs(rng: np.random.Generator, count: int, size: int, widest: int) -> NDArray[np.bool_]:
    """For each of `count` rows, a run of up to `widest` of its `size` places; half have none."""
    offsets = np.arange(size) - rng.integers(-1, size, (count, 1))
    return (offsets >= 0) & (offsets < rng.integers(-widest, widest + 1, (count, 1)))


def vary_spectrum(rng: np.random.Generator, features: Floats) -> Floats:
    """Shift in pitch, colour, and hide a few bands and frames. Silence must be zero."""
    count, frames, bands = features.shape
    far = rng.random(count) < 0.3
    shifts = np.where(far, rng.uniform(-3.3, 3.8, count), rng.normal(0, 0.5, count))
    centred = np.arange(bands) - (bands - 1) / 2
    sources = centred * rng.normal(1, 0.02, (count, 1)) - shifts[:, None]
    # Bands that a shift empties are silent as often as they are copies of the edge.
    sources[::2] = sources[::2].clip(centred[0], centred[-1])
    ripples = np.cos(np.arange(4)[:, None] * np.linspace(0, np.pi, bands))
    gains = (1 + rng.normal(0, 0.04, (count, 4)) @ ripples) * ~_runs(rng, count, bands, BAND_MASK)
    distances = centred.astype(np.float32)[:, None] - sources.astype(np.float32)[:, None]
    varied = features @ (np.maximum(1 - np.abs(distances), 0) * gains.astype(np.float32)[:, None])
    varied[_runs(rng, count, frames, TIME_MASK)] = 0
    return varied


def batches(
    scenes: Scenes, front_end: FrontEndSettings, size: int, rng: np.random.Generator
) -> Iterator[Batch]:
    """An endless supply."""
    frames = scenes.length // front_end.step
    pool = np.empty((POOL_SCENES, frames, front_end.bands), np.int8)
    labels = np.empty(POOL_SCENES, np.int32)
    ends = np.empty(POOL_SCENES, np.float32)
    overhang = front_end.window - front_end.step
    latest_end = (scenes.length - AFTER_WORD) / front_end.step
    made = shown = 0
    while True:
        shown += size
        while made < max(shown / SHOWINGS, min(shown, 16 * size)):
            take = scenes.take(rng)
            slots = (made + np.arange(SCENES_PER_TAKE)) % POOL_SCENES
            samples = np.concatenate([take.samples[:overhang][::-1], take.samples])
            pool[slots] = frontend.features(front_end, samples).reshape(-1, *pool.shape[1:])
            labels[slots], ends[slots] = take.labels, np.divide(take.word_ends, front_end.step)
            made += SCENES_PER_TAKE
        chosen = rng.integers(min(made, POOL_SCENES), size=size)
        # Another tempo. A slower one must not push the word's end out of the scene.
        tempos = np.maximum(np.exp(rng.uniform(-0.17, 0.17, size)), ends[chosen] / latest_end)
        sources = np.arange(frames) * tempos[:, None] + rng.uniform(0, 3, (size, 1))
        # A faster one runs out of frames, and goes over the last few again.
        sources = np.where(sources < frames, sources, frames - 1 - (sources - frames) % 8)
        features = real_values(front_end, pool[chosen[:, None], sources.astype(np.intp)])
        word_ends = (ends[chosen] / tempos - 1).astype(np.float32)
        yield Batch(vary_spectrum(rng, features), labels[chosen], word_ends)
