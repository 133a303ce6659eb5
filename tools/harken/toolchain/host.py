"""Programs on this machine: in this process, or in one of their own under the sanitizers."""

import ctypes
import os
import struct
from pathlib import Path

import numpy as np

from harken.toolchain.child import Child
from harken.toolchain.session import JUNK, Bytes, Session, as_array, check_written


def load_library(path: Path) -> ctypes.CDLL:
    library = ctypes.CDLL(str(path))
    pointer, size = ctypes.c_void_p, ctypes.c_uint32
    library.harken_program_state_size.restype = size
    library.harken_program_init.argtypes = [pointer]
    library.harken_program_run.argtypes = [pointer, pointer, size, pointer]
    library.harken_program_run.restype = size
    return library


class HostSession(Session):
    """Releases the interpreter's lock while it runs, so threads can each drive one."""

    def __init__(self, library: ctypes.CDLL) -> None:
        self._library = library
        self.state_size = library.harken_program_state_size()
        self._memory = np.full(self.state_size + 64, JUNK, np.uint8)
        self._state = -(-self._memory.ctypes.data // 64) * 64
        library.harken_program_init(self._state)

    def run(self, data: Bytes, capacity: int) -> bytes:
        source = as_array(data)
        if source.ctypes.data % 4:
            source = source.copy()
        output = np.empty(capacity, np.uint8)
        written = self._library.harken_program_run(
            self._state, source.ctypes.data, source.nbytes, output.ctypes.data
        )
        return output[: check_written(written, capacity)].tobytes()


class SanitizedSession(Session):
    """Talks to firmware/harness/sanitized_main.c."""

    def __init__(self, executable: Path) -> None:
        self._child = Child([str(executable)], os.environ | {"ASAN_OPTIONS": "detect_leaks=0"})
        self.state_size = self._receive_number()

    def run(self, data: Bytes, capacity: int) -> bytes:
        source = as_array(data).tobytes()
        self._child.send(struct.pack("=II", len(source), capacity) + source)
        return self._child.receive(self._receive_number())

    def close(self) -> None:
        self._child.close()

    def _receive_number(self) -> int:
        return int(struct.unpack("=I", self._child.receive(4))[0])
