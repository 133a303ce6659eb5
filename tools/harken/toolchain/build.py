"""Compiles a set of sources into one file, cached by content."""

import re
import sys
from collections.abc import Sequence
from pathlib import Path

from harken.csource import Sources
from harken.paths import cached_folder, firmware_dir
from harken.toolchain.compilers import (
    bare_metal_command,
    compiler_identity,
    library_command,
    run_tool,
)

_INCLUDE = re.compile(r'#\s*include\s+"([^"]+)"')


def harness(*names: str) -> Sources:
    return {name: (firmware_dir() / "harness" / name).read_text("utf-8") for name in names}


def with_headers(sources: Sources) -> Sources:
    """Adds the runtime's and the harness's headers that `sources` include, directly or not."""
    complete, unread = dict(sources), list(sources.values())
    while unread:
        for name in _INCLUDE.findall(unread.pop()):
            for folder in ("runtime", "harness"):
                path = firmware_dir() / folder / name
                if name not in complete and path.is_file():
                    complete[name] = path.read_text("utf-8")
                    unread.append(complete[name])
    return complete


def write_sources(sources: Sources, folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    for name, text in sources.items():
        (folder / name).write_text(text, "utf-8")


def key_parts(sources: Sources) -> list[str]:
    return [part for item in sorted(sources.items()) for part in item]


def build(sources: Sources, command: Sequence[str], output: str) -> Path:
    """Runs `command` on every .c file. The sources stay beside the output, for debugging."""
    sources = with_headers(sources)

    def compile_into(folder: Path) -> None:
        write_sources(sources, folder)
        units = sorted(name for name in sources if name.endswith(".c"))
        run_tool([*command, *units, "-o", output], folder)

    key = [output, *compiler_identity(command), *key_parts(sources)]
    return cached_folder("programs", key, compile_into) / output


def build_library(
    sources: Sources, compiler: str = "zig", *, triple: str | None = None, flags: Sequence[str] = ()
) -> Path:
    """A shared library for this machine, or for a zig target such as "aarch64-macos"."""
    command = [*library_command(compiler, triple), *flags]
    is_windows = "windows" in triple if triple else sys.platform == "win32"
    if is_windows and compiler == "zig":
        sources = sources | harness("windows.c")
        command += ["-nostdlib", "-rtlib=compiler-rt"]
    return build(sources, command, "program.dll" if is_windows else "program.so")


def build_image(
    sources: Sources,
    core: str,
    compiler: str,
    flags: Sequence[str] = (),
    *,
    script: str,
    entry: str,
) -> Path:
    """A bare-metal ELF file, laid out by one of the harness's linker scripts."""
    command = [*bare_metal_command(core, compiler), f"-Wl,-T,{script}", f"-Wl,-e,{entry}", *flags]
    library = harness("memory.c") if "-nolibc" in command else {}
    return build(sources | library | harness(script), command, "program.elf")
