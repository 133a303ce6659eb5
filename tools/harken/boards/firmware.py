"""A built image, and the folder in which `build` leaves it for `flash` and `emulate`."""

import hashlib
import shutil
from dataclasses import dataclass
from pathlib import Path

import msgspec

from harken.boards.board import Board
from harken.boards.uf2 import to_uf2
from harken.documents import json_bytes, read_bytes, read_json
from harken.errors import HarkenError
from harken.paths import staged_folder

MANIFEST, ELF, BIN, UF2 = (f"firmware.{kind}" for kind in ("json", "elf", "bin", "uf2"))

BLOCK_SAMPLES = 128
RING_SLOTS = 32
"""Blocks in the ring of firmware/app/capture.h. It divides 2^32, so the counters may wrap."""
MAX_BACKLOG = RING_SLOTS - 4
"""The rest of the ring is for the block being filled, and to give the reader time with its own."""


class Manifest(msgspec.Struct, frozen=True, kw_only=True):
    board: Board
    model: str
    quiet: bool
    pins: dict[str, str]
    """The pin that each keyword raises."""
    flash: int
    ram: int
    load: float
    """The share of the core's time that the model needs at most, by estimated cycles."""
    address: int
    sha256: str


def checksum(image: bytes) -> str:
    return hashlib.sha256(image).hexdigest()


@dataclass(frozen=True)
class Firmware:
    manifest: Manifest
    image: bytes
    elf: Path

    def __post_init__(self) -> None:
        start, allowed = self.manifest.address, self.board.bootloader.application
        if start != allowed.start or len(self.image) > len(allowed):
            raise HarkenError(
                f"{self.elf.parent} holds an image for {start:#x} to {start + len(self.image):#x}, "
                f"but its bootloader allows {allowed.start:#x} to {allowed.stop:#x}; build it again"
            )

    @property
    def board(self) -> Board:
        return self.manifest.board

    @property
    def uf2(self) -> bytes | None:
        family = self.board.bootloader.uf2_family
        return to_uf2(self.image, self.manifest.address, family) if family else None

    def save(self, folder: Path) -> list[Path]:
        """Returns the images that it wrote."""
        uf2 = self.uf2
        with staged_folder(folder, marker=MANIFEST) as stage:
            shutil.copyfile(self.elf, stage / ELF)
            (stage / BIN).write_bytes(self.image)
            (stage / MANIFEST).write_bytes(json_bytes(self.manifest))
            if uf2:
                (stage / UF2).write_bytes(uf2)
            else:
                (folder / UF2).unlink(missing_ok=True)  # of an earlier build, for another board
        return [folder / name for name in (ELF, BIN, UF2) if uf2 or name != UF2]

    @classmethod
    def load(cls, path: Path) -> "Firmware":
        """`path` is the folder, or one of the build's files in it."""
        if path.is_file() and path.name not in (MANIFEST, ELF, BIN, UF2):
            raise HarkenError(
                f"{path} cannot be checked against its board; name the folder that "
                "`harken build` wrote"
            )
        folder = path.parent if path.is_file() else path
        if not (folder / MANIFEST).is_file():
            raise HarkenError(f"{path} is not firmware; name a folder that `harken build` wrote")
        manifest = read_json(folder / MANIFEST, Manifest, "the description of a build")
        image = read_bytes(folder / BIN)
        if checksum(image) != manifest.sha256:
            raise HarkenError(f"{folder / BIN} is damaged, or from another build; build it again")
        return cls(manifest, image, folder / ELF)
