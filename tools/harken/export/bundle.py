"""What the C, TFLite Micro and Arduino exports have in common."""

from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path

import msgspec

from harken.csource import Sources, c_identifier, render
from harken.documents import json_bytes, read_json
from harken.errors import HarkenError
from harken.model.info import Source
from harken.paths import digest, finish_replacing, firmware_dir, staged_folder
from harken.toolchain.build import with_headers

MANIFEST = "harken-export.json"

# NAME.h or NAME_t would clash with one of the C library's, Arduino's or ours.
_TAKEN = frozenset(
    """arduino assert clock complex ctype dev div errno fenv float gid harken id int int8 int16
    int32 int64 key limits locale math memory mode off pdm pid signal size ssize stack stdbool
    stddef stdint stdio stdlib string strings time timer uid uint uint8 uint16 uint32 wchar
    """.split()  # noqa: SIM905
)
_LONGEST_NAME = 40


class _Contents(msgspec.Struct):
    """Tells the next export which files are its own to replace."""

    name: str
    files: dict[str, str]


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


def _check_earlier(folder: Path, name: str, files: Mapping[str, str]) -> list[str]:
    """The files of the export that is in the folder, if they can go without loss."""
    if not (folder / MANIFEST).is_file():
        return []
    earlier = read_json(folder / MANIFEST, _Contents, "the list of an export's files")
    if earlier.name != name:
        raise HarkenError(
            f"{folder} holds the export {earlier.name}; give each model its own folder, "
            f"or replace that one with --name {earlier.name}"
        )
    for file in sorted(earlier.files.keys() | files.keys()):
        path = folder / file
        if path.is_file() and digest([path.read_text("utf-8", "replace")]) != earlier.files.get(
            file
        ):
            raise HarkenError(f"{path} has changes that would be lost; move or delete it first")
    return list(earlier.files)


def write(folder: Path, name: str, files: Mapping[str, str]) -> None:
    finish_replacing(folder)
    stale = set(_check_earlier(folder, name, files)) - files.keys()
    contents = _Contents(name, {file: digest([text]) for file, text in sorted(files.items())})
    with staged_folder(folder, marker=MANIFEST) as stage:
        (stage / MANIFEST).write_bytes(json_bytes(contents))
        for file, text in files.items():
            (stage / file).parent.mkdir(parents=True, exist_ok=True)
            (stage / file).write_text(text, "utf-8", newline="\n")
    for path in folder.rglob("*"):
        if path.relative_to(folder).as_posix() in stale:
            path.unlink()
