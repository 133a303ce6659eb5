"""A program on an emulated core."""

from harken.toolchain.image import Image
from harken.toolchain.machine import Machine
from harken.toolchain.qemu import QemuMachine
from harken.toolchain.session import (
    JUNK,
    Bytes,
    Cost,
    ProgramError,
    Session,
    as_array,
    check_written,
)

# The stack, then the variables of firmware/harness/program.ld, the state, the input and the output.
_RAM = range(0x6400_0000, 0x7000_0000)
_STACK = _RAM[: 256 * 1024]
_GAP = 64  # between buffers; a multiple of every alignment that they need


class EmulatedSession(Session):
    def __init__(self, image: Image, core: str, owners: str) -> None:
        self._symbols = image.symbols
        self._machine = (
            QemuMachine(image, _RAM, owners)
            if core == "cortex-m55"
            else Machine(image, core, _RAM, owners)
        )
        self._final_stack: int | None = None
        self._machine.write(_STACK.start, bytes([JUNK]) * len(_STACK))
        self.state_size = self._call("state_size")
        self._state = _after(_STACK.stop, image.static_ram)
        self._input = _after(self._state, self.state_size)
        self._machine.write(self._state, bytes([JUNK]) * self.state_size)
        self._call("init", self._state)
        self._machine.reset_cost()

    def run(self, data: Bytes, capacity: int) -> bytes:
        source = as_array(data).tobytes()
        output = _after(self._input, len(source))
        if output + capacity not in _RAM:
            raise ProgramError(
                f"input and output must fit in {len(_RAM) >> 20} MB; pass less at once"
            )
        self._machine.write(self._input, source)
        written = self._call("run", self._state, self._input, len(source), output)
        return self._machine.read(output, check_written(written, capacity))

    def _call(self, function: str, *arguments: int) -> int:
        return self._machine.call(self._symbols[f"harken_program_{function}"], arguments, _STACK)

    def __exit__(self, *exception: object) -> None:
        if exception[0]:
            self._machine.close()  # it may have faulted, and would not answer
        else:
            self.close()

    def close(self) -> None:
        try:
            self._final_stack = self.stack
        except ProgramError:
            pass  # run() has reported the fault
        finally:
            self._machine.close()

    @property
    def cost(self) -> Cost:
        return self._machine.cost

    @property
    def stack(self) -> int:
        if self._final_stack is not None:
            return self._final_stack
        used = len(self._machine.read(_STACK.start, len(_STACK)).lstrip(bytes([JUNK])))
        return -(-used // 4) * 4

    @property
    def functions(self) -> dict[str, Cost]:
        return self._machine.counter.functions

    @property
    def blocks(self) -> dict[range, int]:
        return self._machine.counter.blocks


def _after(start: int, size: int) -> int:
    return (start + size + 2 * _GAP - 1) // _GAP * _GAP
