"""Everything that `harken evaluate` measures."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

from harken import audio
from harken.datasets import Clip
from harken.evaluation.accuracy import Confusion, Labelled, confusion, one_event_share
from harken.evaluation.background import Background, listen_to_background
from harken.evaluation.selection import Selection
from harken.evaluation.trials import Recall, listen_to_trials, trials
from harken.pipeline import Model
from harken.progress import track

LONGEST_CLIP_SECONDS = 10
"""Recordings of other words that are longer count towards false accepts only."""


def read_clips(clips: Sequence[Clip], description: str) -> Iterator[Labelled]:
    return ((clip.label, audio.read(clip.path)) for clip in track(clips, description))


def _is_short(clip: Clip) -> bool:
    try:
        audio.read(clip.path, longest_seconds=LONGEST_CLIP_SECONDS)
    except audio.TooLongError:
        return False
    return True


@dataclass(frozen=True)
class Evaluation:
    """A part is None where there were no recordings for it."""

    model: Model
    selection: Selection
    threshold: float | None
    named_clips: list[Clip]
    """The clips behind `confusion`, in its order."""
    confusion: Confusion | None
    one_event: float | None
    clean: Recall | None
    noisy: Recall | None
    background: Background | None

    def figures(self) -> dict[str, Any]:
        figures: dict[str, Any] = {"model": self.model.name, "split": self.selection.split}
        if self.confusion and self.clean:
            delays = [delay for delay in self.clean.delays(self.threshold) if delay is not None]
            figures |= {
                "clips": len(self.selection.spoken),
                "accuracy": self.confusion.accuracy,
                "others_rejected": self.confusion.others_rejected,
                "one_right_event": self.one_event,
                "missed": self.clean.missed(self.threshold),
                "missed_in_noise": self.noisy.missed(self.threshold) if self.noisy else None,
                "median_delay": median(delays) if delays else None,
                "confusion": {"labels": self.confusion.labels, "matrix": self.confusion.matrix},
            }
        if self.background:
            accepts = self.background.false_accepts(self.threshold)
            figures |= {
                "false_accepts": len(accepts.events),
                "hours": accepts.hours,
                "false_accepts_per_hour": accepts.per_hour,
                "false_accepts_interval": accepts.interval,
            }
        return figures


def evaluate(
    model: Model,
    selection: Selection,
    *,
    background: Sequence[Path] = (),
    noise: Sequence[Path] = (),
    threshold: float | None = None,
) -> Evaluation:
    """Without `background`, false accepts are counted in the selection's other recordings."""
    spoken = selection.spoken
    named_clips, named, one_event, clean, noisy = [], None, None, None, None
    if spoken:
        named_clips = [*spoken, *filter(_is_short, selection.others)]
        named = confusion(model, read_clips(named_clips, "Naming clips"))
        shuffled = random.Random(0).sample(spoken, len(spoken))
        stream = read_clips(shuffled, "Listening to a stream")
        one_event = one_event_share(model, stream, threshold=threshold)
        clean = listen_to_trials(model, trials(read_clips(spoken, "Counting misses")))
        if noise:
            noisy = listen_to_trials(model, trials(read_clips(spoken, "In noise"), noise=noise))
    negatives = background or [clip.path for clip in selection.others]
    heard = listen_to_background(model, negatives) if negatives else None
    return Evaluation(
        model, selection, threshold, named_clips, named, one_event, clean, noisy, heard
    )
