"""Feeding audio to a model's C, wherever it runs."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from harken.audio import SAMPLE_RATE, to_pcm
from harken.toolchain.session import Session

FINAL_SILENCE = SAMPLE_RATE // 2

_FEED, _FEED_WITH_SCORES, _SET_THRESHOLDS = range(3)
_EVENT = np.dtype([("sample", "<u8"), ("index", "<u2"), ("score", "<u2")])
_COUNTS_SIZE = 8
_MAX_REQUEST = 16 * SAMPLE_RATE


class Event(NamedTuple):
    time: float
    """Seconds from the start of the audio to the moment of detection."""
    label: str
    score: float

    @classmethod
    def from_c(cls, sample: int, label: str, score: int) -> "Event":
        return cls(sample / SAMPLE_RATE, label, round(score / 255, 3))


class Listener:
    """One stream of audio, from a fresh start. Any chunking gives the same results."""

    def __init__(self, session: Session, labels: Sequence[str], frame_samples: int) -> None:
        self.session = session
        self._labels, self._frame_samples = labels, frame_samples

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.session.close()

    def set_thresholds(self, thresholds: Sequence[int]) -> None:
        self.session.run(np.array([_SET_THRESHOLDS, 0, *thresholds], "<u2"), 0)

    def feed(self, samples: ArrayLike) -> list[Event]:
        return [event for events, _ in self._run(_FEED, samples) for event in events]

    def finish(self) -> list[Event]:
        """Feeds a moment of silence, so that a word at the very end gets its event."""
        return self.feed(np.zeros(FINAL_SILENCE, np.int16))

    def feed_with_scores(self, samples: ArrayLike) -> tuple[list[Event], NDArray[np.uint8]]:
        """Also returns the scores [steps, labels] of the steps that these samples complete."""
        replies = list(self._run(_FEED_WITH_SCORES, samples))
        events = [event for events, _ in replies for event in events]
        return events, np.concatenate([scores for _, scores in replies])

    def _run(
        self, request: int, samples: ArrayLike
    ) -> Iterator[tuple[list[Event], NDArray[np.uint8]]]:
        pcm, label_count = to_pcm(samples), len(self._labels)
        for start in range(0, max(1, len(pcm)), _MAX_REQUEST):
            piece = pcm[start : start + _MAX_REQUEST]
            # Each of two detectors can fire at every other frame, a gate's pre-roll included.
            room = (len(piece) + SAMPLE_RATE) // self._frame_samples
            scores_at = _COUNTS_SIZE + room * _EVENT.itemsize
            reply = self.session.run(
                np.concatenate([np.array([request, room], np.int16), piece]),
                scores_at + (room * label_count if request == _FEED_WITH_SCORES else 0),
            )
            event_count, step_count = np.frombuffer(reply, "<u4", 2)
            records = np.frombuffer(reply, _EVENT, event_count, _COUNTS_SIZE).tolist()
            events = [Event.from_c(at, self._labels[index], score) for at, index, score in records]
            yield (
                events,
                np.frombuffer(reply[scores_at:], np.uint8).reshape(step_count, label_count),
            )
