"""What the monitor reports. As JSON, each has its class's name, in lower case, as its "type"."""

from collections.abc import Callable

import msgspec


class _Record(msgspec.Struct, frozen=True, tag=str.lower):
    pass


class Board(_Record, frozen=True):
    """On first contact, and whenever any of this changes."""

    board: str
    model: str
    fingerprint: str
    labels: list[str]
    thresholds: dict[str, float]
    gain_db: int | None


class Event(_Record, frozen=True):
    time: float
    """Seconds of audio since the board started."""
    label: str
    score: float


class Scores(_Record, frozen=True):
    """Twenty a second."""

    scores: dict[str, float]


class Status(_Record, frozen=True):
    """Five a second."""

    time: float
    level_db: float
    load: float
    """The share of the last second for which the core was awake."""
    dropped_seconds: float


class Notice(_Record, frozen=True):
    topic: str
    text: str


class Comparison(_Record, frozen=True):
    """The events that the board and the host found in one recording."""

    file: str
    equal: bool
    board: list[dict[str, object]]
    host: list[dict[str, object]]


class Summary(_Record, frozen=True):
    seconds: float
    events: int
    events_by_label: dict[str, int]
    events_per_hour: float
    lost_events: int
    """Detected by the board, but not delivered by the line."""
    dropped_seconds: float
    load: float
    peak_load: float
    restarts: int
    disconnections: int
    microphone: list[str]
    """Its faults, if it showed any."""


Record = Board | Event | Scores | Status | Notice | Comparison | Summary
Output = Callable[[Record], None]
