"""Finds who says what in LibriSpeech, Common Voice, TIMIT, Kaldi, Sphinx and Speech Commands."""

import csv
import re
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import Any

from harken.audio import is_audio
from harken.errors import HarkenError
from harken.text import plain, read_text

_Rows = Iterator[tuple[str, str, str]]
"""Recording name, speaker (empty if the file does not say) and text."""


def name_of(recording: Path) -> str:
    """A file's name without the format, or the two formats of a converted copy (SA1.WAV.wav)."""
    stem = Path(recording.stem)
    return stem.stem if is_audio(stem) else stem.name


def _lines(path: Path) -> list[str]:
    return read_text(path).splitlines()


def _name_then_text(path: Path) -> _Rows:
    for line in _lines(path):
        if len(fields := line.split(maxsplit=1)) == 2:
            yield fields[0], "", fields[1]


def _librispeech(path: Path) -> _Rows:
    return ((name, name.partition("-")[0], text) for name, _, text in _name_then_text(path))


def _sphinx(path: Path) -> _Rows:
    for line in _lines(path):
        if match := re.fullmatch(r"(.*)\((\S+)\)", re.sub("</?s>", "", line).strip()):
            yield match[2], "", match[1]


def _columns(path: Path, names: Sequence[str], **dialect: Any) -> Iterator[list[str]]:
    rows = csv.reader(filter(str.strip, _lines(path)), **dialect)
    header = [plain(name) for name in next(rows, [])]
    if missing := [name for name in names if plain(name) not in header]:
        raise HarkenError(f"{path} has no column {missing[0]!r}; restore the corpus's own file")
    places = [header.index(plain(name)) for name in names]
    return ([row[at].strip() for at in places] for row in rows if len(row) > max(places))


def _common_voice(path: Path) -> _Rows:
    names = "path", "client_id", "sentence"
    for file, speaker, text in _columns(path, names, delimiter="\t", quoting=csv.QUOTE_NONE):
        yield PurePosixPath(file).stem, speaker, text


def _first_common_voice(path: Path) -> _Rows:
    for file, text in _columns(path, ("filename", "text")):
        yield PurePosixPath(file).stem, PurePosixPath(file).stem, text


_READERS = {
    "*.trans.txt": _librispeech,
    "validated.tsv": _common_voice,
    "cv-valid-*.csv": _first_common_voice,
    "*.transcription": _sphinx,
    "text": _name_then_text,
}


class Transcripts:
    """The transcripts under one folder, whatever its layout."""

    def __init__(self, folder: Path) -> None:
        self._rows = {
            name: (speaker, text.strip())
            for pattern, reader in _READERS.items()
            for path in sorted(folder.rglob(pattern))
            if path.is_file() and not path.name.startswith(".")
            for name, speaker, text in reader(path)
        }

    def speaker_and_text(self, recording: Path) -> tuple[str, str]:
        """The speaker is the recording's folder unless the corpus names one."""
        name, folder = name_of(recording), recording.parent.name
        if "_nohash_" in name:
            return name.partition("_")[0], folder
        if name in self._rows:
            speaker, text = self._rows[name]
            return speaker or folder, text
        for sidecar in (recording.with_name(name + suffix) for suffix in (".txt", ".TXT")):
            if sidecar.is_file():
                # TIMIT puts the first and last sample before the sentence.
                return folder, re.sub(r"^0 \d+ ", "", " ".join(_lines(sidecar)).strip())
        return folder, ""
