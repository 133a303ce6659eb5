"""Real speech and noise without the phrase: most to learn from, and a fifth to set thresholds by.

The audio of each folder is laid end to end and cut into chunks of equal length. Their features
are worked out once, whatever the phrase.
"""

import functools
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from harken import frontend
from harken.audio import SAMPLE_RATE, Samples
from harken.datasets.named import Download
from harken.errors import HarkenError
from harken.paths import cached_folder
from harken.progress import track
from harken.text import Transcript
from harken_training import corpora
from harken_training.augment import Augmenter, Conditions
from harken_training.bank import AudioBank
from harken_training.keywords.background import HELD_BACK, SHARES
from harken_training.phonemes.network import FRONT_END, STRIDE
from harken_training.tuning import backbone

CHUNK_FRAMES = 900
CHUNK_STEPS = CHUNK_FRAMES // STRIDE
CHUNK_SAMPLES = CHUNK_FRAMES * FRONT_END.step
CHUNK_HOURS = CHUNK_SAMPLES / SAMPLE_RATE / 3600
LEAST_MINUTES = 5

_OPENSLR = "https://www.openslr.org/resources/12"
# The checksums are those that torchaudio's LIBRISPEECH loader checks.
DEFAULT_CORPORA = (
    Download(
        "LibriSpeech dev-other",
        f"{_OPENSLR}/dev-other.tar.gz",
        "12661c48e8c3fe1de2c1caa4c3e135193bfb1811584f11f569dd12645aa84365",
        "CC BY 4.0",
    ),
    Download(
        "LibriSpeech test-other",
        f"{_OPENSLR}/test-other.tar.gz",
        "d09c181bba5cf717b3dee7d4d592af11a3ee3a09e08ae025c5506f6ebe961c29",
        "CC BY 4.0",
    ),
)

_CHUNKS_AT_ONCE = 100
_TAPE_CONDITIONS = Conditions(room=0.2, noise=0.5, snr_db=(8, 40), level_db=(-45, -10))
_SPEECH_SHARE = 0.04
_LEAST_NOISE, _CHECKED_SAMPLES, _MOST_CHECKED = 2 * SAMPLE_RATE, 6 * SAMPLE_RATE, 400


