"""False accepts: events in audio where nobody says a keyword."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from harken import audio
from harken.errors import HarkenError
from harken.evaluation.scored import events_of
from harken.parallel import read_ahead
from harken.pipeline import Event, Model
from harken.progress import track
from harken.text import Transcript, read_text

LONGEST_UTTERANCE_SECONDS = 60
LEAST_DELAY_SECONDS = 0.25
"""No word is said and heard in less, so an event this early in a file belongs to the one before."""


@dataclass(frozen=True)
class FalseAccepts:
    events: list[tuple[Path, Event]]
    """Each with the file that it is in, and its time there."""
    hours: float
    excused: int = 0
    """Events left out because the transcript has their keyword."""

    @property
    def per_hour(self) -> float:
        return len(self.events) / self.hours

    @property
    def interval(self) -> tuple[float, float]:
        """The exact 95 % interval of a Poisson rate."""
        from scipy.special import gammaincinv

        count = len(self.events)
        low = gammaincinv(count, 0.025) if count else 0
        return float(low / self.hours), float(gammaincinv(count + 1, 0.975) / self.hours)


def _transcript(recording: Path) -> Transcript:
    paths = (recording.with_suffix(suffix) for suffix in (".txt", ".TXT"))
    return Transcript(next((read_text(path) for path in paths if path.is_file()), ""))


@dataclass(frozen=True)
class Background:
    model: Model
    files: Sequence[Path]
    ends: list[float]
    """Where each file ends in the stream, in seconds."""
    scores: NDArray[np.uint8]
    _transcripts: dict[int, Transcript] = field(default_factory=dict, init=False, repr=False)

    def false_accepts(self, threshold: float | None = None) -> FalseAccepts:
        """An event does not count if X.txt, the transcript of its recording, has the keyword.

        In a recording of over a minute, each mention excuses only one event.
        """
        found, fired = [], Counter[tuple[int, str]]()
        for event in events_of(self.model, self.scores, threshold):
            at = bisect_left(self.ends, event.time - LEAST_DELAY_SECONDS)
            start = self.ends[at - 1] if at else 0
            if at not in self._transcripts:
                self._transcripts[at] = _transcript(self.files[at])
            mentions = self._transcripts[at].mentions(event.label)
            fired[at, event.label] += 1
            is_long = self.ends[at] - start > LONGEST_UTTERANCE_SECONDS
            if mentions < (fired[at, event.label] if is_long else 1):
                found.append((self.files[at], event._replace(time=event.time - start)))
        return FalseAccepts(found, self.ends[-1] / 3600, fired.total() - len(found))


def listen_to_background(model: Model, files: Sequence[Path]) -> Background:
    """Plays the files to the model as one stream."""
    ends: list[float] = []

    def stream() -> Iterator[audio.Samples]:
        played = 0
        for file in track(files, "Listening for false accepts"):
            for block in audio.blocks(file):
                played += len(block)
                yield block
            ends.append(played / audio.SAMPLE_RATE)

    with model.listen() as listener:
        scores = [listener.feed_with_scores(block)[1] for block in read_ahead(stream())]
    if not any(ends):
        raise HarkenError("the background recordings are empty")
    return Background(model, files, ends, np.concatenate(scores))
