"""Whom a model hears, and whom it does not."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple


class Speaker(NamedTuple):
    name: str
    clips: int
    heard: int

    @property
    def recall(self) -> float:
        return self.heard / self.clips


def by_speaker(names: Iterable[str | None], heard: Iterable[bool]) -> list[Speaker]:
    """The worst served first. Clips without a speaker's name are left out."""
    outcomes: dict[str, list[bool]] = defaultdict(list)
    for name, outcome in zip(names, heard, strict=True):
        if name is not None:
            outcomes[name].append(bool(outcome))
    speakers = (Speaker(name, len(each), sum(each)) for name, each in outcomes.items())
    return sorted(speakers, key=lambda speaker: (speaker.recall, -speaker.clips, speaker.name))


def worst_tenth(speakers: Sequence[Speaker]) -> float:
    """The recall over all the clips of the tenth of the speakers who are served worst."""
    worst = speakers[: math.ceil(len(speakers) / 10)]
    return sum(speaker.heard for speaker in worst) / sum(speaker.clips for speaker in worst)
