"""Speech corpora in their own layouts, decoded once into a cache that is read by memory map."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from harken.audio import find_audio
from harken.datasets.folders import listed_splits
from harken_training.bank import AudioBank
from harken_training.corpora.transcripts import Transcripts, name_of


@dataclass(frozen=True, eq=False)
class Utterance:
    """A recording at 16 kHz. `text` is empty where the corpus has no transcript."""

    path: Path
    speaker: str
    text: str
    samples: NDArray[np.int16]


def recordings_in(folder: Path) -> list[Path]:
    """Every recording under `folder`, once each, but for those its lists keep for testing."""
    # Corpora often hold one recording in two formats.
    unique = {path.parent / name_of(path): path for path in find_audio([folder])}
    reserved = listed_splits(folder, unique.values()) if folder.is_dir() else {}
    return [path for path in unique.values() if path not in reserved]


def load(folder: Path) -> list[Utterance]:
    transcripts, paths = Transcripts(folder), recordings_in(folder)
    views = AudioBank.from_files(paths, folder.name).views()
    return [
        Utterance(path, *transcripts.speaker_and_text(path), samples)
        for path, samples in zip(paths, views, strict=True)
    ]