class Corpus:
    """One folder."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        utterances = corpora.load(folder)
        self.paths = [each.path for each in utterances]
        self.texts = [each.text for each in utterances]
        self.bank = AudioBank.from_files(self.paths, folder.name)
        self.chunks = -(-self.bank.total_samples // CHUNK_SAMPLES)
        if not self.chunks:
            raise HarkenError(f"the recordings in {folder} are empty")
        self._ends = np.cumsum(self.bank.lengths)

    @functools.cached_property
    def tape(self) -> NDArray[np.int8]:
        """[frames, bands]: the features of all chunks, under varied conditions."""
        folder = cached_folder("wake-features", self._key, self._write_tape)
        return np.asarray(np.memmap(folder / "tape", np.int8, "r")).reshape(-1, FRONT_END.bands)

    def chunk(self, index: int) -> Samples:
        wanted = FRONT_END.samples(CHUNK_FRAMES)
        samples = self.bank.read(index * CHUNK_SAMPLES, wanted)
        return np.pad(samples, (0, wanted - len(samples)))

    def saying(self, texts: Sequence[str]) -> NDArray[np.bool_]:
        """For each chunk, whether a transcript says that it may hold one of `texts`."""
        wanted = [text + ending for text in texts for ending in ("", "'s")]
        found = np.zeros(self.chunks, bool)
        for text, length, end in zip(self.texts, self.bank.lengths, self._ends, strict=True):
            if any(map(Transcript(text).mentions, wanted)):
                found[(end - length) // CHUNK_SAMPLES : -(-end // CHUNK_SAMPLES)] = True
        return found

    def noise_paths(self) -> list[Path]:
        """Recordings in which nobody speaks, of a sample of those that have no transcript."""
        unknown = np.flatnonzero(
            [not text for text in self.texts] & (self.bank.lengths > _LEAST_NOISE)
        )
        sample = unknown[:: len(unknown) // _MOST_CHECKED + 1]

        def is_noise(index: int) -> bool:
            odds = backbone.phonemes_in(self.bank.part(index, 0, _CHECKED_SAMPLES))
            return bool(np.mean(odds[:, 1:].max(axis=1) > 0.5) < _SPEECH_SHARE)

        return [self.paths[index] for index in sample if is_noise(index)]

    @property
    def _key(self) -> list[str | bytes]:
        stamps = [f"{path.resolve()!r} {path.stat().st_mtime_ns}" for path in self.paths]
        return ["1", repr(FRONT_END), self.bank.lengths.tobytes(), *stamps]

    def _write_tape(self, folder: Path) -> None:
        rng, augment = np.random.default_rng(0), Augmenter(_TAPE_CONDITIONS)
        with (folder / "tape").open("wb") as file:
            for index in track(range(self.chunks), f"Preparing {self.folder.name}"):
                file.write(frontend.features(FRONT_END, augment(rng, self.chunk(index))).data)


class Background:
    """The folders, or else the default corpora, less whatever says one of `texts`.

    A chunk is named by a row (corpus, index).
    """

    def __init__(self, folders: Sequence[Path], texts: Sequence[str]) -> None:
        folders = folders or [corpus.fetch() for corpus in DEFAULT_CORPORA]
        self.corpora = [Corpus(folder) for folder in dict.fromkeys(map(Path.resolve, folders))]
        rows, held_back = [], []
        for number, corpus in enumerate(self.corpora):
            indices = np.flatnonzero(~corpus.saying(texts))
            rows.append(np.column_stack([np.full(len(indices), number), indices]))
            held_back.append(np.isin(indices * SHARES // corpus.chunks, HELD_BACK))
        chunks, held = np.concatenate(rows), np.concatenate(held_back)
        self.training, self.held_back = chunks[~held], chunks[held]
        minutes = len(chunks) * CHUNK_HOURS * 60
        if minutes < LEAST_MINUTES or not len(self.held_back):
            raise HarkenError(
                f"the background has only {minutes:.1f} minutes without the phrase; give hours of "
                "speech, or leave out --background to download some"
            )

    def held_back_audio(self, most_hours: float) -> Iterator[Samples]:
        """Unbroken stretches of a few minutes, spread evenly if there are too many."""
        breaks = np.flatnonzero((np.diff(self.held_back, axis=0) != (0, 1)).any(axis=1)) + 1
        pieces = [
            run[first : first + _CHUNKS_AT_ONCE]
            for run in np.split(self.held_back, breaks)
            for first in range(0, len(run), _CHUNKS_AT_ONCE)
        ]
        share = min(1, most_hours / (len(self.held_back) * CHUNK_HOURS))
        for index in np.linspace(0, len(pieces) - 1, round(len(pieces) * share)).astype(int):
            (corpus, first), count = pieces[index][0], len(pieces[index])
            yield self.corpora[corpus].bank.read(first * CHUNK_SAMPLES, count * CHUNK_SAMPLES)

    def speech(self, rng: np.random.Generator, count: int) -> Samples:
        """`count` samples from anywhere in the part that is for training."""
        corpus, index = self.training[rng.integers(len(self.training))]
        start = index * CHUNK_SAMPLES + rng.integers(CHUNK_SAMPLES - count)
        return self.read(corpus, start, count)

    def read(self, corpus: int, start: int, count: int) -> Samples:
        """Samples of a corpus, with silence before its start and after its end."""
        early = min(max(-start, 0), count)
        samples = self.corpora[corpus].bank.read(max(start, 0), count - early)
        return np.pad(samples, (early, count - early - len(samples)))
