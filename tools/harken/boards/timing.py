"""How much of a chip's time and stack a model needs, from running it on an emulated core."""

from dataclasses import replace
from pathlib import Path

import msgspec
import numpy as np

from harken.audio import SAMPLE_RATE
from harken.boards.chips import Chip
from harken.boards.firmware import BLOCK_SAMPLES
from harken.paths import cached_folder
from harken.pipeline import Model

_QUIET_BLOCKS, _LOUD_BLOCKS = 125, 250


class Demand(msgspec.Struct, frozen=True):
    load: float
    longest_seconds: float
    """The most time that one block of audio takes."""
    stack: int


def _measure_one(model: Model, chip: Chip, compiler: str) -> Demand:
    """Bursts of noise after silence, which make a gate catch up on its pre-roll and stay open."""
    shape = (_QUIET_BLOCKS + _LOUD_BLOCKS, BLOCK_SAMPLES)
    blocks = np.random.default_rng(0).integers(-8000, 8000, shape, np.int16)
    blocks[:_QUIET_BLOCKS] = 0
    blocks[np.arange(len(blocks)) % 25 >= 15] = 0
    cycles = [0]
    with model.listen(on=chip.core, compiler=compiler) as listener:
        for block in blocks:
            listener.feed(block)
            cycles.append(listener.session.cycles or 0)
    seconds = np.diff(cycles) / chip.hertz
    load = seconds[_QUIET_BLOCKS:].mean() * SAMPLE_RATE / BLOCK_SAMPLES
    return Demand(float(load), float(seconds.max()), listener.session.stack)


def measure(model: Model, chip: Chip, compiler: str) -> Demand:
    """An upper bound, with the gate open and both models listening."""
    parts = [replace(part, then=None) for part in model.parts]
    demands = [_measure_one(part, chip, compiler) for part in parts]
    return Demand(
        sum(demand.load for demand in demands),
        sum(demand.longest_seconds for demand in demands),
        max(demand.stack for demand in demands),
    )


def demand(model: Model, chip: Chip, compiler: str, elf: Path) -> Demand:
    """Measured once for each `elf`, which is the model's firmware."""

    def write(folder: Path) -> None:
        (folder / "demand.json").write_bytes(msgspec.json.encode(measure(model, chip, compiler)))

    folder = cached_folder(
        "timing", [elf.read_bytes(), str(chip.hertz), Path(__file__).read_bytes()], write
    )
    return msgspec.json.decode((folder / "demand.json").read_bytes(), type=Demand)
