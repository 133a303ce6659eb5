"""Batches of scenes, each at a new tempo and with its spectrum shifted and partly hidden."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from harken_training.augment import hidden_runs
from harken_training.wake import FRONT_END
from harken_training.wake.scenes import Features

NO_PHRASE = -1
SLOWEST, FASTEST = 0.75, 1.25
FRAMES_TO_ANSWER = 27
_WARP_BANDS = 0.8
_HIDDEN_FRAMES, _HIDDEN_BANDS = 5, 6

Floats = NDArray[np.float32]


class Supply(NamedTuple):
    """A kind of scene."""

    draw: Callable[[np.random.Generator], Features]
    share: float
    label: int = NO_PHRASE
    margin: float = 0.0
    """How many logits below even odds a scene without the phrase must stay."""


class Batch(NamedTuple):
    features: Features
    """[scenes, frames, bands]"""
    sources: Floats
    """[scenes, bands]: the band, with a fraction, that each band is to be read from."""
    shown_frames: Floats
    shown_bands: Floats
    labels: NDArray[np.int32]
    margins: Floats
    ends: Floats
    """The frame at which each scene's words end."""


def _shown(rng: np.random.Generator, count: int, size: int, widest: int) -> Floats:
    return (~hidden_runs(rng, count, size, widest)).astype(np.float32)


def _curves(rng: np.random.Generator, count: int, size: int, ripples: int) -> NDArray[np.float64]:
    """Smooth random rows that vary by about 1."""
    waves = np.cos(np.arange(1, ripples + 1)[:, None] * np.linspace(0, np.pi, size))
    return rng.normal(0, (2 / ripples) ** 0.5, (count, ripples)) @ waves


def batches(
    supplies: Sequence[Supply],
    size: int,
    frames: int,
    source_end: int,
    rng: np.random.Generator,
) -> Iterator[Batch]:
    """An endless supply. `source_end` is the frame at which the words end in what is drawn."""
    shares = np.cumsum([supply.share for supply in supplies])
    while True:
        picks = shares.searchsorted((np.arange(size) + rng.random()) / size * shares[-1])
        chosen = [supplies[index] for index in rng.permutation(picks)]
        scenes = np.stack([supply.draw(rng) for supply in chosen])
        ends = frames - FRAMES_TO_ANSWER - rng.integers(6, size=size)
        tempo = rng.uniform(np.log(SLOWEST), np.log(FASTEST), (size, 1))
        times = np.exp(tempo + 0.15 * _curves(rng, size, frames, 12)).cumsum(axis=1)
        times += source_end + 0.5 - times[np.arange(size), ends, None]
        rows = times.astype(np.intp).clip(0, scenes.shape[1] - 1)
        bands = np.arange(FRONT_END.bands) + _WARP_BANDS * _curves(rng, size, FRONT_END.bands, 4)
        yield Batch(
            scenes[np.arange(size)[:, None], rows],
            bands.clip(0, FRONT_END.bands - 1).astype(np.float32),
            _shown(rng, size, frames, _HIDDEN_FRAMES),
            _shown(rng, size, FRONT_END.bands, _HIDDEN_BANDS),
            np.array([supply.label for supply in chosen], np.int32),
            np.array([supply.margin for supply in chosen], np.float32),
            ends.astype(np.float32),
        )
