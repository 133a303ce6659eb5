"""What the C, TFLite Micro and Arduino exports have in common."""

from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path

from harken.csource import Sources, c_identifier, render
from harken.errors import HarkenError
from harken.model.info import Source
from harken.paths import digest, firmware_dir, staged_folder
from harken.toolchain.build import with_headers

MANIFEST = "harken-export.txt"
"""Lists an export's files, so that the next one can remove those that it no longer has."""

# NAME.h or NAME_t would clash with one of the C library's, Arduino's or ours.
_TAKEN = frozenset(
    """arduino assert clock complex ctype dev div errno fenv float gid harken id int int8 int16
    int32 int64 key limits locale math memory mode off pdm pid signal size ssize stack stdbool
    stddef stdint stdio stdlib string strings time timer uid uint uint8 uint16 uint32 wchar
    """.split()  # noqa: SIM905
)
_LONGEST_NAME = 40


def c_name(model_name: str, wanted: str | None) -> str:
    """The prefix of an export's files and symbols."""
    name = c_identifier(wanted or model_name)[:_LONGEST_NAME]
    if name in _TAKEN or name.startswith("harken_"):
        name = f"my_{name}"
    if wanted and name != wanted:
        raise HarkenError(f"{wanted!r} would not do as a name in C; try --name {name}")
    return name


def _stamp(macro: str, value: str) -> str:
    return (
        f"#if defined({macro}) && {macro} != 0x{value[:8]}\n"
        '#error "Files of different Harken exports are mixed: export again, and copy all."\n'
        f"#endif\n#define {macro} 0x{value[:8]}\n"
    )


def _below_banner(text: str, lines: str) -> str:
    end = text.index("*/") + len("*/\n") if text.startswith("/*") else 0
    return text[:end] + lines + text[end:]


def library_sources(name: str, generated: Sources, *, monitor: bool = False) -> Sources:
    """The files of src/, each stamped so that it does not compile beside another export's."""
    runtime = {
        path.name: path.read_text("utf-8") for path in (firmware_dir() / "runtime").glob("*.[ch]")
    }
    link = {"harken_link.c": runtime["harken_link.c"]} if monitor else {}
    runtime_stamp = _stamp("HARKEN_RUNTIME_STAMP", digest(sorted(runtime.values())))
    model_stamp = _stamp(f"{name.upper()}_EXPORT_STAMP", digest(generated.values()))
    return {
        f"src/{file}": _below_banner(text, runtime_stamp + model_stamp * (file in generated))
        for file, text in with_headers(generated | link).items()
    }


def filled(template: str, name: str, **values: object) -> str:
    return render(
        "harken.export", template, name=name, NAME=name.upper(), version=version("harken"), **values
    )


def origins(sources: list[Source]) -> Sources:
    return {"ORIGINS.md": render("harken.export", "ORIGINS.md.j2", sources=sources)}


def write(folder: Path, files: Mapping[str, str]) -> None:
    manifest = folder / MANIFEST
    earlier = manifest.read_text("utf-8").splitlines() if manifest.is_file() else []
    listed = {**files, MANIFEST: "".join(f"{file}\n" for file in sorted(files))}
    with staged_folder(folder, marker=MANIFEST) as stage:
        for file, text in listed.items():
            (stage / file).parent.mkdir(parents=True, exist_ok=True)
            (stage / file).write_text(text, "utf-8", newline="\n")
    for path in folder.rglob("*"):
        file = path.relative_to(folder).as_posix()
        if file in earlier and file not in listed:
            path.unlink()
