"""Putting firmware on a board, once it is known to be the right board."""

from pathlib import Path

from harken.boards.firmware import Firmware
from harken.boards.flashing import drives, serial_loaders
from harken.boards.flashing.probe import flash_with_probe
from harken.errors import HarkenError


def flash(
    firmware: Firmware, *, drive: Path | None = None, port: str | None = None, probe: bool = False
) -> str:
    """Uses the board's drive if it shows one, or else its serial port. Returns which."""
    board = firmware.board
    if board.chip_name == "emulated":
        raise HarkenError("this firmware is for the emulated board; run it with `harken emulate`")
    if probe:
        return flash_with_probe(firmware)
    if drive:
        return drives.copy(firmware, drives.Drive.at(drive))
    strangers = [] if port else drives.mounted()
    if chosen := drives.choose(board, strangers):
        return drives.copy(firmware, chosen)
    if device := serial_loaders.choose_port(board, port):
        return serial_loaders.upload(firmware, device)

    others = "".join(f"; {other.path} is a {other.board_id}" for other in strangers)
    cures = {
        "none": "it has no bootloader, so attach a debug probe and give --probe",
        "rp2040": "hold BOOTSEL while you plug it in",
    }
    cure = cures.get(board.bootloader_name, "plug it in and press its reset button twice")
    raise HarkenError(f"found no {board.name}: {cure}{others}")
