"""Bootloaders that are reached through a USB serial port, by their makers' own programs."""

import shutil
import sys
import time
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

import platformdirs

from harken.boards.board import Board
from harken.boards.firmware import BIN, Firmware
from harken.boards.flashing import drives
from harken.errors import HarkenError
from harken.link.ports import open_port, usb_ports
from harken.toolchain.compilers import run_tool

RESTART_SECONDS = 1.5
APPEAR_SECONDS = 10.0

# The bootloader refuses a package that does not list the ID of the SoftDevice that it has.
_SOFTDEVICE_IDS = {6: "0xA9,0xAE,0xB6", 7: "0xCA,0x100,0x123"}

Found = TypeVar("Found")


def _ports_of(board: Board) -> list[str]:
    wanted = [usb_id.lower() for usb_id in board.usb_ids]
    return [port.device for port in usb_ports() if f"{port.vid:04x}:{port.pid:04x}" in wanted]


def choose_port(board: Board, wanted: str | None) -> str | None:
    ports = _ports_of(board)
    if wanted:
        chosen = [port for port in ports if Path(port).resolve() == Path(wanted).resolve()]
        if not chosen:
            raise HarkenError(
                f"{wanted} is not the USB port of a {board.name}, so nothing was written"
            )
        return chosen[0]
    if len(ports) > 1:
        raise HarkenError(
            f"there are several such boards; give --port with one of {', '.join(ports)}"
        )
    return next(iter(ports), None)


def _restart_in_bootloader(board: Board, port: str, find: Callable[[], Found | None]) -> Found:
    """Opening a port at 1200 baud and closing it is the common way to ask for that."""
    open_port(port, 1200).close()
    time.sleep(RESTART_SECONDS)
    deadline = time.monotonic() + APPEAR_SECONDS
    while not (found := find()):
        if time.monotonic() > deadline:
            raise HarkenError(
                f"the bootloader of the {board.name} on {port} did not appear; start it by hand, "
                "mount its drive if it has one, and try again"
            )
        time.sleep(0.2)
    return found


def _bootloader_port(board: Board, port: str) -> str:
    """It may come back under another name."""
    others = set(_ports_of(board)) - {port}
    return _restart_in_bootloader(
        board, port, lambda: min(set(_ports_of(board)) - others, default=None)
    )


def _find_bossac() -> Path:
    """Only Arduino's own build knows the nRF52840, so it comes before any on the PATH."""
    homes = (Path.home() / ".arduino15", Path.home() / "Library/Arduino15")
    for home in (*homes, platformdirs.user_data_path() / "Arduino15"):
        for folder in sorted(home.glob("packages/arduino/tools/bossac/1.9*arduino*"), reverse=True):
            if program := shutil.which("bossac", path=folder):
                return Path(program)
    if program := shutil.which("bossac"):
        return Path(program)
    raise HarkenError(
        "this board needs Arduino's bossac; install 'Arduino Mbed OS Nano Boards' in the Arduino "
        "IDE, or run `arduino-cli core install arduino:mbed_nano`"
    )


def _upload_with_bossac(firmware: Firmware, port: str, folder: Path) -> str:
    bossac = _find_bossac()
    port = _bootloader_port(firmware.board, port)
    # No offset is given: the bootloader adds its own size to every address.
    run_tool([bossac, f"--port={port}", "-U", "-i", "-e", "-w", BIN, "-R"], folder)
    return port


def _upload_with_nrfutil(firmware: Firmware, port: str, folder: Path, softdevice: int) -> str:
    if not find_spec("nordicsemi"):
        raise HarkenError(
            "press the board's reset button twice, so that it appears as a drive, "
            "or install Harken's extra `flash` to upload through its serial port"
        )
    dfu = [sys.executable, "-m", "nordicsemi", "dfu"]
    requirements = ["--dev-type", "0x0052", "--sd-req", _SOFTDEVICE_IDS[softdevice]]
    run_tool([*dfu, "genpkg", *requirements, "--application", BIN, "dfu.zip"], folder)
    port = _bootloader_port(firmware.board, port)
    said = run_tool([*dfu, "serial", "-pkg", "dfu.zip", "-p", port, "--singlebank"], folder)
    if "Device programmed" not in said:  # it exits with 0 whatever happens
        raise HarkenError(
            f"the bootloader on {port} did not take the firmware, as happens when its SoftDevice "
            f"is not S140 version {softdevice}; press reset twice and flash again to find out"
        )
    return port


def upload(firmware: Firmware, port: str) -> str:
    board = firmware.board
    with TemporaryDirectory() as name:
        folder = Path(name)
        (folder / BIN).write_bytes(firmware.image)
        if board.bootloader_name == "arduino":
            return _upload_with_bossac(firmware, port, folder)
        if softdevice := board.bootloader.softdevice:
            return _upload_with_nrfutil(firmware, port, folder, softdevice)
    drive = _restart_in_bootloader(board, port, lambda: drives.choose(board, drives.mounted()))
    return drives.copy(firmware, drive)
