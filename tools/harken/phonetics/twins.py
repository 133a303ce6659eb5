"""Twins: real words that are one consonant away from a word, as "martin" is from "marvin"."""

import functools
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from harken.phonetics.inventory import CONSONANTS, VOWELS, Pronunciation, unlike
from harken.phonetics.lexicon import dictionary

FILLERS = (
    "there", "you", "the", "my", "dear", "mister", "old", "now", "and", "to", "it's", "that", "all",
    "look", "is", "for", "with", "not", "this", "big",
)  # fmt: skip
"""Words that slip in between those of a phrase, the likeliest first."""

_WITHOUT_STRESS = str.maketrans("", "", "012")


class Twin(NamedTuple):
    place: int
    """Of the word in the phrase."""
    phonemes: Pronunciation
    spellings: list[str]


def _key(phonemes: str) -> str:
    # The dictionary writes one weak vowel in two ways.
    return phonemes.translate(_WITHOUT_STRESS).replace("IH", "AH")


@functools.cache
def _spellings() -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for word, variants in dictionary().items():
        for variant in variants:
            found.setdefault(_key(variant), []).append(word)
    return found


def twins_of(words: Sequence[Pronunciation]) -> list[Twin]:
    """Where a syllable begins with another consonant. Those with the most spellings come first.

    A single word needs all its sounds to stand out from other speech, and gets none. Several words
    do not, and would fire on "hey martin" as on "hey marvin". The phrase's first sound and the ends
    of syllables are too often lost to go by.
    """
    twins = []
    for place, word in enumerate(words if len(words) > 1 else ()):
        for at, (phoneme, following) in enumerate(pairwise(word)):
            if (place or at) and phoneme in CONSONANTS and following in VOWELS:
                for other in unlike(phoneme):
                    changed = (*word[:at], other, *word[at + 1 :])
                    if spellings := _spellings().get(_key(" ".join(changed))):
                        twins.append(Twin(place, changed, spellings))
    return sorted(twins, key=lambda twin: -len(twin.spellings))
