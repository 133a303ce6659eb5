"""Forced alignment of many utterances at once, with pronunciation variants and optional pauses."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from harken.phonetics.inventory import INDEX, PHONEMES
from harken.phonetics.lexicon import Word

_IMPOSSIBLE = -1e9
_MAX_VARIANTS = 4
_PAUSE_COST = 4.0
# A phoneme lasts three frames or more: one in its first half, one in either, one in its second.
FIRST, EITHER, SECOND = range(3)


@dataclass(frozen=True)
class Alignment:
    """Rows of first frame, end frame and phoneme, and the mean score of the frames of speech."""

    segments: NDArray[np.int32]
    score: float


class _Graph:
    """The states of all utterances in a row. A junction collects the ways to end a word."""

    def __init__(self) -> None:
        self.columns: list[int] = []
        self.sources: list[int] = []  # a state, or ~junction
        self.junctions: list[list[int]] = []

    def add_word(self, base: int, variants: Sequence[Sequence[str]]) -> None:
        exits = []
        for variant in variants[:_MAX_VARIANTS]:
            source = ~(len(self.junctions) - 1)
            for phoneme in variant:
                for part in (FIRST, EITHER, SECOND):
                    self.columns.append(base + 3 * INDEX[phoneme] + part)
                    self.sources.append(source)
                    source = len(self.columns) - 1
            exits.append(source)
        exits.append(len(self.columns))
        self.columns.append(base)
        self.sources.append(~len(self.junctions))
        self.junctions.append(exits + exits[-1:] * (_MAX_VARIANTS + 1 - len(exits)))


def align(
    scores: Sequence[NDArray[np.float32]], transcripts: Sequence[Sequence[Word]]
) -> list[Alignment | None]:
    """Aligns each transcript with its log scores [frames, phonemes, 3]; None if it cannot fit."""
    graph, firsts, lasts = _Graph(), [], []
    width = 3 * len(PHONEMES)
    emissions = np.zeros((max(map(len, scores)), len(scores) * width), np.float32)
    for index, (score, words) in enumerate(zip(scores, transcripts, strict=True)):
        emissions[: len(score), index * width : (index + 1) * width] = score.reshape(-1, width)
        firsts.append(len(graph.columns))
        for variants in [(), *(word.pronunciations for word in words)]:
            graph.add_word(index * width, variants)
        lasts.append(len(graph.junctions) - 1)

    columns, exits = np.array(graph.columns), np.array(graph.junctions).T
    sources = np.array(graph.sources)
    sources = np.where(sources < 0, len(columns) + ~sources, sources)
    entry_cost = np.where(columns % width == 0, _PAUSE_COST, 0).astype(np.float32)
    best = np.full(len(columns), _IMPOSSIBLE, np.float32)
    best[firsts] = 0
    moved = np.empty((len(emissions), len(columns)), bool)
    endings = np.empty((len(emissions) + 1, *exits.shape), np.float32)
    for frame, emission in enumerate(emissions):
        endings[frame] = best[exits]
        entering = np.concatenate([best, endings[frame].max(0)])[sources] - entry_cost
        moved[frame] = entering > best
        best = np.maximum(best, entering) + emission[columns]
    endings[-1] = best[exits]

    def trace(frames: int, junction: int) -> Alignment | None:
        if endings[frames, :, junction].max() < _IMPOSSIBLE / 2:
            return None
        path, node = np.empty(frames, np.int64), len(columns) + junction
        for frame in range(frames - 1, -1, -1):
            if node >= len(columns):
                junction = node - len(columns)
                node = exits[endings[frame + 1, :, junction].argmax(), junction]
            path[frame] = node
            if moved[frame, node]:
                node = sources[node]
        phonemes, parts = np.divmod(columns[path] % width, 3)
        starts = np.flatnonzero((np.diff(path, prepend=-1) != 0) & (parts == FIRST))
        segments = np.stack([starts, np.append(starts[1:], frames), phonemes[starts]], 1)
        spoken = emissions[np.arange(frames), columns[path]][phonemes > 0]
        return Alignment(segments.astype(np.int32), float(spoken.mean()))

    return [trace(len(score), last) for score, last in zip(scores, lasts, strict=True)]
