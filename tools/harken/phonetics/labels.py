"""Phoneme labels in TIMIT's format: lines of first sample, end sample and phoneme."""

from pathlib import Path
from typing import NamedTuple

from harken.errors import HarkenError
from harken.phonetics.inventory import INDEX, SILENCE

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


def find_labels(audio: Path) -> Path | None:
    """The .phn file beside a recording, or at its place in a `phonemes` tree beside `speech`."""
    places = [audio]
    for parent in audio.absolute().parents:
        if parent.name == "speech":
            places.append(parent.with_name("phonemes") / audio.absolute().relative_to(parent))
    candidates = (place.with_suffix(suffix) for place in places for suffix in (".phn", ".PHN"))
    return next((path for path in candidates if path.is_file()), None)


def read_labels(path: Path) -> list[Segment]:
    """Reads ARPAbet or TIMIT's 61 symbols; a stop's closure is joined to its release."""
    segments: list[Segment] = []
    previous = ""
    for line in filter(str.strip, path.read_text("utf-8-sig", "replace").splitlines()):
        try:
            start, end, symbol = line.upper().split()
            segment = Segment(int(start), int(end), INDEX[_TIMIT.get(symbol, symbol.rstrip("012"))])
        except (ValueError, KeyError):
            raise HarkenError(
                f"{path}: {line!r} is not a first sample, an end sample and an ARPAbet phoneme"
            ) from None
        if (previous, symbol) in _RELEASES:
            segment = segment._replace(start=segments.pop().start)
        segments.append(segment)
        previous = symbol
    return segments
