"""Recordings that must not fire: most to learn from, and a fifth to set thresholds by."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from harken.audio import SAMPLE_RATE, Samples
from harken.errors import HarkenError
from harken.text import Transcript
from harken_training import corpora
from harken_training.bank import AudioBank

SHARES = 20
HELD_BACK = (2, 7, 12, 17)
"""The shares are long, so that few speakers are on both sides."""
LEAST_SECONDS = 30


@dataclass(frozen=True)
class Speech:
    """Some of the equal shares of the background's recordings, laid end to end."""

    bank: AudioBank
    said: NDArray[np.bool_]
    """[recordings, words]: whether the transcript has the word."""
    shares: Sequence[int]

    @property
    def share_samples(self) -> int:
        return self.bank.total_samples // SHARES

    def somewhere(self, rng: np.random.Generator, count: int) -> int:
        """Where a stretch of `count` samples, or else a whole share, may start."""
        share = self.shares[int(rng.integers(len(self.shares)))]
        spare = max(self.share_samples - count, 0)
        return share * self.share_samples + int(rng.integers(spare + 1))

    def stretch(self, rng: np.random.Generator, count: int) -> Samples:
        samples = self.bank.read(self.somewhere(rng, count), min(count, self.share_samples))
        return samples if len(samples) == count else np.resize(samples, count)

    def is_said(
        self, positions: NDArray[np.integer], words: NDArray[np.integer]
    ) -> NDArray[np.bool_]:
        """Whether each word is in the transcript of the recording at its position."""
        return self.said[self.bank.recording_at(positions), words]


def read_background(places: Sequence[Path], words: Sequence[str]) -> tuple[Speech, Speech]:
    """The part to train on and the part held back, of these files and folders."""
    banks, texts = [], []
    for place in places:
        found = [(one.path, one.text) for one in corpora.load(place)]
        banks.append(AudioBank.from_files([path for path, _ in found], place.name))
        texts += [Transcript(text) for _, text in found]
    bank = AudioBank([part for one in banks for part in one.parts])
    if bank.total_samples < LEAST_SECONDS * SAMPLE_RATE:
        raise HarkenError(
            f"{places[0]} is too short for a background; give {LEAST_SECONDS} s at least, and "
            "hours if you can"
        )
    said = np.array([[text.mentions(word) > 0 for word in words] for text in texts])
    training = [share for share in range(SHARES) if share not in HELD_BACK]
    return Speech(bank, said, training), Speech(bank, said, HELD_BACK)
