"""A Cortex-M55 in QEMU, driven through firmware/harness/qemu_monitor.c."""

import re
import struct
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from harken.toolchain.build import build_image, harness
from harken.toolchain.child import Child
from harken.toolchain.compilers import installed_program
from harken.toolchain.counter import Counter
from harken.toolchain.image import Image
from harken.toolchain.session import Cost, ProgramError

_WRITE, _READ, _CALL = range(3)
_REQUEST = struct.Struct("<8I")
_REPLY = struct.Struct("<IIQ")
_ICOUNT_SHIFT = 7  # an instruction takes 2^7 ns, so a count of ticks rounds to the exact number
_TICKS_PER_INSTRUCTION = 2**_ICOUNT_SHIFT * 32e6 / 1e9
_EMPTY_FUNCTION = 0x01000000, b"\x70\x47"  # BX LR, in a RAM that nothing else uses
_FAULTS = {16: "undefined instruction", 20: "stack overflow", 24: "unaligned access"}

# A block is listed when it is translated. It is traced before it runs, and then may be put off.
_LOG_ENTRY = re.compile(
    rb"^IN:.*\n(?P<listing>(?:.+\n)+)"
    rb"|^Trace \d+: (?P<block>\w+) \[\w+/(?P<address>\w+)/"
    rb"|^Stopped execution of TB chain before ",
    re.MULTILINE,
)
_LISTED_CODE = re.compile(rb"(?:^0x\w+: |^OBJD-T:) ((?:[0-9a-f]{2} ?)+)", re.MULTILINE)


def _monitor() -> Path:
    sources = harness("qemu_monitor.c")
    return build_image(sources, "cortex-m55", "zig", script="qemu_monitor.ld", entry="reset")


class QemuMachine:
    """Counts with -icount. With `owners`, it also logs every block, which is far slower."""

    def __init__(self, image: Image, ram: range, owners: str = "") -> None:
        self.image = image
        self.counter = Counter(image, "cortex-m55", owners)
        self._instructions = self._overhead = 0
        self._trace = _Trace(self.counter) if owners else None
        program = installed_program("qemu-system-arm", "install QEMU to run Cortex-M55 code")
        self._child = Child(
            [
                *(str(program), "-machine", "mps3-an547", "-kernel", str(_monitor())),
                *("-nic", "none", "-monitor", "none", "-serial", "none", "-display", "none"),
                *("-semihosting-config", "enable=on,target=native"),
                *("-icount", f"shift={_ICOUNT_SHIFT},sleep=off"),
                *(self._trace.options if self._trace else ()),
            ]
        )
        for address, data in [_EMPTY_FUNCTION, *image.segments]:
            self.write(address, data)
        self.call(_EMPTY_FUNCTION[0] | 1, (), ram[-1024:])
        self._overhead = self._instructions - 1

    @property
    def cost(self) -> Cost:
        return Cost(self._instructions, None)

    def reset_cost(self) -> None:
        self._instructions = 0
        self.counter.reset()

    def write(self, address: int, data: bytes) -> None:
        self._child.send(_REQUEST.pack(_WRITE, address, len(data), *[0] * 5) + data)

    def read(self, address: int, size: int) -> bytes:
        self._child.send(_REQUEST.pack(_READ, address, size, *[0] * 5))
        return self._child.receive(size)

    def call(self, address: int, arguments: Sequence[int], stack: range) -> int:
        registers = [*arguments, 0, 0, 0, 0][:4]
        self._child.send(_REQUEST.pack(_CALL, address, len(stack), stack.stop, *registers))
        fault, result, ticks = _REPLY.unpack(self._child.receive(_REPLY.size))
        if fault:
            cause = next((text for bit, text in _FAULTS.items() if fault >> bit & 1), "bad address")
            place = self.image.describe(result)
            raise ProgramError(f"{self.image.path} faulted at {place}: {cause}")
        self._instructions += round(ticks / _TICKS_PER_INSTRUCTION) - self._overhead
        if self._trace:
            self._trace.count()
        return int(result)

    def close(self) -> None:
        self._child.close()
        if self._trace:
            self._trace.close()


class _Trace:
    """QEMU's log of the blocks that it runs, passed on to a counter."""

    def __init__(self, counter: Counter) -> None:
        self._counter = counter
        folder = TemporaryDirectory()
        self.close = folder.cleanup
        self._path = Path(folder.name, "trace.log")
        self._position = 0
        self._blocks: dict[bytes, tuple[int, int]] = {}  # by the address of their translation
        span = f"{counter.span.start:#x}+{len(counter.span):#x}"
        self.options = ["-d", "in_asm,exec,nochain", "-dfilter", span, "-D", str(self._path)]

    def count(self) -> None:
        with self._path.open("rb") as file:
            file.seek(self._position)
            log = file.read().replace(b"\r", b"")
            self._position = file.tell()
        ran, new_size = [], 0
        for listing, block, address in _LOG_ENTRY.findall(log):
            if listing:
                new_size = _listed_size(listing)
            elif block:
                if new_size:
                    self._blocks[block], new_size = (int(address, 16), new_size), 0
                ran.append(self._blocks[block])
            else:
                ran.pop()
        self._counter.count_trace(ran)


def _listed_size(listing: bytes) -> int:
    """Adds up the hexadecimal code in a disassembly, or in the dump of a QEMU that has none."""
    return len(b"".join(_LISTED_CODE.findall(listing)).replace(b" ", b"")) // 2
