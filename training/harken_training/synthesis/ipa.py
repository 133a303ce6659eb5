# ruff: noqa: RUF001
"""IPA strings, as eSpeak NG writes them: splitting, and the ways real speakers bend them."""

import re
from collections.abc import Sequence

import numpy as np

VOWEL_LETTERS = "aeiouyæøœɐɑɒɔəɘɚɛɜɤɨɪɯɵʉʊʌʏᵻ"
STRESS = "ˈˌ"
PAUSE = " ‖ "
_SYMBOL = re.compile(r"[ˈˌ]?(?:aɪ|aʊ|eɪ|oʊ|əʊ|ɔɪ|tʃ|dʒ|[^\Wˈˌ\d_])[ːʲʰ\u0300-\u036f\d]*| ")

_ARPABET = {
    "AA": "ɑː", "AE": "æ", "AH": "ʌ", "AH0": "ə", "AO": "ɔː", "AW": "aʊ", "AY": "aɪ", "CH": "tʃ",
    "DH": "ð", "EH": "ɛ", "ER": "ɜː", "ER0": "ɚ", "EY": "eɪ", "G": "ɡ", "HH": "h", "IH": "ɪ",
    "IY": "iː", "IY0": "i", "JH": "dʒ", "NG": "ŋ", "OW": "oʊ", "OY": "ɔɪ", "R": "ɹ", "SH": "ʃ",
    "TH": "θ", "UH": "ʊ", "UW": "uː", "Y": "j", "ZH": "ʒ",
}  # fmt: skip

# What regional and foreign accents make of English sounds.
_ACCENTED = {
    "ə": ("ɑ", "ʌ", "a", "ɛ", "ɪ"), "ɐ": ("ɑ", "æ", "a", "ʌ"), "ɪ": ("i", "ə", "iː"),
    "ᵻ": ("ɪ", "ə"), "i": ("ɪ", "iː"), "iː": ("i",), "ɛ": ("e", "æ"), "æ": ("a", "ɛ"),
    "a": ("æ", "ɑ"), "ʌ": ("a", "ɐ"), "ɑː": ("a", "ɒ", "aː"), "ɒ": ("ɔ", "ɑ"), "ɔː": ("o", "ɑː"),
    "oʊ": ("o", "əʊ", "ɔ"), "əʊ": ("o", "oʊ"), "eɪ": ("e",), "ʊ": ("u",), "uː": ("u",),
    "ɚ": ("ə", "ɛɹ"), "ɹ": ("ɾ", "r"), "θ": ("t", "s"), "ð": ("d",), "z": ("s",), "v": ("ʋ", "w"),
    "w": ("ʋ",), "dʒ": ("ʒ",), "ɾ": ("t",),
}  # fmt: skip


def symbols(ipa: str) -> list[str]:
    """Phonemes, each with its stress and length marks, and the spaces between words."""
    return _SYMBOL.findall(ipa)


def phonemes(ipa: str) -> list[str]:
    """The phonemes alone, without stress."""
    return [symbol.lstrip(STRESS) for symbol in symbols(ipa) if symbol != " "]


def is_vowel(symbol: str) -> bool:
    return symbol.lstrip(STRESS)[0] in VOWEL_LETTERS


def from_arpabet(pronunciation: Sequence[str]) -> str:
    """IPA for ARPAbet. Without stress digits, the first vowel takes the stress."""
    spoken = []
    for phoneme in pronunciation:
        bare = phoneme.rstrip("012")
        mark = {"1": "ˈ", "2": "ˌ"}.get(phoneme[-1], "")
        spoken.append(mark + _ARPABET.get(phoneme, _ARPABET.get(bare, bare.lower())))
    vowels = [index for index, symbol in enumerate(spoken) if is_vowel(symbol)]
    if vowels and not any(phoneme[-1].isdigit() for phoneme in pronunciation):
        spoken[vowels[0]] = "ˈ" + spoken[vowels[0]]
    return "".join(spoken)


def vary(ipa: str, rng: np.random.Generator, *, english: bool) -> str:
    """The same words with, at times, an accent, another stress, or other breaks between them."""
    spoken = symbols(ipa)
    strength = rng.choice([0.0, 0.15, 0.35]) if english else 0.0
    for index, symbol in enumerate(spoken):
        bare = symbol.lstrip(STRESS)
        if bare in _ACCENTED and rng.random() < strength * (1 if is_vowel(bare) else 0.5):
            spoken[index] = symbol.removesuffix(bare) + rng.choice(_ACCENTED[bare])
    vowels = [index for index, symbol in enumerate(spoken) if symbol != " " and is_vowel(symbol)]
    if len(vowels) > 1 and rng.random() < 0.3:
        if rng.random() < 0.5:
            spoken = [symbol.replace("ˈ", "ˌ") for symbol in spoken]
        stressed = rng.choice(vowels)
        spoken[stressed] = "ˈ" + spoken[stressed].lstrip(STRESS)
    return vary_breaks("".join(spoken), rng)


def vary_breaks(ipa: str, rng: np.random.Generator) -> str:
    """At times with the words run together, or with a pause after the first: "Hey, Marvin"."""
    draw = rng.random()
    return (
        ipa if draw < 0.55 else ipa.replace(" ", "") if draw < 0.7 else ipa.replace(" ", PAUSE, 1)
    )
