"""Flashing over SWD with pyOCD. No bootloader stands guard here, so the chip is examined first."""

import os
from collections.abc import Callable
from importlib.util import find_spec

from harken.boards.firmware import Firmware
from harken.errors import HarkenError

_ERASED = 0xFFFF_FFFF
_NRF_PART, _RP2040_CHIP_ID = 0x1000_0100, 0x4000_0000
_SOFTDEVICE_MAGIC_AT, _SOFTDEVICE_END_AT, _SOFTDEVICE_MAGIC = 0x3004, 0x3008, 0x51B1E5DB
_BOOTLOADER_POINTERS = (0xFF8, 0x1000_1014)
"""In the master boot record and in the UICR."""


def _nrf52840_problem(firmware: Firmware, read: Callable[[int], int]) -> str | None:
    start = firmware.manifest.address
    if read(_NRF_PART) != 0x52840:
        return "the chip is not an nRF52840"
    if read(_SOFTDEVICE_MAGIC_AT) == _SOFTDEVICE_MAGIC:
        if (end := read(_SOFTDEVICE_END_AT)) != start:
            return f"its SoftDevice ends at {end:#x}, and this firmware starts at {start:#x}"
        if any(read(pointer) < start + len(firmware.image) for pointer in _BOOTLOADER_POINTERS):
            return "the firmware would reach into its bootloader"
    elif firmware.board.bootloader.softdevice:
        return "it has no SoftDevice, and this firmware is built to follow one"
    elif start and read(0) == _ERASED:
        return "it has no bootloader, and this firmware is built to follow one"
    elif not start and read(0) != _ERASED and not _is_ours(read, firmware):
        return "its flash begins with another program, perhaps a bootloader; erase that yourself"
    return None


def _is_ours(read: Callable[[int], int], firmware: Firmware) -> bool:
    """Harken's images for one chip all begin with the same stack and much the same vectors."""
    unused_vectors = range(0x10, 0x40, 4)
    return read(0) == firmware.board.chip.ram.stop and not any(map(read, unused_vectors))


def check_chip(firmware: Firmware, read: Callable[[int], int]) -> None:
    """`read` gives the word at an address."""
    if firmware.board.chip_name == "nrf52840":
        problem = _nrf52840_problem(firmware, read)
    else:
        problem = None if read(_RP2040_CHIP_ID) & 0xFFFFFFF == 0x2927 else "it is not an RP2040"
    if problem:
        raise HarkenError(f"the probe's target is not a {firmware.board.name}: {problem}")


def flash_with_probe(firmware: Firmware) -> str:
    if not find_spec("pyocd"):
        raise HarkenError("flashing through a probe needs pyOCD; install Harken's extra `flash`")
    from pyocd.core.exceptions import Error
    from pyocd.core.helpers import ConnectHelper
    from pyocd.core.session import Session
    from pyocd.flash.loader import FlashLoader

    probes = ConnectHelper.get_all_connected_probes(blocking=False)
    if len(probes) != 1:
        raise HarkenError(f"found {len(probes)} debug probes; attach exactly one")
    # By default pyOCD erases a locked chip, and runs any script that lies in the current folder.
    options = {"auto_unlock": False, "no_config": True, "user_script": os.devnull}
    try:
        with Session(probes[0], target_override=firmware.board.chip_name, **options) as session:
            check_chip(firmware, session.target.read32)
            loader = FlashLoader(session, chip_erase="sector", progress=lambda share: None)
            loader.add_data(firmware.manifest.address, firmware.image).commit()
            session.target.reset()
    except Error as error:
        raise HarkenError(f"the debug probe failed: {error}") from error
    return probes[0].description
