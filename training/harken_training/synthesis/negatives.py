# ruff: noqa: RUF001
"""What a model must not answer to: near misses of its phrase, and unrelated words."""

import functools
from collections.abc import Sequence

import numpy as np

from harken.phonetics import lexicon
from harken_training.synthesis import ipa
from harken_training.synthesis.engine import Engine
from harken_training.synthesis.phrase import Phrase
from harken_training.synthesis.speaking import Utterance, seeded, utterance

# Sounds that accents and small microphones merge: a swap within a group makes no new word.
_ALIKE = (
    "pb", "tdɾʔ", "kɡxq", "fvθðwʋβb", "szθð", "ʃʒɕçʂ", "mnŋɲ", "ɹrɾʁʀl", "hx", "jʝ",
    "iɪᵻyʏɨeəɐ", "eɛæaəɐ", "aæɑɒʌɐəɔɜɚ", "oɔɒʊuəɵʉøœ",
)  # fmt: skip
_OPENERS = ("hey", "okay", "hi", "the", "a")


def sound(phoneme: str) -> str:
    """The letter that stands for a phoneme when judging likeness."""
    bare = phoneme.lstrip(ipa.STRESS)
    return bare[1] if bare[:2] in ("tʃ", "dʒ") else bare[0]


def alike(first: str, second: str) -> bool:
    first, second = sound(first), sound(second)
    return first == second or any(first in group and second in group for group in _ALIKE)


def contains(spoken: str, phrase: str) -> bool:
    """Whether the IPA `spoken` holds `phrase`, or something that passes for it."""
    heard, wanted = _essentials(spoken), _essentials(phrase)
    return any(
        all(map(alike, heard[start:], wanted)) for start in range(len(heard) - len(wanted) + 1)
    )


def _essentials(spoken: str) -> list[str]:
    """The phonemes but an R after a vowel, which half of all accents drop."""
    every = ipa.phonemes(spoken)
    return [
        phoneme
        for before, phoneme in zip(["p", *every], every, strict=False)
        if not (phoneme == "ɹ" and ipa.is_vowel(before))
    ]


@functools.cache
def _words() -> list[str]:
    return sorted(word for word in lexicon.dictionary() if word.isalpha() and 2 < len(word) < 10)


def decoy(language: str, rng: np.random.Generator) -> Phrase:
    """Words of no meaning here. Other languages get their numbers, and names read their way."""
    first, second = (_words()[index] for index in rng.integers(len(_words()), size=2))
    choices = [first, first, f"{first} {second}", f"{rng.choice(_OPENERS)} {first}"]
    if not language.startswith("en"):
        choices.append(str(rng.integers(100)))
    return Phrase(str(rng.choice(choices)), language)


def decoys(engine: Engine, phrases: Sequence[Phrase], count: int) -> list[Utterance]:
    """The same utterances whatever the phrases, so that they are synthesized only once."""
    rng = seeded(engine.name, "decoys")
    texts = ((decoy(phrases[0].language, rng)) for _ in range(count))
    drawn = [(text.ipa(), utterance(engine, text, rng)) for text in texts]
    avoided = [phrase.ipa() for phrase in phrases]
    return [each for spoken, each in drawn if not any(contains(spoken, one) for one in avoided)]


def sound_alikes(
    engine: Engine, phrase: Phrase, count: int, others: Sequence[Phrase] = ()
) -> list[Utterance]:
    """Fragments of `phrase`, and the phrase with a part changed; none holds it or the `others`."""
    rng = seeded(engine.name, phrase.label, "sound-alikes")
    avoided = [each.ipa() for each in (phrase, *others)]
    found: list[Utterance] = []
    for _ in range(20 * count):
        accent = str(rng.choice(engine.accents))
        original = phrase.ipa(accent, rng)
        spoken = _near_miss(original, decoy(phrase.language, rng).ipa(accent), rng)
        seed = int(rng.integers(1 << 62))
        if ipa.phonemes(spoken) and not any(contains(spoken, one) for one in (original, *avoided)):
            found.append(Utterance(engine, spoken, seed))
        if len(found) == count:
            break
    return found


def _near_miss(phrase: str, other: str, rng: np.random.Generator) -> str:
    own, foreign, words = ipa.symbols(phrase), ipa.symbols(other), phrase.split()
    if len(words) > 1 and rng.random() < 0.35:
        at = int(rng.integers(len(words)))
        kept = words[:at] + words[at + 1 :]
        inserted = [*words[: max(at, 1)], other.split()[0], *words[max(at, 1) :]]
        return " ".join((kept, words[::-1], inserted)[rng.integers(3)])
    vowels = [index for index, symbol in enumerate(own) if symbol != " " and ipa.is_vowel(symbol)]
    foreign_vowels = [
        i for i, symbol in enumerate(foreign) if symbol != " " and ipa.is_vowel(symbol)
    ]
    if not vowels or not foreign_vowels:
        return other
    joint = rng.choice(foreign_vowels)
    kind = rng.random()
    if kind < 0.3:  # Another ending, or none.
        cut = rng.choice(vowels[1:] or vowels)
        return "".join(own[:cut] + (foreign[joint:] if cut == vowels[0] or kind > 0.08 else []))
    if kind < 0.6:  # Another beginning, or none. People do swallow a weak first vowel.
        cut = rng.choice([index for index in vowels[:-1] if index > 0] or vowels[-1:]) + 1
        return "".join(
            (foreign[: joint + 1] if cut > vowels[-1] or kind > 0.38 else []) + own[cut:]
        )
    for index in rng.choice(len(own), 2):
        symbol = own[index]
        unlike = [
            each
            for each in ipa.phonemes(other)
            if symbol != " "
            and ipa.is_vowel(each) == ipa.is_vowel(symbol)
            and not alike(each, symbol)
        ]
        # A weak vowel may sound like any other.
        if unlike and (symbol[0] in ipa.STRESS or not ipa.is_vowel(symbol)):
            own[index] = symbol.removesuffix(symbol.lstrip(ipa.STRESS)) + rng.choice(unlike)
    return "".join(own)
