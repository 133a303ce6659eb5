"""What a board says, and what it can be asked. See harken_link.c."""

import math
import re
import struct
from dataclasses import dataclass
from enum import IntEnum

from harken.audio import FULL_SCALE

VERSION = 1
SILENCE_DB = -99.0

_CONTROL_CHARACTERS = re.compile(r"[\x00-\x1f\x7f-\x9f]")


class Request(IntEnum):
    HELLO = 0x81
    THRESHOLD = 0x82
    GAIN = 0x83
    RECORD = 0x84
    PLAY = 0x85
    PLAY_AUDIO = 0x86
    PHRASE_DATA = 0x87
    PHRASE_USE = 0x88


@dataclass(frozen=True)
class Identity:
    version: int
    fingerprint: int
    label_count: int
    abilities: int
    gain_db: int
    model: str
    board: str

    @property
    def can_set_gain(self) -> bool:
        return bool(self.abilities & 1)

    @property
    def can_set_phrases(self) -> bool:
        return bool(self.abilities & 2)

    @property
    def hears_log_mel(self) -> bool:
        return bool(self.abilities & 4)


@dataclass(frozen=True)
class Label:
    index: int
    threshold: int
    text: str


@dataclass(frozen=True)
class Detection:
    index: int
    score: int
    clock: int
    """Samples since the board started, dropped ones included."""
    label: str


@dataclass(frozen=True)
class Scores:
    values: bytes


@dataclass(frozen=True)
class Status:
    """Four totals since the board started, then a sample of the audio since the last status."""

    clock: int
    dropped: int
    busy_microseconds: int
    events: int
    squares: int
    total: int
    count: int
    clipped: int
    lowest: int
    highest: int

    @property
    def level_db(self) -> float:
        """RMS relative to full scale, less any constant offset."""
        count = max(1, self.count)
        variance = self.squares / count - (self.total / count) ** 2
        return max(SILENCE_DB, 10 * math.log10(max(variance, 1e-9) / FULL_SCALE**2))


@dataclass(frozen=True)
class Audio:
    clock: int
    pcm: bytes


@dataclass(frozen=True)
class Reply:
    number: int
    accepted: bool
    clock: int


Message = Identity | Label | Detection | Scores | Status | Audio | Reply

_FIXED_FIELDS = {
    1: struct.Struct("<BIBBb"),
    2: struct.Struct("<BB"),
    3: struct.Struct("<BBQ"),
    4: struct.Struct(""),
    5: struct.Struct("<QQQIQiHHhh"),
    6: struct.Struct("<Q"),
    7: struct.Struct("<B?Q"),
}


def _text(data: bytes) -> str:
    """Safe to print, and to pass to a program."""
    return _CONTROL_CHARACTERS.sub("\ufffd", data.decode(errors="replace"))


def parse(data: bytes) -> Message | None:
    """None for a message that is too short, or of a kind that a later version added."""
    layout = _FIXED_FIELDS.get(data[0]) if data else None
    if layout is None or len(data) <= layout.size:
        return None
    fields, rest = layout.unpack_from(data, 1), data[1 + layout.size :]
    match data[0]:
        case 1:
            fields += tuple(map(_text, rest.partition(b"\0")[::2]))
        case 2 | 3:
            fields += (_text(rest),)
        case 4:
            fields += (rest,)
        case 6:
            fields += (rest[: len(rest) // 2 * 2],)
    kinds = (Identity, Label, Detection, Scores, Status, Audio, Reply)
    return kinds[data[0] - 1](*fields)
