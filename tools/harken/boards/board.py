"""A board: a chip, a bootloader and what is wired where, read from a TOML file."""

import tomllib
from collections import Counter
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec.structs import replace

from harken.boards.chips import BOOTLOADERS, CHIPS, Bootloader, Chip
from harken.errors import HarkenError
from harken.text import read_text

DEFINITIONS = Path(__file__).parent / "definitions"

UsbId = Annotated[str, msgspec.Meta(pattern="^[0-9a-fA-F]{4}:[0-9a-fA-F]{4}$")]

_RP2040_UART0 = {"tx": ("GP0", "GP12", "GP16", "GP28"), "rx": ("GP1", "GP13", "GP17", "GP29")}


class _Table(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Pins go by the chip's names for them. An empty name is no pin."""


class Microphone(_Table, frozen=True):
    clock: str
    data: str
    select: str = ""
    power: str = ""
    channel: Literal["left", "right"] = "left"
    gain_db: int | None = None


class Uart(_Table, frozen=True):
    tx: str
    rx: str


class Board(_Table, frozen=True, kw_only=True):
    name: str
    chip_name: str = msgspec.field(name="chip")
    bootloader_name: str = msgspec.field(name="bootloader")
    microphone: Microphone
    uart: Uart
    led: str = ""
    led_active_low: bool = False
    label_pins: list[str] = []
    uf2_ids: list[str] = []
    """What its bootloader's drive may give as Board-ID."""
    usb_ids: list[UsbId] = []
    """Of the serial ports through which its bootloader can be reached."""

    def __post_init__(self) -> None:
        if self.chip_name not in CHIPS:
            raise ValueError(f"chip must be one of {', '.join(CHIPS)}")
        bootloaders = [name for name, each in BOOTLOADERS.items() if each.chip == self.chip_name]
        if self.bootloader_name not in bootloaders:
            raise ValueError(f"bootloader must be one of {', '.join(bootloaders)}")
        if self.gain_db not in (gains := self.chip.gain_db):
            raise ValueError(f"the gain must be from {gains[0]} to {gains[-1]} dB")
        self._check_pins()
        if self.chip_name == "rp2040":
            self._check_rp2040_pins()

    @property
    def chip(self) -> Chip:
        return CHIPS[self.chip_name]

    @property
    def bootloader(self) -> Bootloader:
        return BOOTLOADERS[self.bootloader_name]

    @property
    def gain_db(self) -> int:
        gain = self.microphone.gain_db
        return self.chip.default_gain_db if gain is None else gain

    def _check_pins(self) -> None:
        microphone, pins = self.microphone, self.chip.pins
        needed = [microphone.clock, microphone.data, self.uart.tx, self.uart.rx]
        optional = [microphone.select, microphone.power, self.led, *self.label_pins]
        for pin, uses in Counter([*needed, *filter(None, optional)]).items():
            if pin not in pins:
                first, *_, last = pins
                raise ValueError(f"{pin!r} is not a pin of the {self.chip_name}: {first} to {last}")
            if uses > 1:
                raise ValueError(
                    f"{pin} is used for two things; the microphone, uart, led and label_pins, "
                    "which may come from the base, need pins of their own"
                )

    def _check_rp2040_pins(self) -> None:
        pins = self.chip.pins
        if pins.get(self.microphone.select) != pins[self.microphone.clock] + 1:
            raise ValueError("the microphone's select must be the pin after its clock")
        for role, choices in _RP2040_UART0.items():
            if getattr(self.uart, role) not in choices:
                raise ValueError(f"the UART's {role} must be one of {', '.join(choices)}")


def shipped_boards() -> list[str]:
    return sorted(path.stem for path in DEFINITIONS.glob("*.toml"))


def _shipped(name: str) -> Path:
    if name.lower() not in shipped_boards():
        raise HarkenError(
            f"there is no board {name!r}; name a .toml file or one of {', '.join(shipped_boards())}"
        )
    return DEFINITIONS / f"{name.lower()}.toml"


def _read(path: Path) -> dict[str, Any]:
    """The file's settings, laid over those of the shipped board that it names as its `base`."""
    own = tomllib.loads(read_text(path))
    base = _read(_shipped(str(own.pop("base")))) if "base" in own else {}
    for key, value in own.items():
        are_tables = isinstance(value, dict) and isinstance(base.get(key), dict)
        base[key] = base[key] | value if are_tables else value
    return base | {"name": own.get("name", path.stem)}


def load_board(name: str, *, gain_db: int | None = None) -> Board:
    """A shipped board, or a TOML file. `gain_db` replaces its microphone's."""
    path = Path(name) if name.lower().endswith(".toml") else _shipped(name)
    try:
        board = msgspec.convert(_read(path), Board)
    except OSError as error:
        raise HarkenError(f"cannot read {path}: {error.strerror}") from error
    except (ValueError, msgspec.ValidationError) as error:
        raise HarkenError(f"{path} does not describe a board: {error}") from error
    if gain_db is None:
        return board
    try:
        return replace(board, microphone=replace(board.microphone, gain_db=gain_db))
    except ValueError as error:
        raise HarkenError(f"on {board.name}, {error}") from error
