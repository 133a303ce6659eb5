"""A bare core in unicorn, with an image in its flash and a counter on every block."""

import ctypes
from collections.abc import Sequence

from unicorn import arm_const, riscv_const
from unicorn import unicorn_const as const
from unicorn.unicorn_py3.unicorn import Uc, UcError, uclib

from harken.toolchain.counter import Counter
from harken.toolchain.image import Image
from harken.toolchain.session import Cost, ProgramError

_PAGE = 4096
_ARM_MODELS = {
    "cortex-m0plus": arm_const.UC_CPU_ARM_CORTEX_M0,
    "cortex-m4": arm_const.UC_CPU_ARM_CORTEX_M4,
}
# The program counter, the stack pointer, the return address and four arguments.
_ARM_REGISTERS = [
    getattr(arm_const, f"UC_ARM_REG_{name}") for name in ("PC", "SP", "LR", "R0", "R1", "R2", "R3")
]
_RISCV_REGISTERS = [
    getattr(riscv_const, f"UC_RISCV_REG_{name}")
    for name in ("PC", "SP", "RA", "A0", "A1", "A2", "A3")
]


class Machine:
    """`engine` is there for whoever adds peripherals. `ram` must be whole pages of 4 KB."""

    def __init__(self, image: Image, core: str, ram: range, owners: str = "") -> None:
        self.image = image
        self.counter = Counter(image, core, owners)
        self._thumb = core in _ARM_MODELS
        if self._thumb:
            # With UC_MODE_MCLASS unicorn would ignore the model, and run M4 code on an M0.
            self.engine = Uc(const.UC_ARCH_ARM, const.UC_MODE_THUMB)
            self.engine.ctl_set_cpu_model(_ARM_MODELS[core])
        else:
            self.engine = Uc(const.UC_ARCH_RISCV, const.UC_MODE_RISCV32)
        registers = _ARM_REGISTERS if self._thumb else _RISCV_REGISTERS
        self._pc, self._sp, self._link, *self._arguments = registers

        # Flash gets a spare page, which gives calls somewhere to return to.
        stored = [(start, start + len(data)) for start, data in image.segments if start not in ram]
        start = stored[0][0] // _PAGE * _PAGE
        self._return = -(-stored[-1][1] // _PAGE) * _PAGE
        protection = const.UC_PROT_READ | const.UC_PROT_EXEC
        self.engine.mem_map(start, self._return + _PAGE - start, protection)
        self.engine.mem_map(ram.start, len(ram), const.UC_PROT_READ | const.UC_PROT_WRITE)
        for address, data in image.segments:
            self.write(address, data)
        self._add_native_hook()

    def _add_native_hook(self) -> None:
        """Goes under the bindings, which would route every block through Python."""
        first, last = (ctypes.c_uint64(self.counter.span[end]) for end in (0, -1))
        handle = ctypes.byref(ctypes.c_size_t())
        engine = self.engine._uch
        status = uclib.uc_hook_add(
            engine, handle, const.UC_HOOK_BLOCK, *self.counter.hook, first, last
        )
        if status:
            raise UcError(status)

    @property
    def cost(self) -> Cost:
        return self.counter.total

    def reset_cost(self) -> None:
        self.counter.reset()

    def write(self, address: int, data: bytes) -> None:
        self.engine.mem_write(address, data)

    def read(self, address: int, size: int) -> bytes:
        return bytes(self.engine.mem_read(address, size))

    def call(self, address: int, arguments: Sequence[int], stack: range) -> int:
        """Runs a function until it returns, or a hook stops the engine."""
        self.engine.reg_write(self._sp, stack.stop)
        self.engine.reg_write(self._link, self._return | self._thumb)
        for register, value in zip(self._arguments, arguments, strict=False):
            self.engine.reg_write(register, value)
        self.engine.reg_write(self._pc, address)
        self.resume()
        return int(self.engine.reg_read(self._arguments[0]))

    def resume(self) -> None:
        """Carries on from where the engine stopped."""
        try:
            self.engine.emu_start(self.engine.reg_read(self._pc) | self._thumb, self._return)
        except UcError as error:
            place = self.image.describe(self.engine.reg_read(self._pc))
            raise ProgramError(f"{self.image.path} faulted near {place}: {error}") from None

    def close(self) -> None:
        """There is only memory to release, which goes with the object."""
