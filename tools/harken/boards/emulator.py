"""The emulated board: its firmware in unicorn, and the peripherals of its emulated.c."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from enum import IntEnum

import numpy as np

from harken.audio import FULL_SCALE, Samples, to_pcm
from harken.boards.firmware import BLOCK_SAMPLES, RING_SLOTS, Firmware
from harken.errors import HarkenError
from harken.toolchain.image import Image
from harken.toolchain.machine import Machine

LINE_BUFFER = 4096
"""The bytes that may wait for the host before the board's writes are refused."""

_PERIPHERALS, _SYSTEM_CONTROL, _PAGE = 0x4000_0000, 0xE000_E000, 4096
_FIRST_MICROSECOND = 2**32 - 1000
"""So that every run crosses the timer's wrap."""


class _Register(IntEnum):
    MICROSECONDS, RING, BLOCKS, GAIN, PIN, ADDRESS, COUNT, SEND, RECEIVE = range(0, 36, 4)


@contextmanager
def _signals_deferred() -> Iterator[None]:
    """Or Ctrl-C would strike at the entry of one of unicorn's callbacks, where it is swallowed."""
    caught: list[int] = []
    is_main = threading.current_thread() is threading.main_thread()
    handlers = {
        number: signal.signal(number, lambda number, frame: caught.append(number))
        for number in (signal.SIGINT, signal.SIGTERM) * is_main
    }
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        if caught:
            signal.raise_signal(caught[0])


class EmulatedBoard:
    """Stands still, asleep, between calls. The host takes from `output`."""

    def __init__(self, firmware: Firmware) -> None:
        chip = firmware.board.chip
        if chip.name != "emulated":
            raise HarkenError(
                f"{firmware.elf.parent} is for {firmware.board.name}; build with --board emulated"
            )
        self.output = bytearray()
        self.pins: dict[int, bool] = {}
        self._input = bytearray()
        self._registers = dict.fromkeys(_Register, 0)
        self._blocks_written = self._blocks_reported = 0
        self._cycles_per_microsecond = chip.hertz // 1_000_000

        segments = [(firmware.manifest.address, firmware.image)]
        image = Image(firmware.elf, segments, symbols={}, functions=[], flash=0, static_ram=0)
        self._machine = Machine(image, chip.core, chip.ram)
        self._machine.engine.mem_map(_SYSTEM_CONTROL, _PAGE)
        self._machine.engine.mmio_map(_PERIPHERALS, _PAGE, self._read, None, self._write, None)
        reset_vector = int.from_bytes(firmware.image[4:8], "little")
        with _signals_deferred():
            self._machine.call(reset_vector, [], stack=chip.ram)

    @property
    def instructions(self) -> int:
        return self._machine.cost.instructions

    def hear(self, samples: Samples) -> None:
        """Delivers whole blocks, all before the core next runs: many are like a stalled core."""
        gain_db = np.uint32(self._registers[_Register.GAIN]).view(np.int32)
        if gain_db:
            samples = to_pcm(samples * (10 ** (gain_db / 20) / FULL_SCALE))
        for block in samples.reshape(-1, BLOCK_SAMPLES):
            offset = self._blocks_written % RING_SLOTS * block.nbytes
            self._machine.write(self._registers[_Register.RING] + offset, block.tobytes())
            self._blocks_written += 1
        self._run_until_asleep()

    def receive(self, data: bytes) -> None:
        self._input += data
        for _ in range(0, len(data), 512):  # the firmware takes at least that much at each waking
            self._run_until_asleep()
        self._input.clear()  # a quiet build takes none

    def _run_until_asleep(self) -> None:
        with _signals_deferred():
            self._machine.resume()

    def _write(self, engine: object, offset: int, size: int, value: int, user: None) -> None:
        self._registers[_Register(offset)] = value
        if offset == _Register.PIN:
            self.pins[value // 2] = bool(value % 2)

    def _read(self, engine: object, offset: int, size: int, user: None) -> int:
        address, count = self._registers[_Register.ADDRESS], self._registers[_Register.COUNT]
        match offset:
            case _Register.MICROSECONDS:
                awake = (self._machine.cost.cycles or 0) // self._cycles_per_microsecond
                return (_FIRST_MICROSECOND + awake) % 2**32
            case _Register.BLOCKS:
                count = self._blocks_written - self._blocks_reported
                self._blocks_reported = self._blocks_written
            case _Register.SEND:
                count = min(count, LINE_BUFFER - len(self.output))
                self.output += self._machine.read(address, count)
            case _Register.RECEIVE:
                count = min(count, len(self._input))
                if count:
                    self._machine.write(address, bytes(self._input[:count]))
                    del self._input[:count]
        return count
