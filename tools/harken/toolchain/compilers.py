"""The compilers, and the command lines that they are given."""

import json
import platform
import shutil
import subprocess
from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from harken.errors import HarkenError
from harken.paths import firmware_dir
from harken.targets import COMPILERS, TARGETS


class BuildError(HarkenError):
    """A compiler or the linker refused the sources; the message holds its output."""


@cache
def flag_table() -> dict[str, Any]:
    """The flags that CMake reads too."""
    table: dict[str, Any] = json.loads((firmware_dir() / "cmake" / "flags.json").read_bytes())
    return table


def installed_program(name: str, cure: str) -> Path:
    found = shutil.which(name)
    if found is None:
        raise HarkenError(f"{name} is not on the PATH; {cure}")
    return Path(found)


def packaged_program(package: str, folder: str, name: str) -> Path:
    """A program inside a wheel. Its Python wrapper would take longer than most builds."""
    spec = find_spec(package)
    found = spec and spec.origin and shutil.which(name, path=Path(spec.origin).parent / folder)
    if not found:
        raise HarkenError(f"the package {package} is missing or damaged; install harken again")
    return Path(found)


def gcc_for(target: str) -> str:
    return {"host": "gcc", "rv32": "riscv64-unknown-elf-gcc"}.get(target, "arm-none-eabi-gcc")


def compiler_path(target: str, compiler: str) -> Path:
    if target not in TARGETS:
        raise HarkenError(f"there is no target {target!r}; choose from {', '.join(TARGETS)}")
    if compiler not in COMPILERS:
        raise HarkenError(f"there is no compiler {compiler!r}; choose from {', '.join(COMPILERS)}")
    if compiler == "zig":
        return packaged_program("ziglang", ".", "zig")
    return installed_program(gcc_for(target), "install it, or use the default compiler")


def compiler_command(target: str, compiler: str) -> list[str]:
    """The start of every command line: the compiler, the common flags and the warnings."""
    program = [str(compiler_path(target, compiler)), *(["cc"] if compiler == "zig" else [])]
    return [*program, *flag_table()["common"], *flag_table()["warnings"]]


def bare_metal_command(core: str, compiler: str) -> list[str]:
    command, table = compiler_command(core, compiler), flag_table()
    return [
        *command,
        *table["cores"][core][compiler],
        *table["bare_metal"],
        *table["link"][compiler],
    ]


def library_command(compiler: str, triple: str | None = None) -> list[str]:
    """For a shared library that uses all of this CPU, or one for another system's `triple`."""
    command = [*compiler_command("host", compiler), "-O3", "-shared", "-fPIC"]
    if triple:
        return [*command, f"--target={triple}"]
    is_x86 = platform.machine().lower() in ("x86_64", "amd64")
    # On Linux the process supplies memcpy, and zig is spared building stubs for glibc.
    no_library = ["-nostdlib"] if platform.system() == "Linux" else []
    return [*command, "-march=native" if is_x86 else "-mcpu=native", *no_library]


def sanitizer_command() -> list[str]:
    """For an executable with the sanitizers, from the system's compiler: zig has none."""
    program = installed_program("cc", "the sanitizers need the system's GCC or Clang")
    checks = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
    return [str(program), "-std=c99", "-O1", "-g1", *flag_table()["warnings"], *checks]


def compiler_identity(command: Sequence[str]) -> list[str]:
    """What decides the output of a command besides its sources."""
    status = Path(command[0]).stat()
    native = [_processor()] if any(flag.endswith("=native") for flag in command) else []
    return [*command, f"{status.st_size} {status.st_mtime_ns}", *native]


@cache
def _processor() -> str:
    """Tells CPUs apart, since a cache folder may be shared between machines."""
    from numpy._core._multiarray_umath import __cpu_features__ as features

    return " ".join([platform.machine(), *(name for name, found in features.items() if found)])


def run_tool(command: Sequence[str | Path], folder: Path) -> str:
    """Runs a build tool in `folder` and returns what it printed."""
    result = subprocess.run(
        command,
        cwd=folder,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
        check=False,
    )
    if result.returncode:
        raise BuildError(f"{Path(command[0]).name} failed:\n{result.stdout[:8000].strip()}")
    return result.stdout
