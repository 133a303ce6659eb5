"""Real speech and noise that must not fire: most to learn from, and a fifth to set thresholds by.

The audio of each folder is laid end to end and cut into chunks of equal length. Their features
are worked out once, whatever the words.
"""

import functools
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from harken import frontend
from harken.audio import SAMPLE_RATE, Samples
from harken.errors import HarkenError
from harken.frontend import FrontEndSettings
from harken.paths import cached_folder
from harken.progress import track
from harken.text import Transcript
from harken_training import corpora
from harken_training.augment import Augmenter, Conditions
from harken_training.bank import AudioBank
from harken_training.corpora.transcripts import Transcripts

CHUNK_SAMPLES = 9 * SAMPLE_RATE
CHUNK_HOURS = CHUNK_SAMPLES / SAMPLE_RATE / 3600

_SHARES = 20
_HELD_BACK = (2, 7, 12, 17)
"""The shares are long, so that few speakers are on both sides."""
_CHUNKS_AT_ONCE = 100
_TAPE_CONDITIONS = Conditions(room=0.2, noise=0.5, snr_db=(8, 40), level_db=(-45, -10))


class Moment(NamedTuple):
    corpus: int
    sample: int


class Corpus:
    """One folder."""

    def __init__(self, folder: Path, front_end: FrontEndSettings) -> None:
        self._name, self._front_end = folder.name, front_end
        transcripts, self.paths = Transcripts(folder), corpora.recordings_in(folder)
        self.texts = [transcripts.speaker_and_text(path)[1] for path in self.paths]
        self.bank = AudioBank.from_files(self.paths, folder.name)
        self.chunks = -(-self.bank.total_samples // CHUNK_SAMPLES)
        if not self.chunks:
            raise HarkenError(f"the recordings in {folder} are empty")

    @functools.cached_property
    def tape(self) -> NDArray[np.int8]:
        """[chunks, frames, bands]: their features, under varied conditions."""
        # The names of the bank's parts already change with any recording.
        key = [repr(self._front_end), *(part.name for part in self.bank.parts)]
        file = cached_folder("tapes", key, self._write_tape) / "tape"
        return np.asarray(np.memmap(file, np.int8, "r")).reshape(
            self.chunks, -1, self._front_end.bands
        )

    def read(self, start: int, count: int) -> Samples:
        """Samples, with silence before the first and after the last."""
        early = min(max(-start, 0), count)
        samples = self.bank.read(max(start, 0), count - early)
        return np.pad(samples, (early, count - early - len(samples)))

    def saying(self, texts: Sequence[str]) -> NDArray[np.bool_]:
        """For each chunk, whether a transcript says that it may hold one of `texts`."""
        wanted = [text + ending for text in texts for ending in ("", "'s")]
        found, lengths = np.zeros(self.chunks, bool), self.bank.lengths
        for text, length, end in zip(self.texts, lengths, np.cumsum(lengths), strict=True):
            if any(map(Transcript(text).mentions, wanted)):
                found[(end - length) // CHUNK_SAMPLES : -(-end // CHUNK_SAMPLES)] = True
        return found

    def _write_tape(self, folder: Path) -> None:
        rng, augment = np.random.default_rng(0), Augmenter(_TAPE_CONDITIONS)
        count = self._front_end.samples(CHUNK_SAMPLES // self._front_end.step)
        with (folder / "tape").open("wb") as file:
            for index in track(range(self.chunks), f"Preparing {self._name}"):
                heard = augment(rng, self.read(index * CHUNK_SAMPLES, count))
                file.write(frontend.features(self._front_end, heard).data)


class Background:
    """The folders, less whatever says one of `texts`. A chunk is named by a row (corpus, index)."""

    def __init__(
        self,
        folders: Sequence[Path],
        texts: Sequence[str],
        front_end: FrontEndSettings,
        least_seconds: int,
    ) -> None:
        self.front_end = front_end
        self.corpora = [Corpus(one, front_end) for one in dict.fromkeys(map(Path.resolve, folders))]
        rows, held_back = [], []
        for number, corpus in enumerate(self.corpora):
            indices = np.flatnonzero(~corpus.saying(texts))
            rows.append(np.column_stack([np.full(len(indices), number), indices]))
            held_back.append(np.isin(indices * _SHARES // corpus.chunks, _HELD_BACK))
        chunks, held = np.concatenate(rows), np.concatenate(held_back)
        # So few chunks may all miss the shares that are held back.
        held[-1:] |= not held.any()
        recorded = sum(corpus.bank.total_samples for corpus in self.corpora)
        seconds = min(len(chunks) * CHUNK_SAMPLES, recorded) // SAMPLE_RATE
        if seconds < least_seconds or held.all():
            said = len(chunks) < sum(corpus.chunks for corpus in self.corpora)
            besides = f" besides recordings whose transcript has {' or '.join(texts)}" * said
            raise HarkenError(
                f"the background has only {seconds} s{besides}; give {least_seconds} s at least, "
                "and hours if you can"
            )
        self.training, self.held_back = chunks[~held], chunks[held]

    @property
    def paths(self) -> list[Path]:
        return [path for corpus in self.corpora for path in corpus.paths]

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
            yield self.corpora[corpus].read(first * CHUNK_SAMPLES, count * CHUNK_SAMPLES)

    def anywhere(self, rng: np.random.Generator) -> Moment:
        """The start of a frame in the part that is for training."""
        corpus, index = self.training[rng.integers(len(self.training))]
        step = self.front_end.step
        return Moment(corpus, index * CHUNK_SAMPLES + rng.integers(CHUNK_SAMPLES // step) * step)

    def stretch(self, rng: np.random.Generator, count: int) -> Samples:
        """`count` samples from the part that is for training, repeated if a chunk has fewer."""
        corpus, index = self.training[rng.integers(len(self.training))]
        start = index * CHUNK_SAMPLES + rng.integers(max(CHUNK_SAMPLES - count, 1))
        samples = self.corpora[corpus].read(start, min(count, CHUNK_SAMPLES))
        return samples if len(samples) == count else np.resize(samples, count)

    def samples_around(self, moment: Moment, before: int, after: int) -> Samples:
        return self.corpora[moment.corpus].read(moment.sample - before, before + after)

    def frames_around(self, moment: Moment, before: int, after: int) -> NDArray[np.int8]:
        frames = moment.sample // self.front_end.step + np.arange(-before, after)
        tape = self.corpora[moment.corpus].tape.reshape(-1, self.front_end.bands)
        return tape.take(frames, axis=0, mode="clip")
