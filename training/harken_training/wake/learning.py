"""Fine-tunes the backbone and its head on all that there is to learn from."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import keras
import numpy as np

from harken_training import fitting
from harken_training.blocks import window_and_stride
from harken_training.phonemes.network import FRONT_END, STRIDE
from harken_training.synthesis.phrase import Phrase
from harken_training.synthesis.speaking import seeded
from harken_training.wake import network as networks
from harken_training.wake.background import Background
from harken_training.wake.batches import (
    FASTEST,
    FRAMES_TO_ANSWER,
    NO_PHRASE,
    Batch,
    Supply,
    batches,
)
from harken_training.wake.loss import WakeLoss
from harken_training.wake.material import Clip, Synthetic
from harken_training.wake.mining import Miner
from harken_training.wake.scenes import ClipSource, Features, Pool, Stage, any_of

_POOL_SCENES = 6000
_FULL_SHARES = 4


@dataclass(frozen=True, kw_only=True)
class Schedule:
    """Shares are of the scenes in a batch."""

    steps: int = 5000
    batch: int = 32
    learning_rate: float = 0.006
    weight_decay: float = 0.03
    phoneme_weight: float = 0.3
    searches: int = 3
    hard_moments: int = 2500
    showings: int = 6
    phrase_share: float = 0.12
    """Of each phrase. Well below that of synthetic negatives, or sounding synthetic is a cue."""
    sound_alike_share: float = 0.1
    sound_alike_weight: float = 0.5
    decoy_share: float = 0.22
    hard_share: float = 0.32
    random_share: float = 0.24


@dataclass(frozen=True)
class Lessons:
    phrases: Sequence[Phrase]
    synthetic: Synthetic
    background: Background
    recordings: dict[str, list[Clip]] = field(default_factory=dict)
    """By the label of their phrase."""
    false_triggers: Sequence[Clip] = ()
    noise: Sequence[Path] = ()
    rooms: Sequence[Path] = ()


class Learnt(NamedTuple):
    model: keras.Model
    """From features to one logit for each phrase."""
    windows: Features
    """Typical inputs, each as long as the model sees."""


def learn(lessons: Lessons, schedule: Schedule, seed: int) -> Learnt:
    keras.utils.set_random_seed(seed)
    longest = max(
        np.percentile([clip.stop - clip.start for clip in clips], 90)
        for clips in lessons.synthetic.phrases
    )
    network = networks.build(len(lessons.phrases), int(1.2 * longest / FRONT_END.step) + 25)
    model = networks.phrase_logits(network)
    window = window_and_stride(model)[0]
    frames = -(-window // STRIDE) * STRIDE
    before = int((frames - FRAMES_TO_ANSWER) * FASTEST) + 40
    stage = Stage(lessons.background, before, lessons.noise, lessons.rooms)
    miner = Miner(lessons.background, model, before, schedule.hard_moments)
    supplies = _supplies(lessons, schedule, stage, miner)

    search_at = np.linspace(0.1, 1, schedule.searches, endpoint=False) * schedule.steps
    due, rng = set(search_at.astype(int).tolist()), seeded("mining", seed)

    def supply() -> Iterator[Batch]:
        made = batches(supplies, schedule.batch, frames, before, seeded("batches", seed))
        for step, batch in enumerate(made):
            # Batches are made ahead in another thread; this late, the search is sure to be over.
            if step - fitting.MOST_BATCHES_AHEAD - 1 in due:
                miner.adopt()
            yield batch

    def search(step: int, _loss: object) -> None:
        if step in due:
            miner.search(rng)

    fitting.fit(
        network,
        WakeLoss(model, schedule.phoneme_weight),
        supply(),
        schedule.steps,
        learning_rate=schedule.learning_rate,
        weight_decay=schedule.weight_decay,
        after_step=search,
    )
    typical = islice(batches(supplies, schedule.batch, frames, before, rng), 12)
    scenes = np.concatenate([batch.features for batch in typical])
    return Learnt(model, scenes[:, -window:])


def _supplies(lessons: Lessons, schedule: Schedule, stage: Stage, miner: Miner) -> list[Supply]:
    supplies = [
        Supply(miner.any_scene, schedule.random_share),
        Supply(miner.hard_scene, schedule.hard_share / 2),
    ]

    def add(source: ClipSource, share: float, label: int = NO_PHRASE, weight: float = 1) -> None:
        pool = Pool(stage, source, max(int(_POOL_SCENES * share), 1), schedule.showings)
        supplies.append(Supply(pool, share, label, weight))

    add(miner.hard_clip, schedule.hard_share / 2)
    synthetic = lessons.synthetic
    if synthetic.sound_alikes:
        share, weight = schedule.sound_alike_share, schedule.sound_alike_weight
        add(any_of(synthetic.sound_alikes), share, weight=weight)
    add(any_of(synthetic.decoys), schedule.decoy_share)
    if lessons.false_triggers:
        add(any_of(lessons.false_triggers), min(0.1, 0.005 * len(lessons.false_triggers) + 0.02))
    for label, phrase in enumerate(lessons.phrases):
        share = schedule.phrase_share * min(1, _FULL_SHARES / len(lessons.phrases))
        if own := lessons.recordings.get(phrase.label):
            own_share = share * min(0.7, 0.08 * len(own) ** 0.5)
            add(any_of(own), own_share, label)
            share -= own_share
        add(any_of(synthetic.phrases[label]), share, label)
    return supplies
