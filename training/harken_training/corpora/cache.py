"""Decodes recordings into flat int16 files, in parts, so that a stopped run resumes."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from harken import audio
from harken.paths import cached_folder
from harken.progress import track

_FILES_PER_PART = 4000


def decode(paths: Sequence[Path], description: str) -> list[NDArray[np.int16]]:
    """The samples of each file, as views of the cache on disk."""
    views: list[NDArray[np.int16]] = []
    for first in range(0, len(paths), _FILES_PER_PART):
        part = paths[first : first + _FILES_PER_PART]
        key = [f"{path.resolve()} {path.stat().st_size} {path.stat().st_mtime_ns}" for path in part]
        folder = cached_folder("corpora", key, partial(_write_part, part, description))
        samples = np.asarray(np.memmap(folder / "samples.raw", np.int16, "r"))
        views += np.split(samples, np.load(folder / "ends.npy"))[:-1]
    return views


def _write_part(paths: Sequence[Path], description: str, folder: Path) -> None:
    with (folder / "samples.raw").open("wb") as file:
        sizes = [
            file.write(audio.read(path).data) for path in track(paths, f"Decoding {description}")
        ]
    np.save(folder / "ends.npy", np.cumsum(sizes) // 2)
