# ruff: noqa: RUF001, RUF002
"""A typed phrase and the ways to pronounce it, in IPA."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from harken.errors import HarkenError
from harken.phonetics import espeak, lexicon
from harken.progress import console
from harken.text import split_words
from harken_training.synthesis import ipa

MAX_PHONEMES = 30

_LANGUAGE_SWITCH = re.compile(r"\([a-z-]+\)")
# What eSpeak NG says in English for a character that the language cannot read.
_SPELT_OUT = "lˈɛ[tɾ][əɚ]|lˌɛ[tɾ][əɚ]"


@dataclass(frozen=True)
class Phrase:
    """Words in a language. `overrides` pairs words with their IPA."""

    text: str
    language: str = "en"
    overrides: tuple[tuple[str, str], ...] = ()

    @classmethod
    def parse(cls, text: str, language: str = "en", say: Sequence[str] = ()) -> "Phrase":
        """Checks what a user typed. `say` holds "word=W ER D" or "word=/wɜːd/"."""
        language = language.lower().replace("_", "-")
        if not language or not espeak.voices(language):
            raise HarkenError(f"no voice speaks {language!r}; use a code such as en, de or pt-br")
        words = split_words(text)
        overrides = tuple(pair for pair in map(_parse_override, say) if pair[0] in words)
        phrase = cls(" ".join(text.split()), language, overrides)
        if not words or not ipa.phonemes(phrase.ipa()):
            raise HarkenError(f"the phrase {text!r} has no words; type what is to be said")
        if len(ipa.phonemes(phrase.ipa())) > MAX_PHONEMES:
            raise HarkenError(f"{text!r} is too long; a phrase has up to {MAX_PHONEMES} phonemes")
        for word in set(words) - dict(overrides).keys():
            if not word.isascii() and re.search(_SPELT_OUT, espeak.ipa(word, phrase.accent)):
                raise HarkenError(
                    f"cannot pronounce {word!r} in the language {language!r}; "
                    f'choose its --language, or give IPA with --say "{word}=/.../"'
                )
        return phrase

    @property
    def english(self) -> bool:
        return self.language.partition("-")[0] == "en"

    @property
    def accent(self) -> str:
        """The eSpeak NG voice of the standard pronunciation."""
        return "en-us" if self.language == "en" else self.language

    @property
    def label(self) -> str:
        return "_".join(split_words(self.text))

    def ipa(self, accent: str | None = None, rng: np.random.Generator | None = None) -> str:
        """The standard pronunciation or, given `rng`, any of the known ones."""
        accent = accent or self.accent
        from_dictionary = self.english and accent == "en-us" and (not rng or rng.random() < 0.5)
        if not from_dictionary and not self.overrides:
            return _read(self.text, accent)
        spoken = []
        for word in split_words(self.text):
            variants = [given for spelling, given in self.overrides if spelling == word]
            if from_dictionary and not variants:
                variants = [ipa.from_arpabet(each) for each in lexicon.pronunciations(word)]
            variants = variants or [_read(word, accent)]
            spoken.append(variants[rng.integers(len(variants)) if rng else 0])
        return " ".join(spoken)


def parse_phrases(texts: Sequence[str], language: str, say: Sequence[str] = ()) -> list[Phrase]:
    """The different phrases among `texts`. Shows how each will be pronounced."""
    phrases = {each.label: each for each in (Phrase.parse(text, language, say) for text in texts)}
    used = {word for phrase in phrases.values() for word, _ in phrase.overrides}
    if unused := {word for word, _ in map(_parse_override, say)} - used:
        raise HarkenError(f"--say names {min(unused)!r}, which is not among the words")
    for phrase in phrases.values():
        console.print(f"{phrase.text}: /{phrase.ipa()}/")
    return list(phrases.values())


def _read(text: str, accent: str) -> str:
    return _LANGUAGE_SWITCH.sub("", espeak.ipa(text, accent))


def _parse_override(text: str) -> tuple[str, str]:
    spelling, _, spoken = text.partition("=")
    if given := re.fullmatch(r"\s*/(.+)/\s*", spoken):
        words = split_words(spelling)
        if len(words) != 1 or not ipa.phonemes(given[1]):
            raise HarkenError(f'{text!r} is not one word and its IPA, as in "harken=/hˈɑːkən/"')
        return words[0], given[1].replace("'", "ˈ").replace("g", "ɡ")
    word, _ = lexicon.parse_override(text)
    return word, ipa.from_arpabet(spoken.upper().split())
