"""One opening of a board's port: messages in, requests out."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import serial

from harken.errors import HarkenError
from harken.link import wire
from harken.link.messages import (
    VERSION,
    Identity,
    Label,
    Message,
    Reply,
    Request,
    Status,
    parse,
)

_RETRY_SECONDS = 0.3
_SILENCE_LIMIT_SECONDS = 20
_STATUSES_WITHOUT_REPLY = 15


class PortLost(Exception):
    pass


class BoardRestarted(Exception):
    """Whatever the board was told, it has forgotten."""


class Connection:
    """`handle` gets every message, also those that arrive while a request waits for its reply."""

    def __init__(self, port: serial.Serial, handle: Callable[[Message], None]) -> None:
        self.identity: Identity | None = None
        self.last_heard = time.monotonic()
        self.heard = self.restarted = False
        self._port, self._handlers = port, [handle]
        self._deframer = wire.Deframer()
        self._labels: dict[int, Label] = {}
        self._clock = 0
        self._statuses = 0
        self._request_number = 0
        self._reply: Reply | None = None

    @property
    def labels(self) -> list[Label] | None:
        """None until the board has named itself and all its labels."""
        if not self.identity:
            return None
        labels = [self._labels.get(index) for index in range(self.identity.label_count)]
        return None if None in labels else list(filter(None, labels))

    def poll(self) -> None:
        """Handles what has arrived, after waiting briefly for it."""
        try:
            data = self._port.read(self._port.in_waiting or 1)
        except OSError as error:
            raise PortLost(error) from error
        for message in filter(None, map(parse, self._deframer.feed(data))):
            self.heard, self.last_heard = True, time.monotonic()
            self._note(message)
            for handle in self._handlers:
                handle(message)

    @contextmanager
    def also_to(self, handle: Callable[[Message], None]) -> Iterator[None]:
        self._handlers.append(handle)
        try:
            yield
        finally:
            self._handlers.pop()

    def _note(self, message: Message) -> None:
        match message:
            case Identity(version=version) if version != VERSION:
                raise HarkenError(
                    f"the board speaks protocol {version} and this Harken speaks {VERSION}; "
                    "build and flash its firmware again"
                )
            case Identity():
                self.identity, self._labels = message, {}
            case Label():
                self._labels[message.index] = message
            case Reply():
                self._reply = message
            case Status():
                self.restarted |= message.clock < self._clock
                self._clock = message.clock
                self._statuses += 1

    def send(self, request: Request, arguments: bytes = b"") -> bytes:
        """Sends a request without waiting for its reply, and returns the frame."""
        self._request_number = (self._request_number + 1) % 256
        self._reply = None
        frame = wire.frame(bytes([request, self._request_number]) + arguments)
        self._write(frame)
        return frame

    def request(self, request: Request, arguments: bytes = b"") -> Reply:
        """Repeats a request until the board replies. The board obeys it once."""
        frame = self.send(request, arguments)
        sent, statuses = time.monotonic(), self._statuses
        while not (self._reply and self._reply.number == self._request_number):
            if self._statuses - statuses > _STATUSES_WITHOUT_REPLY:
                raise HarkenError(
                    "the board speaks but does not hear; check the wire to its RX pin"
                )
            if time.monotonic() - sent > _RETRY_SECONDS:
                self._write(frame)
                sent = time.monotonic()
            self._await_progress()
        return self._reply

    def forget_labels(self) -> None:
        """For use before a request after which the board names them anew."""
        self.identity = None

    def await_labels(self) -> list[Label]:
        while (labels := self.labels) is None:
            self._await_progress()
        return labels

    def _write(self, frame: bytes) -> None:
        try:
            self._port.write(frame)
        except OSError as error:
            raise PortLost(error) from error

    def _await_progress(self) -> None:
        self.poll()
        if self.restarted:
            raise BoardRestarted
        if time.monotonic() - self.last_heard > _SILENCE_LIMIT_SECONDS:
            raise PortLost("the board has fallen silent")
