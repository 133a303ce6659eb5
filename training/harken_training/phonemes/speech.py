"""The transcribed speech of some corpora, split by speaker, with phoneme boundaries."""

import zlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from harken.errors import HarkenError
from harken.phonetics.inventory import PHONEMES
from harken.phonetics.labels import find_labels, read_labels
from harken.phonetics.lexicon import Word, look_up
from harken.text import split_words
from harken_training import corpora

_VALIDATION_ONE_IN = 16


@dataclass(eq=False)
class Labelled:
    """An utterance and its rows of first sample, end sample and phoneme, once they are known."""

    utterance: corpora.Utterance
    words: list[Word]
    segments: NDArray[np.int32] | None
    given: bool
    """The corpus came with these boundaries, so they are never aligned again."""

    @property
    def spoken(self) -> NDArray[np.int32]:
        """The segments that are not silence."""
        if self.segments is None:
            return np.zeros((0, 3), np.int32)
        return self.segments[self.segments[:, 2] > 0]

    @property
    def word_bounds(self) -> NDArray[np.intp]:
        """The rows of `spoken` that begin a word, as far as they can be told, and its length."""
        said = tuple(PHONEMES[index] for index in self.spoken[:, 2].tolist())
        paths = {0: [0]}
        for word in self.words:
            longer = {
                at + len(variant): [*path, at + len(variant)]
                for at, path in paths.items()
                for variant in word.pronunciations
                if said[at : at + len(variant)] == variant
            }
            if not longer:
                break
            paths = longer
        return np.unique([*paths[max(paths)], len(said)])


def _labelled(utterance: corpora.Utterance) -> Labelled | None:
    try:
        words = [look_up(word) for word in split_words(utterance.text)]
    except HarkenError:
        return None
    if labels := find_labels(utterance.path):
        return Labelled(utterance, words, np.array(read_labels(labels), np.int32), given=True)
    return Labelled(utterance, words, None, given=False) if words else None


def gather(
    folders: Sequence[Path], without_speakers: Collection[str], without_clips: Collection[str]
) -> tuple[list[Labelled], list[Labelled]]:
    """Training and validation utterances. `without_clips` names whole transcripts to leave out."""
    training: list[Labelled] = []
    validation: list[Labelled] = []
    for folder in folders:
        for utterance in corpora.load(folder):
            text = utterance.text.lower()
            if utterance.speaker in without_speakers or (text and text in without_clips):
                continue
            if labelled := _labelled(utterance):
                held_out = zlib.crc32(utterance.speaker.encode()) % _VALIDATION_ONE_IN == 0
                (validation if held_out else training).append(labelled)
    if not training or not validation:
        raise HarkenError(
            f"found {len(training)} transcribed recordings to train on and {len(validation)} to "
            f"validate on, which takes one speaker in {_VALIDATION_ONE_IN}; add a larger corpus"
        )
    return training, validation
