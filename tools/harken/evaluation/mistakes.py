"""The mistakes that are most worth listening to."""

from collections.abc import Iterator
from itertools import islice
from typing import Literal, NamedTuple

from harken.evaluation.background import Background
from harken.evaluation.summary import Heard, Spoken

EACH_KIND = 4


class Mistake(NamedTuple):
    kind: Literal["misnamed", "missed", "false accept"]
    file: str
    said: str | None
    named: str | None
    score: float
    time: float | None = None
    """Of a false accept, in its file."""


def _misnamed(spoken: Spoken) -> Iterator[Mistake]:
    table = spoken.confusion
    clips = [*spoken.clips, *spoken.others]
    for clip, truth, (named, score) in zip(clips, table.truths, table.answers, strict=True):
        if named in table.keywords and named != truth:
            yield Mistake("misnamed", str(clip.path), clip.label, named, score)


def _missed(spoken: Spoken) -> Iterator[Mistake]:
    recall = spoken.clean
    for clip, delay, (label, _, scores) in zip(
        spoken.clips, recall.delays(), recall.heard, strict=True
    ):
        if delay is None:
            best = scores[:, recall.model.labels.index(label)].max(initial=0) / 255
            yield Mistake("missed", str(clip.path), label, None, round(float(best), 3))


def _false_accepts(background: Background) -> Iterator[Mistake]:
    for path, event in background.false_accepts().events:
        yield Mistake("false accept", str(path), None, event.label, event.score, event.time)


def worst_mistakes(heard: Heard) -> list[Mistake]:
    """The surest wrong answers and the clearest misses, each recording under one kind only."""
    ranked = []
    if heard.spoken:
        ranked.append(sorted(_misnamed(heard.spoken), key=lambda mistake: -mistake.score))
        ranked.append(sorted(_missed(heard.spoken), key=lambda mistake: mistake.score))
    if heard.background:
        ranked.append(sorted(_false_accepts(heard.background), key=lambda mistake: -mistake.score))
    chosen: list[Mistake] = []
    for mistakes in ranked:
        shown = {mistake.file for mistake in chosen}
        chosen += islice((each for each in mistakes if each.file not in shown), EACH_KIND)
    return chosen
