"""The emulated board as a serial port that pyserial opens on any system.

    emulated://FOLDER                      hears the demo's audio, over and over
    emulated://FOLDER?audio=A&audio=B      hears these files or folders once, and ends
    emulated://FOLDER?audio=A&fast         the same, as fast as it can

pyserial finds this module by its name, once `register` has been called.
"""

from collections.abc import Iterable
from pathlib import Path
from urllib.parse import quote, unquote

import serial

from harken.audio import find_audio
from harken.boards import room
from harken.boards.emulator import EmulatedBoard
from harken.boards.firmware import Firmware
from harken.link.ports import PortEnded

SCHEME = "emulated://"


def register() -> None:
    if __package__ not in serial.protocol_handler_packages:
        serial.protocol_handler_packages.append(__package__)


def url(folder: Path, audio: Iterable[Path], *, fast: bool) -> str:
    options = [f"audio={quote(str(path))}" for path in audio] + ["fast"] * fast
    return f"{SCHEME}{quote(str(folder))}?{'&'.join(options)}"


class Serial(serial.SerialBase):
    """The board runs only within `read` and `write`, so no thread is needed."""

    def open(self) -> None:
        folder, _, query = str(self.port)[len(SCHEME) :].partition("?")
        options = [option.partition("=") for option in query.split("&") if option]
        if strays := {name for name, _, _ in options} - {"audio", "fast"}:
            raise ValueError(f"its options are audio and fast, not {min(strays)}")
        files = find_audio(unquote(value) for name, _, value in options if name == "audio")
        self._board = EmulatedBoard(Firmware.load(Path(unquote(folder))))
        fast = any(name == "fast" for name, _, _ in options)
        self._sound = room.play(files or [room.DEMO_AUDIO], repeat=not files, real_time=not fast)
        self.is_open = True

    def close(self) -> None:
        self.is_open = False

    @property
    def in_waiting(self) -> int:
        return len(self._board.output)

    def read(self, size: int = 1) -> bytes:
        """Returns early, as after a timeout, when a moment of audio has made the board say less."""
        output = self._board.output
        if len(output) < size:
            samples = next(self._sound, None)
            if samples is not None:
                self._board.hear(samples)
            elif not output:
                raise PortEnded
        data = bytes(output[:size])
        del output[:size]
        return data

    def write(self, data: bytes) -> int:  # type: ignore[override]
        self._board.receive(data)
        return len(data)

    def _reconfigure_port(self) -> None:
        """No setting makes a difference."""
