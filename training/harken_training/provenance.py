"""Where a model's recordings came from, and whether their licence lets it be sold."""

import re
from collections.abc import Iterable
from pathlib import Path

import msgspec

from harken.audio import audio_in
from harken.datasets.named import NAMED
from harken.documents import read_json
from harken.evaluation.origin import is_synthetic
from harken.model.info import Source

SYNTHESIS_MANIFEST = "synthesis.json"

_RESTRICTED = re.compile(r"non-?commercial|\bby-nc\b|research (use|purposes) only", re.IGNORECASE)
_OPEN = {
    "CC BY-SA": r"\bby-sa\b|attribution-sharealike",
    "CC BY 4.0": r"\bcc[ -]by[ -]4|attribution 4\.0|/by/4\.0",
    "CC BY": r"\bcc[ -]by\b",
    "CC0": r"\bcc0\b|public domain",
    "Apache-2.0": r"\bapache\b",
    "BSD": r"\bbsd\b",
    "MIT": r"\bmit\b",
}


class Credits(msgspec.Struct):
    sources: list[Source]


def _open_licence(text: str) -> str | None:
    if _RESTRICTED.search(text):
        return None
    return next((name for name, sign in _OPEN.items() if re.search(sign, text, re.I)), None)


def stated_source(name: str, licence: str) -> Source:
    """A source as the user describes it. "own" stands for their own recordings."""
    return Source(name, licence, licence.lower() == "own" or bool(_open_licence(licence)))


def source_of(data: str | Path) -> Source:
    """A named data set, or a folder with the licence that its LICENSE file gives."""
    folder = Path(data).resolve()
    if not folder.exists() and (named := NAMED.get(str(data))):
        return Source(named.title, named.licence, True, named.url)
    # Only the opening counts: the small print of a licence mentions others.
    texts = [
        path.read_text("latin-1")[:600] for path in folder.glob("LICEN[CS]E*") if path.is_file()
    ]
    licences = {_open_licence(text) for text in texts}
    if not licences or None in licences:
        return Source(folder.name, "see its LICENSE" if texts else "not stated", False)
    return Source(folder.name, ", ".join(sorted(map(str, licences))), True)


def sources_of(places: Iterable[str | Path]) -> list[Source]:
    """For what `harken synth` made, its voices; for anything else, `source_of`."""
    sources = []
    for place in places:
        path = Path(place).resolve()
        manifests = (folder / SYNTHESIS_MANIFEST for folder in (path, *path.parents[:2]))
        manifest = next(filter(Path.is_file, manifests), None)
        if manifest:
            sources += read_json(manifest, Credits, "a list of synthetic clips").sources
        if not manifest or not all(map(is_synthetic, audio_in(path) or [path])):
            sources.append(source_of(place))
    return list(dict.fromkeys(sources))
