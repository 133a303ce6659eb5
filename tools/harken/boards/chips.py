"""The chips that have drivers, and the bootloaders that their boards come with."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Chip:
    name: str
    """Also its folder in firmware/boards."""
    core: str
    hertz: int
    ram: range
    pins: dict[str, int]
    gain_db: range
    default_gain_db: int
    runs_from_ram: bool = False


@dataclass(frozen=True)
class Bootloader:
    chip: str
    application: range
    """The only flash that an image may take."""
    uf2_family: int | None = None
    softdevice: int | None = None
    """The major version of the S140 that ends where the application starts."""


_RAM = 0x2000_0000
_KB = 1024
_NRF_PINS = {f"P{pin // 32}.{pin % 32:02}": pin for pin in range(48)}
_RP2040_PINS = {f"GP{pin}": pin for pin in range(30)}
_EMULATED_PINS = {f"D{pin}": pin for pin in range(32)}

# The default gains bring speech at arm's length to the level of training data, given the usual
# sensitivity of a digital microphone: -26 dBFS at 94 dB SPL.
CHIPS = {
    chip.name: chip
    for chip in (
        Chip(
            "emulated",
            "cortex-m4",
            hertz=64_000_000,
            ram=range(_RAM, _RAM + 256 * _KB),
            pins=_EMULATED_PINS,
            gain_db=range(-48, 49),
            default_gain_db=0,
        ),
        Chip(
            "nrf52840",
            "cortex-m4",
            hertz=64_000_000,
            ram=range(_RAM, _RAM + 256 * _KB),
            pins=_NRF_PINS,
            gain_db=range(-20, 21),
            default_gain_db=20,
        ),
        Chip(
            "rp2040",
            "cortex-m0plus",
            hertz=125_000_000,
            ram=range(_RAM, _RAM + 264 * _KB),
            pins=_RP2040_PINS,
            gain_db=range(49),
            default_gain_db=24,
            runs_from_ram=True,
        ),
    )
}

BOOTLOADERS = {
    "emulated": Bootloader("emulated", range(0x1_0000, 0x11_0000)),
    "adafruit-s140-6": Bootloader("nrf52840", range(0x2_6000, 0xE_D000), 0xADA52840, softdevice=6),
    "adafruit-s140-7": Bootloader("nrf52840", range(0x2_7000, 0xE_D000), 0xADA52840, softdevice=7),
    "arduino": Bootloader("nrf52840", range(0x1_0000, 0x10_0000)),
    "none": Bootloader("nrf52840", range(0x10_0000)),
    "rp2040": Bootloader("rp2040", range(0x1000_0000, 0x1020_0000), 0xE48BFF56),
}
