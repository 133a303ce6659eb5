"""An Arduino library, as the zip that the IDE installs."""

from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from harken.export.bundle import filled, library_sources, origins
from harken.pipeline import Model


def export(model: Model, folder: Path, name: str) -> Path:
    files = library_sources(name, model.sources(name), monitor=True) | origins(model.credits)
    files["library.properties"] = filled("library.properties.j2", name)
    files["examples/Listen/Listen.ino"] = filled("Listen.ino.j2", name, phrases=model.takes_phrases)
    files["README.md"] = filled("README.c.md.j2", name, monitor=True, arduino=True)
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{name}.zip"
    partial = path.with_name(f".{path.name}.partial")
    with ZipFile(partial, "w") as archive:
        for file, text in sorted(files.items()):
            entry = ZipInfo(f"{name}/{file}")  # undated, so that every export is the same
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, text, ZIP_DEFLATED)
    return partial.replace(path)
