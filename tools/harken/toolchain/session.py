"""One run of a program, from a fresh state."""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from harken.errors import HarkenError

Bytes = bytes | bytearray | memoryview | NDArray[Any]

JUNK = 0xA5  # fills fresh state, so that a program cannot come to rely on zeros


def as_array(data: Bytes) -> NDArray[np.uint8]:
    """The bytes of `data` side by side, copied only if they are not."""
    if isinstance(data, np.ndarray):
        return np.ascontiguousarray(data).reshape(-1).view(np.uint8)
    return np.frombuffer(data, np.uint8)


class ProgramError(HarkenError):
    """The program faulted, or a sanitizer stopped it."""


class Cost(NamedTuple):
    instructions: int
    cycles: int | None  # an estimate, for Cortex-M0+ and M4 only


class Session(ABC):
    """The measurements need an emulated target. All but the stack leave out the program's init."""

    state_size: int

    @abstractmethod
    def run(self, data: Bytes, capacity: int) -> bytes:
        """Passes `data` to the program, which may write up to `capacity` bytes in reply."""

    def close(self) -> None:  # noqa: B027  (most sessions hold only memory)
        """Ends the session. Measurements stay readable."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @property
    def cost(self) -> Cost:
        raise _not_measured()

    @property
    def instructions(self) -> int:
        return self.cost.instructions

    @property
    def cycles(self) -> int | None:
        return self.cost.cycles

    @property
    def stack(self) -> int:
        """The most bytes of stack in use so far."""
        raise _not_measured()

    @property
    def functions(self) -> dict[str, Cost]:
        """The cost of each profiled function that ran."""
        raise _not_measured()

    @property
    def blocks(self) -> dict[range, int]:
        """How often each basic block ran, to read beside a disassembly."""
        raise _not_measured()


def check_written(written: int, capacity: int) -> int:
    if written > capacity:
        raise ProgramError(f"the program wrote {written} bytes where {capacity} fit")
    return written


def _not_measured() -> HarkenError:
    return HarkenError("cost is not measured on the host; choose a target such as cortex-m4")
