"""Counts what an emulator executes, through firmware/harness/block_counter.c."""

import ctypes
import re
from functools import cache

import numpy as np

from harken.targets import CORES
from harken.toolchain.build import build_library, harness
from harken.toolchain.image import Image
from harken.toolchain.session import Cost

_BLOCK = np.dtype(
    [("runs", "u8"), ("size", "u2"), ("instructions", "u2"), ("cycles", "u2"), ("owner", "u2")]
)
_CORES_WITH_TIMINGS = ("cortex-m0plus", "cortex-m4")


class _State(ctypes.Structure):
    _fields_ = (
        *((name, ctypes.c_void_p) for name in ("code", "blocks", "tallies")),
        *((name, ctypes.c_uint32) for name in ("base", "core", "owner", "next_address")),
    )


@cache
def _library() -> ctypes.CDLL:
    return ctypes.CDLL(str(build_library(harness("block_counter.c"))))


class Counter:
    """Functions whose names match `owners` get a tally each. What any other function executes is
    charged to the last of them that ran, which is its caller."""

    def __init__(self, image: Image, core: str, owners: str = "") -> None:
        base, code = image.segments[0]
        self.span = range(base, base + len(code))
        self._has_timings = core in _CORES_WITH_TIMINGS
        self._code = np.frombuffer(code, np.uint16, len(code) // 2)
        self._blocks = np.zeros(len(self._code), _BLOCK)
        self._names = ["other"]
        for name, span in image.functions:
            if owners and span.start in self.span and re.search(owners, name):
                halfwords = slice((span.start - base) // 2, (span.stop - base) // 2)
                self._blocks["owner"][halfwords] = len(self._names)
                self._names.append(name)
        self._tallies = np.zeros((len(self._names), 2), np.uint64)
        arrays = (self._code, self._blocks, self._tallies)
        self._state = _State(*(array.ctypes.data for array in arrays), base, CORES.index(core))

    @property
    def hook(self) -> tuple[object, object]:
        """A native function for unicorn to call with each block, and its last argument."""
        return _library().harken_count_block, ctypes.byref(self._state)

    def count_trace(self, blocks: list[tuple[int, int]]) -> None:
        """Takes the address and size of each block, in the order that they ran."""
        trace = np.array(blocks, np.uint32)
        pointer = ctypes.c_void_p(trace.ctypes.data)
        _library().harken_count_trace(pointer, len(trace), ctypes.byref(self._state))

    def reset(self) -> None:
        self._tallies[:] = 0
        self._blocks["runs"] = 0

    @property
    def total(self) -> Cost:
        return self._cost(*self._tallies.sum(axis=0).tolist())

    @property
    def functions(self) -> dict[str, Cost]:
        sums: dict[str, np.ndarray] = {}
        for name, tally in zip(self._names, self._tallies, strict=True):
            if tally[0]:
                name = re.sub(r"\.(constprop|isra|part)\..*", "", name)  # GCC's clones
                sums[name] = sums.get(name, 0) + tally
        return {name: self._cost(*tally.tolist()) for name, tally in sums.items()}

    @property
    def blocks(self) -> dict[range, int]:
        ran = np.flatnonzero(self._blocks["runs"])
        starts = (self.span.start + 2 * ran).tolist()
        rows = zip(starts, self._blocks[["size", "runs"]][ran].tolist(), strict=True)
        return {range(start, start + size): runs for start, (size, runs) in rows}

    def _cost(self, instructions: int, cycles: int) -> Cost:
        return Cost(instructions, cycles if self._has_timings else None)
