"""Listens to a board for as long as asked, through unplugging, resets and garbage."""

import time
from collections.abc import Callable
from contextlib import suppress

import serial
from serial.tools.list_ports_common import ListPortInfo

from harken.errors import HarkenError
from harken.link import messages
from harken.link.connection import BoardRestarted, Connection, PortLost
from harken.link.controls import Controls
from harken.link.ports import BAUD, NoPortError, PortEnded, find_port, open_port
from harken.link.records import Output, Summary
from harken.link.tally import Tally

FIRST_PORT_SECONDS = 3.0
"""A board that has just been flashed takes a moment to appear."""
SILENCE_SECONDS = 5.0
_REOPEN_SECONDS = 0.2


class _TimeIsUp(Exception):
    pass


class Monitor:
    """`port` is a device or a pyserial URL; None looks for one, also after an unplugging."""

    def __init__(
        self,
        port: str | None,
        output: Output,
        *,
        baud: int = BAUD,
        controls: Controls | None = None,
        on_audio: Callable[[messages.Audio], None] | None = None,
    ) -> None:
        self._name, self._baud, self._output = port, baud, output
        self._controls = controls or Controls()
        self._on_audio = on_audio
        self._tally = Tally(output)
        self._seconds = float("inf")
        self._started = self._last_heard = time.monotonic()
        self._connection: Connection | None = None
        self._found: ListPortInfo | None = None

    def run(
        self, seconds: float | None = None, task: Callable[[Connection], None] | None = None
    ) -> Summary:
        """Ends after `seconds` of audio, with the port's data, on Ctrl-C, or when `task` is done.

        `task` starts over if the board restarts or is unplugged.
        """
        self._seconds = seconds or float("inf")
        port = self._open(patience=FIRST_PORT_SECONDS)
        with suppress(KeyboardInterrupt, PortEnded, _TimeIsUp):
            while not self._serve(port, task):
                port = self._open(patience=float("inf"))
        if self._last_heard == self._started:
            raise HarkenError(
                f"nothing came from Harken on {port.name}; check the port and the wiring, "
                "and that the firmware is not a quiet build"
            )
        summary = self._tally.summary()
        self._output(summary)
        return summary

    def _open(self, patience: float) -> serial.Serial:
        deadline = time.monotonic() + patience
        while True:
            try:
                if self._name:
                    return open_port(self._name, self._baud)
                self._found = find_port(like=self._found)
                return open_port(self._found.device, self._baud)
            except HarkenError as error:
                passing = isinstance(error, NoPortError) or self._connection
                if not passing or time.monotonic() > deadline:
                    raise
            if self._connection:
                self._check_time()
            time.sleep(_REOPEN_SECONDS)

    def _serve(self, port: serial.Serial, task: Callable[[Connection], None] | None) -> bool:
        """Returns whether the task was done before the port was lost."""
        connection = self._connection = Connection(port, self._handle)
        try:
            self._tally.notice("connected", f"opened {str(port.name).partition('?')[0]}")
            while True:
                with suppress(BoardRestarted):
                    # Nothing is written before the device has shown that it is one of ours.
                    self._listen(connection, port, until=lambda: connection.heard)
                    connection.restarted = False
                    self._controls.apply(connection)
                    if task:
                        task(connection)
                        return True
                    self._listen(connection, port, until=lambda: connection.restarted)
        except PortLost as error:
            self._tally.disconnected(f"lost {port.name}: {error}")
            return False
        finally:
            if self._controls.record and connection.heard:
                with suppress(PortLost):
                    connection.send(messages.Request.HELLO)  # ends the recording
            port.close()

    def _listen(
        self, connection: Connection, port: serial.Serial, until: Callable[[], bool]
    ) -> None:
        warned_about = None
        while not until():
            connection.poll()
            self._check_time()
            silence = time.monotonic() - connection.last_heard
            if silence > SILENCE_SECONDS and warned_about != connection.last_heard:
                warned_about = connection.last_heard
                self._tally.notice(
                    "silent",
                    f"nothing from Harken on {port.name}; check the wiring and the baud rate "
                    f"({self._baud}), and that the firmware is not a quiet build",
                )

    def _check_time(self) -> None:
        """The board's clock counts, and the host's only while the board is silent."""
        now = time.monotonic()
        silent = now - self._last_heard > 2 * SILENCE_SECONDS
        if self._tally.seconds >= self._seconds or (silent and now - self._started > self._seconds):
            raise _TimeIsUp

    def _handle(self, message: messages.Message) -> None:
        self._last_heard = time.monotonic()
        if self._tally.seconds >= self._seconds:
            raise _TimeIsUp
        assert self._connection
        self._tally.take(message, self._connection)
        if self._on_audio and isinstance(message, messages.Audio):
            self._on_audio(message)
