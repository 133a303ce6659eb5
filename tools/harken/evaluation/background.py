"""False accepts: events in audio where nobody says a keyword."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from harken import audio
from harken.errors import HarkenError
from harken.evaluation.scored import events_of
from harken.parallel import read_ahead
from harken.pipeline import Event, Model
from harken.progress import track
from harken.text import read_text


@dataclass(frozen=True)
class FalseAccepts:
    events: list[tuple[Path, Event]]
    """Each with the file that it is in, and its time there."""
    hours: float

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


def _words(text: str) -> str:
    return " {} ".format(" ".join(re.findall(r"[^\W_]+(?:'[^\W_]+)*", text.casefold())))


def _is_said_in(recording: Path, label: str) -> bool:
    transcript = recording.with_suffix(".txt")
    return transcript.is_file() and _words(label) in _words(read_text(transcript))


@dataclass(frozen=True)
class Background:
    model: Model
    files: Sequence[Path]
    ends: list[float]
    """Where each file ends in the stream, in seconds."""
    scores: NDArray[np.uint8]

    def false_accepts(self, threshold: float | None = None) -> FalseAccepts:
        """An event does not count if X.txt, the transcript of its recording, has the keyword."""
        found = []
        for event in events_of(self.model, self.scores, threshold):
            at = bisect_left(self.ends, event.time)
            if not _is_said_in(self.files[at], event.label):
                start = self.ends[at - 1] if at else 0
                found.append((self.files[at], event._replace(time=event.time - start)))
        return FalseAccepts(found, self.ends[-1] / 3600)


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
    if not scores:
        raise HarkenError("the background recordings are empty")
    return Background(model, files, ends, np.concatenate(scores))
