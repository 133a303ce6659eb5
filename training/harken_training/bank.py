"""Decoded audio kept on disk, so that memory does not grow with the data."""

import threading
import weakref
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import numpy as np

from harken import audio
from harken.audio import Samples
from harken.paths import cached_folder
from harken.progress import track


class AudioBank:
    """Recordings in one file of the cache, read by index or as random stretches."""

    def __init__(self, folder: Path) -> None:
        self.lengths: np.ndarray = np.load(folder / "lengths.npy")
        self._ends = np.cumsum(self.lengths)
        self.total_samples = int(self.lengths.sum())
        self._file = (folder / "samples.pcm").open("rb")
        self._lock = threading.Lock()
        weakref.finalize(self, self._file.close)

    @classmethod
    def cached(
        cls, key_parts: Iterable[str | bytes], recordings: Callable[[], Iterable[Iterable[Samples]]]
    ) -> "AudioBank":
        """The bank for this key. The first time, `recordings` gives each one as blocks."""

        def build(folder: Path) -> None:
            with (folder / "samples.pcm").open("wb") as file:
                sizes = [sum(file.write(block.data) for block in one) for one in recordings()]
            np.save(folder / "lengths.npy", np.array(sizes, np.int64) // 2)

        return cls(cached_folder("audio", key_parts, build))

    @classmethod
    def from_files(cls, paths: Sequence[Path], description: str = "Reading audio") -> "AudioBank":
        stats = ((path.absolute(), path.stat()) for path in paths)
        key = (f"{path!r} {stat.st_size} {stat.st_mtime_ns}" for path, stat in stats)
        return cls.cached(key, lambda: map(audio.blocks, track(paths, description)))

    def __len__(self) -> int:
        return len(self.lengths)

    def __getitem__(self, index: int) -> Samples:
        return self.part(index, 0, self.lengths[index])

    @property
    def hours(self) -> float:
        return self.total_samples / audio.SAMPLE_RATE / 3600

    def part(self, index: int, start: int, stop: int) -> Samples:
        """Samples `start` to `stop` of one recording, as far as it has them."""
        length = self.lengths[index]
        start, stop = max(start, 0), min(stop, length)
        return self.read(self._ends[index] - length + start, max(stop - start, 0))

    def read(self, start: int, count: int) -> Samples:
        """Up to `count` samples of all the recordings laid end to end."""
        samples = np.empty(count, np.int16)
        with self._lock:
            self._file.seek(2 * int(start))
            size = self._file.readinto(samples.data)
        return samples[: size // 2]

    def stretch(self, rng: np.random.Generator, count: int) -> Samples:
        """`count` samples from anywhere in the bank, repeated if it has fewer."""
        samples = self.read(int(rng.integers(max(self.total_samples - count, 0) + 1)), count)
        return samples if len(samples) == count else np.resize(samples, count)
