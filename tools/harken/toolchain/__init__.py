"""Builds generated C, and runs it on the host or on an emulated core."""

from harken.toolchain.cmake import cmake_build
from harken.toolchain.compilers import BuildError
from harken.toolchain.program import Program
from harken.toolchain.session import Cost, ProgramError, Session

__all__ = [
    "BuildError",
    "Cost",
    "Program",
    "ProgramError",
    "Session",
    "cmake_build",
]
