"""A phrase pieced together from real speakers, out of runs of its phonemes in the background.

Synthetic voices are few and clean. These clips are neither, so "sounds real" is no longer a sign
that the phrase was not said.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from harken.audio import SAMPLE_RATE
from harken.phonetics.inventory import INDEX, Pronunciation
from harken_training.augment import clipped_pcm, loudness
from harken_training.phonemes.network import FRONT_END, STRIDE
from harken_training.wake.background import CHUNK_STEPS, Background
from harken_training.wake.material import Clip

_STEP = STRIDE * FRONT_END.step
_FADE = np.linspace(0, 1, SAMPLE_RATE // 100, dtype=np.float32)
_LEAST_PROBABILITY = 0.45
_LONGEST_RUN = 5
_MOST_PIECES = 400
_LEAST_PIECES = 12


class _Piece(NamedTuple):
    corpus: int
    start: int
    stop: int


class Splicer:
    """Finds the runs once; each call joins a new choice of them, in the middle of a phoneme."""

    def __init__(self, background: Background, pronunciations: Sequence[Pronunciation]) -> None:
        self._background = background
        self._read_phonemes()
        spellings = (bytes(INDEX[phoneme] for phoneme in each) for each in pronunciations)
        self._plans = [plan for spelling in spellings if (plan := self._plan(spelling))]

    def __bool__(self) -> bool:
        return bool(self._plans)

    def __call__(self, rng: np.random.Generator) -> Clip:
        plan = self._plans[rng.integers(len(self._plans))]
        wave, at = np.zeros(len(_FADE), np.float32), 0
        while at in plan:
            stops = list(plan[at])
            odds = np.array([(stop - at) ** 2 for stop in stops])
            stop = rng.choice(stops, p=odds / odds.sum())
            corpus, first, last = plan[at][stop][rng.integers(len(plan[at][stop]))]
            # Levelled by what is said around it, so that a weak consonant stays weak.
            margin = SAMPLE_RATE // 4
            around = self._background.read(corpus, first - margin, last - first + 2 * margin)
            piece = around.astype(np.float32)
            piece = piece[margin : len(_FADE) - margin] * (3000 / max(loudness(piece), 1))
            piece[: len(_FADE)] *= _FADE
            piece[-len(_FADE) :] *= _FADE[::-1]
            wave[-len(_FADE) :] += piece[: len(_FADE)]
            wave, at = np.concatenate([wave, piece[len(_FADE) :]]), stop
        return Clip(clipped_pcm(wave), 0, len(wave))

    def _read_phonemes(self) -> None:
        """The training chunks as one text, with the place and the certainty of each letter."""
        chunks = self._background.training
        heard = np.concatenate(
            [self._background.corpora[c].heard[i * CHUNK_STEPS :][:CHUNK_STEPS] for c, i in chunks]
        )
        heard[::CHUNK_STEPS] = 0  # No run may cross from one chunk into another.
        self._starts = np.flatnonzero(np.diff(heard[:, 0], prepend=1))
        self._text = heard[self._starts, 0].tobytes()
        self._lengths = np.diff(self._starts, append=len(heard))
        self._sure = np.maximum.reduceat(heard[:, 1], self._starts) / 255

    def _plan(self, spelling: bytes) -> dict[int, dict[int, list[_Piece]]]:
        """The pieces from each phoneme to later ones, of those that lead on to the last."""
        last = len(spelling) - 1
        plan: dict[int, dict[int, list[_Piece]]] = {}
        for first in reversed(range(last)):
            for stop in range(first + 1, min(first + _LONGEST_RUN, last + 1)):
                if stop == last or stop in plan:
                    pieces = self._pieces(spelling[first : stop + 1], first == 0, stop == last)
                    if len(pieces) >= _LEAST_PIECES:
                        plan.setdefault(first, {})[stop] = pieces
        return plan if 0 in plan else {}

    def _pieces(self, run: bytes, opens: bool, closes: bool) -> list[_Piece]:
        found = np.array([match.start() for match in re.finditer(re.escape(run), self._text)], int)
        found = found[(found > 0) & (found + len(run) < len(self._text))]
        letters = found[:, None] + np.arange(len(run))
        sure = self._sure[letters].min(axis=1, initial=1)
        # Slow speech, and words at the edge of a pause, are more like a phrase said by itself.
        text = np.frombuffer(self._text, np.uint8)
        merit = sure + 0.05 * np.minimum(self._lengths[letters], 5).mean(axis=1)
        merit += 0.3 * (opens & (text[found - 1] == 0)) + 0.3 * (
            closes & (text[found + len(run)] == 0)
        )
        order = np.argsort(-merit)
        pieces = []
        for first in found[order[sure[order] >= _LEAST_PROBABILITY][:_MOST_PIECES]]:
            last = first + len(run) - 1
            start = self._starts[first] + (0 if opens else self._lengths[first] / 2)
            stop = self._starts[last] + self._lengths[last] * (1 if closes else 0.5)
            corpus, index = self._background.training[self._starts[first] // CHUNK_STEPS]
            shift = (index - self._starts[first] // CHUNK_STEPS) * CHUNK_STEPS
            pieces.append(_Piece(corpus, int((start + shift) * _STEP), int((stop + shift) * _STEP)))
        return pieces
