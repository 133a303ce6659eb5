"""Changing a running board's settings. They last until it restarts."""

import struct
from collections.abc import Callable
from dataclasses import dataclass, field

from harken.detection.settings import NEVER, threshold_byte
from harken.errors import HarkenError
from harken.link.connection import Connection
from harken.link.messages import Identity, Request
from harken.link.wire import MAX_MESSAGE

_PHRASE_CHUNK = MAX_MESSAGE - 4


@dataclass(frozen=True)
class Controls:
    thresholds: dict[str, float] = field(default_factory=dict)
    """By label; "" stands for every keyword that is not named."""
    gain_db: int | None = None
    phrase_set: Callable[[Identity], bytes] | None = None
    record: bool = False

    def apply(self, connection: Connection) -> None:
        if self == Controls():
            connection.send(Request.HELLO)  # listening alone needs no wire to the board
            return
        connection.request(Request.HELLO)
        connection.await_labels()
        if self.phrase_set:
            _set_phrases(connection, self.phrase_set)
        _set_thresholds(connection, self.thresholds)
        if self.gain_db is not None:
            _set_gain(connection, self.gain_db)
        if self.record:
            connection.request(Request.RECORD, b"\1")


def _set_phrases(connection: Connection, phrase_set: Callable[[Identity], bytes]) -> None:
    if not (connection.identity and connection.identity.can_set_phrases):
        raise HarkenError(
            "this board's model has no phrases to change; flash one made by `harken phrase`, "
            "and built without --then"
        )
    data = phrase_set(connection.identity)
    for offset in range(0, len(data), _PHRASE_CHUNK):
        chunk = struct.pack("<H", offset) + data[offset : offset + _PHRASE_CHUNK]
        if not connection.request(Request.PHRASE_DATA, chunk).accepted:
            raise HarkenError("the board has no room for these phrases; give fewer or shorter ones")
    connection.forget_labels()
    if not connection.request(Request.PHRASE_USE).accepted:
        raise HarkenError("the board refused these phrases; build and flash its firmware again")


def _set_thresholds(connection: Connection, thresholds: dict[str, float]) -> None:
    labels = connection.await_labels()
    names = [label.text for label in labels]
    if strays := thresholds.keys() - {"", *names}:
        raise HarkenError(f"the board has no label {min(strays)!r}; it has {', '.join(names)}")
    for label in labels:
        common = thresholds.get("") if label.threshold != NEVER else None
        if (threshold := thresholds.get(label.text, common)) is not None:
            connection.request(Request.THRESHOLD, bytes([label.index, threshold_byte(threshold)]))


def _set_gain(connection: Connection, decibels: int) -> None:
    if not (connection.identity and connection.identity.can_set_gain):
        raise HarkenError("this board's firmware does not let its gain be set")
    if not connection.request(Request.GAIN, struct.pack("b", decibels)).accepted:
        raise HarkenError(f"a gain of {decibels} dB is outside this board's range")
