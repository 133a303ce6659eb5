"""The 39 ARPAbet phonemes and silence, and how other alphabets map onto them."""

# ruff: noqa: RUF001, SIM905
import re

SILENCE = "SIL"
VOWELS = tuple("AA AE AH AO AW AY EH ER EY IH IY OW OY UH UW".split())
CONSONANTS = tuple("B CH D DH F G HH JH K L M N NG P R S SH T TH V W Y Z ZH".split())
PHONEMES = (SILENCE, *sorted(VOWELS + CONSONANTS))
INDEX = {phoneme: index for index, phoneme in enumerate(PHONEMES)}

Pronunciation = tuple[str, ...]

# What eSpeak NG's American voice writes, longest symbols first when matching.
_IPA = {
    "aɪ": "AY", "aʊ": "AW", "eɪ": "EY", "oʊ": "OW", "ɔɪ": "OY", "tʃ": "CH", "dʒ": "JH",
    "ɜɹ": "ER", "ɚɹ": "ER", "n̩": "AH N", "l̩": "AH L", "m̩": "AH M",
    "ɑ": "AA", "ɒ": "AA", "a": "AE", "æ": "AE", "ʌ": "AH", "ə": "AH", "ɐ": "AH", "ɔ": "AO",
    "o": "AO", "ɛ": "EH", "e": "EH", "ɚ": "ER", "ɜ": "ER", "ɪ": "IH", "ᵻ": "IH", "i": "IY",
    "ʊ": "UH", "u": "UW", "b": "B", "d": "D", "ð": "DH", "f": "F", "ɡ": "G", "h": "HH",
    "k": "K", "x": "K", "l": "L", "ɬ": "L", "m": "M", "n": "N", "ɲ": "N Y", "ŋ": "NG", "p": "P",
    "ɹ": "R", "r": "R", "s": "S", "ʃ": "SH", "t": "T", "ɾ": "T", "ʔ": "T", "θ": "TH", "v": "V",
    "w": "W", "j": "Y", "z": "Z", "ʒ": "ZH", "\u0303": "N",
    # The nearest English sounds to those of other languages.
    "y": "UW", "ʏ": "UH", "ø": "ER", "œ": "ER", "ɨ": "IH", "ɯ": "UH", "ɤ": "AH", "ʉ": "UW",
    "β": "B", "ɣ": "G", "ç": "HH", "ɦ": "HH", "ʁ": "R", "ʎ": "Y", "ʝ": "Y", "ʋ": "V", "ɫ": "L",
    "ɕ": "SH", "ʂ": "SH", "ʑ": "ZH", "ʐ": "ZH", "ʈ": "T", "ɖ": "D", "ɳ": "N", "ɭ": "L",
}  # fmt: skip
ALIKE = tuple(
    frozenset(group.split())
    for group in (
        "p b", "t d ɾ ʔ", "k ɡ x q", "f v θ ð w ʋ β b", "s z θ ð", "ʃ ʒ tʃ dʒ ɕ ç ʂ", "m n ŋ ɲ",
        "ɹ r ɾ ʁ ʀ l", "h x", "j ʝ",
        "i ɪ ᵻ y ʏ ɨ e ə ɐ", "e ɛ æ a ə ɐ", "a æ ɑ ɒ ʌ ɐ ə ɔ ɜ ɚ", "o ɔ ɒ ʊ u ə ɵ ʉ ø œ",
    )
)  # fmt: skip
"""Sounds that accents and small microphones merge: a swap within a group makes no new word."""

_IPA_SYMBOL = re.compile("|".join(sorted(_IPA, key=len, reverse=True)))
_IPA_MARKS = re.compile("[ˈˌːʲ]")


def from_ipa(ipa: str) -> Pronunciation:
    """The ARPAbet spelling of IPA, without stress."""
    symbols = _IPA_SYMBOL.findall(_IPA_MARKS.sub("", ipa))
    return tuple(" ".join(_IPA[symbol] for symbol in symbols).split())


def unlike(consonant: str) -> list[str]:
    """The consonants that no accent makes of this one."""
    symbols = {phoneme: symbol for symbol, phoneme in reversed(_IPA.items())}
    merged = {symbols[consonant]}.union(*(group for group in ALIKE if symbols[consonant] in group))
    return [other for other in CONSONANTS if symbols[other] not in merged]


def unstressed(pronunciation: Pronunciation) -> Pronunciation:
    """The same phonemes without their stress digits."""
    return tuple(phoneme.rstrip("012") for phoneme in pronunciation)


def indices(pronunciation: Pronunciation) -> list[int]:
    return [INDEX[phoneme] for phoneme in pronunciation]
