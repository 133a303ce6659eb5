"""The events of a stream, and the audio that caused each."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from harken.audio import SAMPLE_RATE, Samples
from harken.listening.files import file_name, save_numbered
from harken.pipeline import Event, Listener

BEFORE = 5 * SAMPLE_RATE // 2
AFTER = SAMPLE_RATE // 2


class TriggerSaver:
    """Keeps the seconds around each event, in a folder for its label."""

    def __init__(self, folder: Path, source: str) -> None:
        self._folder, self._source = folder, file_name(source)
        self._recent = np.empty(0, np.int16)
        self._heard = 0
        self._waiting: list[Event] = []

    def hear(self, block: Samples, events: list[Event]) -> None:
        self._recent = np.concatenate([self._recent[-BEFORE - AFTER :], block])
        self._heard += len(block)
        self._waiting += events
        while self._waiting and self._waiting[0].time * SAMPLE_RATE + AFTER <= self._heard:
            self._save(self._waiting.pop(0))

    def finish(self) -> None:
        while self._waiting:
            self._save(self._waiting.pop(0))

    def _save(self, event: Event) -> None:
        at = len(self._recent) - self._heard + round(event.time * SAMPLE_RATE)
        clip = self._recent[max(0, at - BEFORE) : at + AFTER]
        stem = f"{self._source}_{event.time:.2f}s"
        save_numbered(self._folder / file_name(event.label), stem, clip)


def events_in(
    listener: Listener, blocks: Iterable[Samples], saver: TriggerSaver | None = None
) -> Iterator[Event]:
    def noted(block: Samples, events: list[Event]) -> list[Event]:
        if saver:
            saver.hear(block, events)
        return events

    with listener:
        try:
            for block in blocks:
                yield from noted(block, listener.feed(block))
            yield from noted(np.empty(0, np.int16), listener.finish())
        finally:
            if saver:
                saver.finish()
