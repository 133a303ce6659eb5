"""Phoneme labels in TIMIT's format: lines of first sample, end sample and phoneme."""

import glob
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from harken.audio import is_audio
from harken.errors import HarkenError
from harken.phonetics.inventory import INDEX, SILENCE
from harken.text import read_text

_CLOSURES = {"BCL": "B", "DCL": "D", "GCL": "G", "KCL": "K", "PCL": "P", "TCL": "T"}
_RELEASES = {("DCL", "JH"), ("TCL", "CH"), *_CLOSURES.items()}
_TIMIT = _CLOSURES | {
    "AX": "AH", "AX-H": "AH", "AXR": "ER", "DX": "T", "EL": "L", "EM": "M", "EN": "N",
    "ENG": "NG", "HV": "HH", "IX": "IH", "NX": "N", "UX": "UW",
    "EPI": SILENCE, "H#": SILENCE, "PAU": SILENCE, "Q": SILENCE,
}  # fmt: skip


class Segment(NamedTuple):
    """One phoneme, as an index into PHONEMES, between two sample positions at 16 kHz."""

    start: int
    end: int
    phoneme: int


def _places(path: Path, own_tree: str, other_tree: str) -> Iterator[Path]:
    """A file's own place, and the same place in a tree beside its own."""
    yield path
    for parent in path.absolute().parents:
        if parent.name == own_tree:
            yield parent.with_name(other_tree) / path.absolute().relative_to(parent)


def find_labels(recording: Path) -> Path | None:
    """The .phn file beside a recording, or at its place in a `phonemes` tree beside `speech`."""
    places = _places(recording, "speech", "phonemes")
    candidates = (place.with_suffix(suffix) for place in places for suffix in (".phn", ".PHN"))
    return next(filter(Path.is_file, candidates), None)


def find_audio_of(labels: Path) -> Path:
    """The recording of a .phn file: the reverse of `find_labels`."""
    for place in _places(labels, "phonemes", "speech"):
        if found := sorted(filter(is_audio, place.parent.glob(glob.escape(place.stem) + ".*"))):
            return found[0]
    raise HarkenError(f"{labels} has no recording; put it beside the labels, with the same name")


def label_files(folder: Path) -> list[Path]:
    """Every .phn file below a folder, in order."""
    return sorted(folder.rglob("[!.]*.[pP][hH][nN]"))


def read_labels(path: Path) -> list[Segment]:
    """Reads ARPAbet or TIMIT's 61 symbols; a stop's closure is joined to its release."""
    segments: list[Segment] = []
    previous = ""
    for line in filter(str.strip, read_text(path).splitlines()):
        try:
            start, end, symbol = line.upper().split()
            segment = Segment(int(start), int(end), INDEX[_TIMIT.get(symbol, symbol.rstrip("012"))])
            if not 0 <= segment.start <= segment.end < 1 << 31:
                raise ValueError(line)
        except (ValueError, KeyError):
            raise HarkenError(
                f"{path}: {line!r} is not a first sample, an end sample and an ARPAbet phoneme"
            ) from None
        if (previous, symbol) in _RELEASES:
            segment = segment._replace(start=segments.pop().start)
        segments.append(segment)
        previous = symbol
    return segments
