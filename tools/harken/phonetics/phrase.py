"""A typed phrase and the pronunciations that the decoder listens for."""

import itertools
import re
from collections.abc import Sequence
from dataclasses import dataclass

import msgspec

from harken.errors import HarkenError
from harken.phonetics.inventory import Pronunciation
from harken.phonetics.lexicon import Word, look_up, parse_override, transcribe
from harken.phonetics.settings import MAX_PHRASES, MAX_STATES, DecoderSettings
from harken.phonetics.twins import FILLERS, twins_of
from harken.text import split_words

MAX_PHONEMES = 40
_MAX_LETTERS = 100
_MAX_VARIANTS = 4
_FILLERS_HEEDED = 4
_MAX_TWINS = 12
"""Each costs a quarter of a percent of the whole pipeline."""
_SPOKEN_SIGN = re.compile(r"\d[.,:/]\d|(?<!\S)[-.]\d|[$€£¥#°]")
"""Signs that change what is said, in more than one way, and that `split_words` drops."""


@dataclass(frozen=True)
class Phrase:
    """`variants` are ways to say the whole phrase, word by word, the commonest first."""

    words: tuple[Word, ...]
    variants: tuple[tuple[Pronunciation, ...], ...]

    @classmethod
    def of(cls, words: Sequence[Word], max_variants: int = _MAX_VARIANTS) -> "Phrase":
        # Every word's commonest way first, then those that differ from it least.
        ranks = [(0,) * len(words)]
        for place, word in enumerate(words):
            others = itertools.product(ranks, range(1, len(word.pronunciations)))
            ranks += [(*rank[:place], other, *rank[place + 1 :]) for rank, other in others]
            ranks = sorted(ranks, key=sum)[:max_variants]
        variants = (
            tuple(word.pronunciations[index] for word, index in zip(words, rank, strict=True))
            for rank in ranks
        )
        return cls(tuple(words), tuple(variants))

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)

    @property
    def chains(self) -> list[Pronunciation]:
        """The variants without their word boundaries."""
        return [sum(variant, ()) for variant in self.variants]

    @property
    def length(self) -> int:
        return max(map(len, self.chains))

    @property
    def spellings(self) -> tuple[str, ...]:
        """The variants as DecoderSettings stores them."""
        return tuple(map(_spelling, self.variants))


def _spelling(words: Sequence[Pronunciation]) -> str:
    return " | ".join(map(" ".join, words))


def listening_for(phrases: Sequence[Phrase], settings: DecoderSettings) -> DecoderSettings:
    return msgspec.structs.replace(
        settings,
        phrases=tuple(phrase.spellings for phrase in phrases),
        twins=_twin_spellings(phrases) if settings.twin_margin else msgspec.UNSET,
    )


def _twins(phrase: Phrase) -> list[list[Pronunciation]]:
    """With a word slipped in after the first, or with one replaced by its twin."""
    first, *rest = words = phrase.variants[0]
    fillers = (look_up(word).pronunciations[0] for word in FILLERS[:_FILLERS_HEEDED] if rest)
    return [
        *([first, filler, *rest] for filler in fillers),
        *([*words[:place], twin, *words[place + 1 :]] for place, twin, _ in twins_of(words)),
    ][:_MAX_TWINS]


def _twin_spellings(phrases: Sequence[Phrase]) -> tuple[tuple[str, ...], ...]:
    """For each phrase, its twins. They take turns at the room that the decoder has left."""
    room = MAX_STATES - sum(1 + sum(map(len, phrase.chains)) for phrase in phrases)
    chosen: list[list[str]] = [[] for _ in phrases]
    for turn in itertools.zip_longest(*map(_twins, phrases)):
        for own, twin in zip(chosen, turn, strict=True):
            if twin and (states := sum(map(len, twin))) <= room:
                own.append(_spelling(twin))
                room -= states
    return tuple(map(tuple, chosen))


def parse_phrases(texts: Sequence[str], overrides: Sequence[str] = ()) -> list[Phrase]:
    """The different phrases among `texts`, with as many variants as the decoder has room for."""
    for text in texts:
        if len(text) > _MAX_LETTERS:
            raise HarkenError(
                f"{text[:30]!r}... is too long; a phrase has up to {_MAX_LETTERS} letters"
            )
        if sign := _SPOKEN_SIGN.search(text):
            raise HarkenError(
                f"cannot tell how {sign[0]!r} in {text!r} is said; write the phrase out in words"
            )
    unique = {tuple(split_words(text)): text for text in texts}
    if not 1 <= len(unique) <= MAX_PHRASES:
        raise HarkenError(f"a model listens for 1 to {MAX_PHRASES} phrases, not {len(unique)}")
    for word, _ in map(parse_override, overrides):
        if not any(word in words for words in unique):
            raise HarkenError(f"--say names {word!r}, which is not among the words")
    transcripts = [transcribe(text, tuple(overrides)) for text in unique.values()]
    for max_variants in range(_MAX_VARIANTS, 0, -1):
        phrases = [Phrase.of(words, max_variants) for words in transcripts]
        if sum(len(chain) for phrase in phrases for chain in phrase.chains) <= MAX_STATES:
            break
    for phrase in phrases:
        if phrase.length > MAX_PHONEMES:
            raise HarkenError(
                f"{phrase.text!r} is too long; a phrase has up to {MAX_PHONEMES} phonemes"
            )
    for first, second in itertools.combinations(phrases, 2):
        if first.chains[0] == second.chains[0]:
            raise HarkenError(f"{first.text!r} and {second.text!r} sound the same; keep one")
    return phrases
