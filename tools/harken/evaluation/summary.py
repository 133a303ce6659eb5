"""Playing a selection of recordings to a model in every way that `harken evaluate` reports."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from harken import audio
from harken.comparison.interpreters import FloatNetwork
from harken.datasets import Clip
from harken.evaluation.accuracy import Confusion, Labelled, confusion, one_event_share
from harken.evaluation.background import Background, listen_to_background
from harken.evaluation.origin import is_synthetic
from harken.evaluation.robustness import Condition, classifier, robustness
from harken.evaluation.selection import Selection, was_background
from harken.evaluation.trials import Recall, listen_to_trials, trials
from harken.parallel import ordered_map
from harken.pipeline import Model
from harken.progress import status, track

LONGEST_OTHER_SECONDS = 10
"""Recordings of other words that are longer count towards false accepts only."""
LONGEST_KEYWORD_SECONDS = 300
MOST_SAMPLED = 2000
"""Robustness and the float network each cost many passes, so they take at most this many clips."""


@dataclass(frozen=True)
class Spoken:
    """What the model made of the recordings of its keywords."""

    clips: list[Clip]
    others: list[Clip]
    confusion: Confusion
    """Of `clips`, then `others`."""
    one_event: float
    clean: Recall
    noisy: Recall | None
    sampled: list[int]
    """The places in `clips` of those behind `robustness` and `float_names`."""
    robustness: dict[Condition, NDArray[np.bool_]] | None
    float_names: list[str] | None


class Heard(NamedTuple):
    """Of recordings that are all real, or all synthetic. A part is None where there were none."""

    spoken: Spoken | None
    background: Background | None


@dataclass(frozen=True)
class Evaluation:
    model: Model
    selection: Selection
    real: Heard
    synthetic: Heard


def read_clips(clips: Sequence[Clip], description: str) -> Iterator[Labelled]:
    for clip in track(clips, description):
        yield clip.label, audio.read(clip.path, longest_seconds=LONGEST_KEYWORD_SECONDS)


def _is_short(clip: Clip) -> bool:
    try:
        audio.read(clip.path, longest_seconds=LONGEST_OTHER_SECONDS)
    except audio.TooLongError:
        return False
    return True


def _float_names(model: Model, clips: Sequence[Clip]) -> list[str] | None:
    if model.info.decoder or FloatNetwork.of(model) is None:
        return None

    # An interpreter serves one thread, and costs far less to make than a clip does to run.
    def name(clip: Labelled) -> str:
        return cast(FloatNetwork, FloatNetwork.of(model)).classify(clip[1]).label

    return list(ordered_map(name, read_clips(clips, "Running in float")))


def _listen(
    model: Model, clips: list[Clip], others: list[Clip], noise: Sequence[Path], quick: bool
) -> Spoken:
    others = list(filter(_is_short, track(others, "Reading other words")))
    order = random.Random(0).sample(range(len(clips)), len(clips))
    sampled = sorted(order[:MOST_SAMPLED])
    sample = [clips[at] for at in sampled]

    def recall(description: str, noise: Sequence[Path] = ()) -> Recall:
        return listen_to_trials(model, trials(read_clips(clips, description), noise=noise))

    return Spoken(
        clips,
        others,
        confusion(model, read_clips([*clips, *others], "Naming clips")),
        one_event_share(model, read_clips([clips[at] for at in order], "Listening to a stream")),
        recall("Counting misses"),
        recall("Counting misses in noise", noise) if noise else None,
        sampled,
        None if quick else robustness(classifier(model), read_clips(sample, "Moving clips")),
        None if quick else _float_names(model, sample),
    )


def evaluate(
    model: Model,
    selection: Selection,
    *,
    background: Sequence[Path] = (),
    noise: Sequence[Path] = (),
    threshold: float | None = None,
    quick: bool = False,
) -> Evaluation:
    """Without `background`, false accepts are counted in the selection's other recordings.

    `quick` leaves out robustness and the float network.
    """
    model = model.with_threshold(threshold)
    with status("Compiling"):
        model.program()
    # A file that is named twice is not twice the evidence, and a keyword is no false accept.
    negatives = {path.resolve(): path for path in background or (c.path for c in selection.others)}
    for clip in selection.spoken if background else ():
        negatives.pop(clip.path.resolve(), None)
    if was_background(model.info, negatives):
        selection = replace(selection, trained_on=True)

    def hear(synthetic: bool) -> Heard:
        clips, others = (
            [clip for clip in group if is_synthetic(clip.path) == synthetic]
            for group in (selection.spoken, selection.others)
        )
        files = [path for path in negatives.values() if is_synthetic(path) == synthetic]
        return Heard(
            _listen(model, clips, others, noise, quick) if clips else None,
            listen_to_background(model, files) if files else None,
        )

    return Evaluation(model, selection, hear(synthetic=False), hear(synthetic=True))
