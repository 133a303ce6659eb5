"""Builds a board's firmware through CMakeLists.txt."""

from pathlib import Path
from tempfile import TemporaryDirectory

from harken.csource import Sources
from harken.paths import cached_folder, firmware_dir
from harken.toolchain.build import key_parts, write_sources
from harken.toolchain.compilers import compiler_identity, compiler_path, packaged_program, run_tool


def ninja_path() -> Path:
    import ninja

    return packaged_program("ninja", ninja.BIN_DIR, "ninja")


def cmake_build(board: str, sources: Sources, *, target: str, compiler: str = "zig") -> Path:
    """Returns the ELF file of firmware/boards/`board` with these generated sources."""
    firmware = firmware_dir()
    program = compiler_path(target, compiler)

    def build_into(folder: Path) -> None:
        cmake = packaged_program("cmake", "data/bin", "cmake")
        write_sources(sources, folder / "generated")
        settings = {
            "CMAKE_MAKE_PROGRAM": ninja_path().as_posix(),
            "CMAKE_TOOLCHAIN_FILE": (firmware / "cmake" / "toolchain.cmake").as_posix(),
            "HARKEN_BOARD": board,
            "HARKEN_CC": program.as_posix(),
            "HARKEN_COMPILER": compiler,
            "HARKEN_CORE": target,
            "HARKEN_GENERATED": (folder / "generated").as_posix(),
        }
        definitions = [f"-D{name}={value}" for name, value in settings.items()]
        with TemporaryDirectory(dir=folder) as name:
            objects = Path(name)
            run_tool([cmake, "-GNinja", "-S", firmware, "-B", objects, *definitions], folder)
            run_tool([cmake, "--build", objects, "--", "--quiet"], folder)
            (objects / "firmware.elf").rename(folder / "firmware.elf")

    tree = {
        path.relative_to(firmware).as_posix(): path.read_text("utf-8")
        for path in firmware.rglob("*")
        if path.suffix in (".c", ".h", ".ld", ".txt", ".cmake", ".json") and path.name[0] != "."
    }
    key = [board, target, *compiler_identity([str(program)]), *key_parts(tree | sources)]
    return cached_folder("firmware", key, build_into) / "firmware.elf"
