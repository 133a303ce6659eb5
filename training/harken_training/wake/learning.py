"""Fine-tunes the backbone and its judges on all that there is to learn from."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import keras
import numpy as np

from harken_training import fitting
from harken_training.augment import any_of
from harken_training.background import Background
from harken_training.blocks import window_and_stride
from harken_training.mining import Miner, Searches
from harken_training.phonemes.network import STRIDE
from harken_training.synthesis.material import Clip, Synthetic
from harken_training.synthesis.phrase import Phrase
from harken_training.synthesis.speaking import seeded
from harken_training.tuning.judges import Judges
from harken_training.wake import FRONT_END
from harken_training.wake.batches import (
    FASTEST,
    FRAMES_TO_ANSWER,
    NO_PHRASE,
    Supply,
    batches,
)
from harken_training.wake.loss import WakeLoss
from harken_training.wake.scenes import Features, Pool, Source, Stage

_POOL_SCENES = 6000
_FULL_SHARES = 4
_OVERRULING = 3
"""The margin for what has all the phrase's sounds, which the phonetic chains will favour."""
# Halved logits spread the thresholds that matter over more of the 255 scores.
_LOGIT_SCALE = 0.5


@dataclass(frozen=True, kw_only=True)
class Schedule:
    """Shares are of the scenes in a batch."""

    steps: int = 4000
    batch: int = 32
    learning_rate: float = 0.006
    weight_decay: float = 0.15
    searches: int = 3
    search_hours: float = 30
    hard_moments: int = 2500
    showings: int = 6
    phrase_share: float = 0.15
    """Of each phrase. Well below that of synthetic negatives, or sounding synthetic is a cue."""
    sound_alike_share: float = 0.05
    rewording_share: float = 0.07
    twin_share: float = 0.07
    decoy_share: float = 0.22
    hard_share: float = 0.2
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
    """From features to a score for each phrase."""
    windows: Features
    """Typical inputs, each as long as the model sees."""


def learn(lessons: Lessons, schedule: Schedule, seed: int) -> Learnt:
    keras.utils.set_random_seed(seed)
    longest = max(
        np.percentile([clip.stop - clip.start for clip in clips], 90)
        for clips in lessons.synthetic.phrases
    )
    judges = Judges(FRONT_END, lessons.phrases, int(1.2 * longest / FRONT_END.step), seed)
    model = judges.verdict
    frames = -(-judges.head_frames // STRIDE) * STRIDE
    before = int((frames - FRAMES_TO_ANSWER) * FASTEST) + 40
    stage = Stage(lessons.background, before, lessons.noise, lessons.rooms)
    search_at = np.linspace(0.1, 1, schedule.searches, endpoint=False) * schedule.steps
    searches = Searches(
        steps=frozenset(search_at.astype(int).tolist()),
        most_hours=schedule.search_hours,
        kept=schedule.hard_moments,
    )
    rng = seeded("mining", seed)
    miner = Miner(lessons.background, model, searches, rng)
    supplies = _supplies(lessons, schedule, stage, miner)
    fitting.fit(
        judges.network,
        WakeLoss(judges),
        miner.feeding(batches(supplies, schedule.batch, frames, before, seeded("batches", seed))),
        schedule.steps,
        learning_rate=schedule.learning_rate,
        weight_decay=schedule.weight_decay,
        after_step=miner.after_step,
    )
    window = window_and_stride(model)[0]
    typical = islice(batches(supplies, schedule.batch, frames, before, rng), 16)
    stream = np.concatenate([batch.features for batch in typical]).reshape(-1, FRONT_END.bands)
    ends = range(-(-window // frames) * frames, len(stream), frames)
    scores = keras.layers.Activation("sigmoid", name="scores")(judges.finished(_LOGIT_SCALE).output)
    windows = np.stack([stream[end - window : end] for end in ends])
    return Learnt(keras.Model(model.input, scores), windows)


def _supplies(lessons: Lessons, schedule: Schedule, stage: Stage, miner: Miner) -> list[Supply]:
    def any_scene(rng: np.random.Generator) -> Features:
        return stage.background_scene(lessons.background.anywhere(rng))

    def hard_scene(rng: np.random.Generator) -> Features:
        return stage.background_scene(miner.hard_moment(rng))

    def hard_clip(rng: np.random.Generator) -> Features:
        return stage(rng, stage.background_clip(rng, miner.hard_moment(rng)))

    def add(source: Source, share: float, label: int = NO_PHRASE, margin: float = 0) -> None:
        pool = Pool(source, stage.frames, max(int(_POOL_SCENES * share), 1), schedule.showings)
        supplies.append(Supply(pool, share, label, margin))

    def add_clips(
        clips: Sequence[Clip],
        share: float,
        label: int = NO_PHRASE,
        margin: float = 0,
        clear: bool = False,
    ) -> None:
        if clips:
            add(lambda rng: stage(rng, any_of(rng, clips), clear), share, label, margin)

    synthetic, triggers = lessons.synthetic, lessons.false_triggers
    supplies = [
        Supply(any_scene, schedule.random_share),
        Supply(hard_scene, schedule.hard_share / 2),
    ]
    add(hard_clip, schedule.hard_share / 2)
    add_clips(synthetic.sound_alikes, schedule.sound_alike_share)
    add_clips(synthetic.rewordings, schedule.rewording_share, margin=_OVERRULING)
    # With its one sound hidden, a twin would teach the model to doubt the phrase itself.
    add_clips(synthetic.twins, schedule.twin_share, margin=_OVERRULING, clear=True)
    add_clips(synthetic.decoys, schedule.decoy_share)
    add_clips(triggers, min(0.1, 0.005 * len(triggers) + 0.02), margin=_OVERRULING)
    for label, phrase in enumerate(lessons.phrases):
        share = schedule.phrase_share * min(1, _FULL_SHARES / len(lessons.phrases))
        if own := lessons.recordings.get(phrase.label):
            own_share = share * min(0.7, 0.08 * len(own) ** 0.5)
            add_clips(own, own_share, label)
            share -= own_share
        add_clips(synthetic.phrases[label], share, label)
    return supplies
