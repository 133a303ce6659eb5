"""Finding and opening a board's serial port."""

import sys

import serial
from serial.tools import list_ports
from serial.tools.list_ports_common import ListPortInfo

from harken.errors import HarkenError

if sys.platform == "win32":
    _PORT_ERRORS = (OSError,)
else:
    import termios

    _PORT_ERRORS = (OSError, termios.error)  # the second from a device unplugged while it opens

BAUD = 460_800
READ_TIMEOUT = 0.05

# Adafruit, Arduino, Seeed and Raspberry Pi. Any other port is likely to be a UART adapter.
_BOARD_VENDORS = (0x239A, 0x2341, 0x2886, 0x2E8A)


class NoPortError(HarkenError):
    """There is no such port now, though there may be one in a moment."""


class PortEnded(Exception):
    """The port will never deliver more: an emulator has come to the end of its audio."""


def usb_ports() -> list[ListPortInfo]:
    return sorted(port for port in list_ports.comports() if port.vid is not None)


def _device(port: ListPortInfo) -> tuple[object, ...]:
    return port.vid, port.pid, port.serial_number


def find_port(like: ListPortInfo | None = None) -> ListPortInfo:
    """Chooses by description alone: opening a stranger's port can reset the device behind it.

    `like` narrows the choice to the device that was there before, under whatever name.
    """
    ports = [port for port in usb_ports() if not like or _device(port) == _device(like)]
    ours = [port for port in ports if "Harken" in (port.product, port.manufacturer)]
    candidates = ours or [port for port in ports if port.vid in _BOARD_VENDORS] or ports
    if not candidates:
        raise NoPortError("no USB serial port was found; plug the board in, or give --port")
    if len(candidates) > 1:
        choices = ", ".join(f"{port.device} ({port.description})" for port in candidates)
        raise HarkenError(f"there are several serial ports; give --port with one of {choices}")
    return candidates[0]


def open_port(name: str, baud: int = BAUD) -> serial.Serial:
    """`name` is a device, or any URL that pyserial knows."""
    try:
        return serial.serial_for_url(
            name, baud, timeout=READ_TIMEOUT, write_timeout=2, exclusive=True
        )
    except ValueError as error:
        raise HarkenError(f"cannot open {name}: {error}") from error
    except _PORT_ERRORS as error:
        denied = isinstance(error.__context__, PermissionError)
        cure = "; on Linux, join the group that owns it, usually dialout" if denied else ""
        reason = getattr(error.__context__, "strerror", None) or error
        if isinstance(error.__context__, BlockingIOError):
            reason = "another program has it open"
        raise NoPortError(f"cannot open {name}: {reason}{cure}") from error
