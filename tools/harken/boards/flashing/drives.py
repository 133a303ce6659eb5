"""Bootloaders that appear as a drive and take a UF2 file."""

import errno
import os
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from harken.boards.board import Board
from harken.boards.firmware import UF2, Firmware
from harken.errors import HarkenError

INFO = "INFO_UF2.TXT"
_FAT = ("vfat", "msdos", "fat", "fat16", "fat32", "lifs", "9p")


@dataclass(frozen=True)
class Drive:
    path: Path
    board_id: str
    softdevice: str

    @classmethod
    def at(cls, path: Path) -> "Drive":
        try:
            text = (path / INFO).read_text("ascii", errors="replace")
        except OSError as error:
            raise HarkenError(f"{path} is not a bootloader's drive: it has no {INFO}") from error
        fields = dict(re.findall(r"^([\w-]+): *(.*?) *$", text, re.MULTILINE))
        return cls(path, fields.get("Board-ID", "nameless board"), fields.get("SoftDevice", ""))


def mounted() -> list[Drive]:
    """Looks only at FAT file systems: touching a network mount can hang."""
    found = []
    for partition in psutil.disk_partitions(all=True):
        if partition.fstype.lower() in _FAT:
            with suppress(HarkenError):
                found.append(Drive.at(Path(partition.mountpoint)))
    return found


def choose(board: Board, drives: list[Drive]) -> Drive | None:
    matches = [drive for drive in drives if drive.board_id in board.uf2_ids]
    if len(matches) > 1:
        paths = ", ".join(str(drive.path) for drive in matches)
        raise HarkenError(f"several boards are waiting; give --drive with one of {paths}")
    return next(iter(matches), None)


def _check_softdevice(board: Board, drive: Drive) -> None:
    """The bootloader itself would let an image overwrite the end of a larger SoftDevice."""
    installed = re.match(r"S140 (?:version )?(\d+)\.", drive.softdevice)
    if installed and int(installed[1]) == board.bootloader.softdevice:
        return
    cure = (
        f'build for a board file with base = "{board.name}" and '
        f'bootloader = "adafruit-s140-{installed[1]}"'
        if installed and installed[1] in ("6", "7")
        else "update its bootloader, with the SoftDevice, from the board's maker"
    )
    raise HarkenError(
        f"this firmware starts after SoftDevice S140 version {board.bootloader.softdevice}, but "
        f"{drive.path} reports {drive.softdevice or 'none'!r}, so nothing was written; {cure}"
    )


def copy(firmware: Firmware, drive: Drive) -> str:
    board, uf2 = firmware.board, firmware.uf2
    if not uf2 or drive.board_id not in board.uf2_ids:
        raise HarkenError(
            f"{drive.path} is a {drive.board_id}, but this firmware is for {board.name}, "
            "so nothing was written; connect that one, or see the boards in `harken build --help`"
        )
    if board.bootloader.softdevice:
        _check_softdevice(board, drive)
    sent = False
    try:
        with (drive.path / UF2).open("wb") as file:
            file.write(uf2)
            file.flush()
            sent = True
            os.fsync(file.fileno())
    except OSError as error:
        # The board restarts on the last block, and may take the drive away before it has replied.
        gone = error.errno in (errno.EIO, errno.ENODEV, errno.ENXIO, errno.ENOENT, errno.EINVAL)
        if not (sent and gone):
            raise HarkenError(f"cannot write to {drive.path}: {error.strerror}") from error
    return str(drive.path)
