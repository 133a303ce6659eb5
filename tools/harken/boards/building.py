"""From a model and a board to an image that is known to fit and to keep up."""

import re
from pathlib import Path

from harken.audio import SAMPLE_RATE
from harken.boards.board import Board
from harken.boards.firmware import (
    BLOCK_SAMPLES,
    MAX_BACKLOG,
    RING_SLOTS,
    Firmware,
    Manifest,
    checksum,
)
from harken.boards.timing import Demand, demand
from harken.csource import Sources, render
from harken.detection.settings import NEVER
from harken.errors import HarkenError
from harken.pipeline import Model
from harken.toolchain import BuildError, cmake_build
from harken.toolchain.image import Image

MAX_LOAD = 0.75
"""The rest is for the drivers, and for the flash's wait states, which the estimate leaves out."""
_MAX_STALL_SECONDS = MAX_LOAD * MAX_BACKLOG * BLOCK_SAMPLES / SAMPLE_RATE
_APPLICATION_STACK = 1024
"""What the link and an interrupt handler add to the model's stack, with room to spare."""
_PHRASE_BYTES = 2048
_OVERFLOW = re.compile(r"region .(FLASH|RAM).:? overflowed by (\d+) bytes")


def _label_pins(model: Model, board: Board) -> list[str]:
    """By label. Keywords get the board's pins in order, and so do phrases that come later."""
    if model.takes_phrases:
        return board.label_pins
    pins = iter(board.label_pins)
    return [next(pins, "") if limit != NEVER else "" for limit in model.threshold_bytes()]


def _board_sources(model: Model, board: Board, quiet: bool) -> Sources:
    values = {
        "board": board,
        "chip": board.chip,
        "flash": board.bootloader.application,
        "quiet": quiet,
        "block_samples": BLOCK_SAMPLES,
        "ring_slots": RING_SLOTS,
        "max_backlog": MAX_BACKLOG,
        "phrase_bytes": _PHRASE_BYTES * model.takes_phrases,
        "label_pins": _label_pins(model, board),
        "pin": lambda name: board.chip.pins[name] if name else "BOARD_NO_PIN",
    }
    return {
        name: render(__package__, f"{name}.j2", **values)
        for name in ("board_config.h", "memory.ld")
    }


def _too_large(model: Model, board: Board, memory: str, excess: int) -> HarkenError:
    return HarkenError(
        f"{model.origin} does not fit on {board.name}: it needs {excess:,} bytes more {memory} "
        "than there are; use a smaller model"
    )


def _link(model: Model, board: Board, quiet: bool, compiler: str) -> Path:
    sources = model.sources("model") | _board_sources(model, board, quiet)
    try:
        return cmake_build(board.chip.name, sources, target=board.chip.core, compiler=compiler)
    except BuildError as error:
        overflows = [(int(size), memory) for memory, size in _OVERFLOW.findall(str(error))]
        if not overflows:
            raise
        excess, memory = max(overflows)
        raise _too_large(model, board, memory.replace("FLASH", "flash"), excess) from error


def _check_real_time(model: Model, board: Board, needs: Demand) -> None:
    if needs.load > MAX_LOAD:
        problem = f"it needs {needs.load:.0%} of the core, and the limit is {MAX_LOAD:.0%}"
    elif needs.longest_seconds > _MAX_STALL_SECONDS:
        problem = (
            f"one step takes {needs.longest_seconds * 1000:.0f} ms, "
            f"and audio can wait {_MAX_STALL_SECONDS * 1000:.0f} ms"
        )
    else:
        return
    raise HarkenError(
        f"{model.origin} cannot run in real time on {board.name}: {problem}; use a smaller model "
        f"(`harken bench --on {board.chip.core}` shows where the time goes)"
    )


def _flat_image(elf: Image, start: int) -> bytes:
    image = bytearray()
    for address, data in elf.segments:
        image += b"\xff" * (address - start - len(image)) + data
    return bytes(image)


def build_firmware(
    model: Model, board: Board, *, quiet: bool = False, compiler: str = "zig"
) -> Firmware:
    """`quiet` leaves out the serial line and the LED."""
    if not model.keywords:
        raise HarkenError(
            f"{model.origin} has no keywords, so its firmware would never fire; "
            "make a model with `harken phrase` or `harken train`"
        )
    if quiet and not board.label_pins:
        raise HarkenError(
            f"a quiet build signals only through pins, and {board.name} has none; "
            "add label_pins to its file"
        )
    elf = Image.read(_link(model, board, quiet, compiler))
    needs = demand(model, board.chip, compiler, elf.path)
    ram = elf.symbols["bss_end"] - board.chip.ram.start + needs.stack + _APPLICATION_STACK
    if ram > len(board.chip.ram):
        raise _too_large(model, board, "RAM", ram - len(board.chip.ram))
    _check_real_time(model, board, needs)
    address = elf.segments[0][0]
    image = _flat_image(elf, address)
    pins: dict[str, str] = {}
    for label, pin in zip(model.labels, _label_pins(model, board), strict=False):
        if pin:
            pins[f"then {label}" if label in pins else label] = pin
    manifest = Manifest(
        board=board,
        model=model.name,
        quiet=quiet,
        pins=pins,
        flash=len(image),
        ram=ram,
        load=round(needs.load, 4),
        address=address,
        sha256=checksum(image),
    )
    return Firmware(manifest, image, elf.path)
