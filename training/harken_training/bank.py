"""Decoded audio kept on disk, so that memory does not grow with the data."""

import threading
import weakref
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np

from harken import audio
from harken.audio import Samples
from harken.paths import cached_folder
from harken.progress import track

FILES_PER_PART = 4000
"""Each part is cached by itself, so that a stopped run resumes."""


def _stamp(path: Path) -> bytes:
    stat = path.stat()
    return f"{path.resolve()} {stat.st_size} {stat.st_mtime_ns}".encode(errors="replace")


def _write_part(paths: Sequence[Path], description: str, folder: Path) -> None:
    with (folder / "samples.raw").open("wb") as file:
        sizes = [
            sum(file.write(block.data) for block in audio.blocks(path))
            for path in track(paths, f"Decoding {description}")
        ]
    np.save(folder / "ends.npy", np.cumsum(sizes, dtype=np.int64) // 2)


class AudioBank:
    """Recordings in the cache, read by index or as random stretches."""

    def __init__(self, parts: Sequence[Path]) -> None:
        self.parts = parts
        self._part_ends = [np.load(part / "ends.npy") for part in parts]
        self._files = [(part / "samples.raw").open("rb") for part in parts]
        self._lock = threading.Lock()
        for file in self._files:
            weakref.finalize(self, file.close)
        self._part_starts = np.cumsum([0, *(ends[-1] for ends in self._part_ends)])
        lengths = (np.diff(ends, prepend=0) for ends in self._part_ends)
        self.lengths: np.ndarray = np.concatenate([np.empty(0, np.int64), *lengths])
        self._starts = np.cumsum(self.lengths) - self.lengths
        self.total_samples = int(self._part_starts[-1])

    @classmethod
    def from_files(cls, paths: Sequence[Path], description: str = "audio") -> "AudioBank":
        def cached(part: Sequence[Path]) -> Path:
            build = partial(_write_part, part, description)
            return cached_folder("corpora", map(_stamp, part), build)

        firsts = range(0, len(paths), FILES_PER_PART)
        return cls([cached(paths[first : first + FILES_PER_PART]) for first in firsts])

    def __len__(self) -> int:
        return len(self.lengths)

    def __getitem__(self, index: int) -> Samples:
        return self.part(index, 0, self.lengths[index])

    @property
    def hours(self) -> float:
        return self.total_samples / audio.SAMPLE_RATE / 3600

    def recording_at(self, positions: np.ndarray) -> np.ndarray:
        """The index of the recording that holds each of these samples."""
        return self._starts.searchsorted(positions, "right") - 1

    def views(self) -> list[Samples]:
        """Every recording as a view of the cache, by memory map."""
        views: list[Samples] = []
        for file, ends in zip(self._files, self._part_ends, strict=True):
            views += np.split(np.asarray(np.memmap(file.name, np.int16, "r")), ends)[:-1]
        return views

    def part(self, index: int, start: int, stop: int) -> Samples:
        """Samples `start` to `stop` of one recording, as far as it has them."""
        start, stop = max(start, 0), min(stop, self.lengths[index])
        return self.read(self._starts[index] + start, max(stop - start, 0))

    def read(self, start: int, count: int) -> Samples:
        """Up to `count` samples of all the recordings laid end to end."""
        samples = np.empty(count, np.int16)
        done = 0
        part = int(self._part_starts.searchsorted(start, "right")) - 1
        with self._lock:
            while done < count and part < len(self._files):
                self._files[part].seek(2 * int(start + done - self._part_starts[part]))
                done += self._files[part].readinto(samples[done:].data) // 2
                part += 1
        return samples[:done]

    def stretch(self, rng: np.random.Generator, count: int) -> Samples:
        """`count` samples from anywhere in the bank, repeated if it has fewer."""
        samples = self.read(int(rng.integers(max(self.total_samples - count, 0) + 1)), count)
        return samples if len(samples) == count else np.resize(samples, count)
