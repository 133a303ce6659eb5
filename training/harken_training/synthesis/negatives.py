"""What a model must not answer to: near misses of its phrase, and unrelated words."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from harken.phonetics import lexicon
from harken.phonetics.inventory import ALIKE, from_ipa
from harken.phonetics.twins import FILLERS, twins_of
from harken.text import split_words
from harken_training.synthesis import ipa
from harken_training.synthesis.engine import Engine
from harken_training.synthesis.phrase import Phrase
from harken_training.synthesis.speaking import Utterance, seeded, utterance

_OPENERS = ("hey", "okay", "hi", "the", "a")


def sound(phoneme: str) -> str:
    """The letter that stands for a phoneme when judging likeness."""
    bare = phoneme.lstrip(ipa.STRESS)
    return bare[1] if bare[:2] in ("tʃ", "dʒ") else bare[0]


def alike(first: str, second: str) -> bool:
    first, second = sound(first), sound(second)
    return first == second or any(first in group and second in group for group in ALIKE)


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
    return _edited(_near_miss, engine, phrase, count, others, rng)


def rewordings(
    engine: Engine, phrase: Phrase, count: int, others: Sequence[Phrase] = ()
) -> list[Utterance]:
    """A phrase of several words with one left out, put in, replaced or out of order."""

    def reworded(spoken: str, other: str, rng: np.random.Generator) -> str:
        words, extra = spoken.split(), other.split()[0]
        if phrase.english and rng.random() < 0.6:
            filler = Phrase(str(rng.choice(FILLERS)))
            extra = filler.ipa() if engine.reads_ipa else filler.text
        at, between = int(rng.integers(len(words))), int(rng.integers(1, max(len(words), 2)))
        dropped, inserted = (
            words[:at] + words[at + 1 :],
            [*words[:between], extra, *words[between:]],
        )
        replaced = [*words[:at], other.split()[-1], *words[at + 1 :]]
        choices = dropped, dropped, inserted, inserted, replaced, words[::-1]
        script = " ".join(choices[rng.integers(len(choices))])
        return ipa.vary_breaks(script, rng) if engine.reads_ipa else script

    if len((phrase.ipa() if engine.reads_ipa else phrase.text).split()) < 2:
        return []
    rng = seeded(engine.name, phrase.label, "rewordings")
    return _edited(reworded, engine, phrase, count, others, rng)


def twins(
    engine: Engine, phrase: Phrase, count: int, others: Sequence[Phrase] = ()
) -> list[Utterance]:
    """The phrase with a word replaced by its twin. Only English has a dictionary to find them."""
    if not phrase.english:
        return []
    rng = seeded(engine.name, phrase.label, "twins")
    words = split_words(phrase.text)
    sounds = [from_ipa(replace(phrase, text=word).ipa()) for word in words]
    avoided = [each.ipa() for each in (phrase, *others)]
    texts = (
        " ".join([*words[:place], spelling, *words[place + 1 :]])
        for place, _, spellings in twins_of(sounds)
        for spelling in spellings
    )
    reworded = (replace(phrase, text=text) for text in texts)
    chosen = [each for each in reworded if not any(contains(each.ipa(), one) for one in avoided)]
    order = np.resize(rng.permutation(len(chosen)), count if chosen else 0)
    return [utterance(engine, chosen[index], rng) for index in order]


def _edited(
    edit: Callable[[str, str, np.random.Generator], str],
    engine: Engine,
    phrase: Phrase,
    count: int,
    others: Sequence[Phrase],
    rng: np.random.Generator,
) -> list[Utterance]:
    """`edit` makes a new script, as the engine reads them, from the phrase's and a decoy's."""
    avoided = [each.ipa() for each in (phrase, *others)]
    found: list[Utterance] = []
    for _ in range(20 * count):
        if engine.reads_ipa:
            accent = str(rng.choice(engine.accents))
            original = phrase.ipa(accent, rng)
            spoken = script = edit(original, decoy(phrase.language, rng).ipa(accent), rng)
        else:
            script = edit(phrase.text, decoy(phrase.language, rng).text, rng)
            original, spoken = avoided[0], replace(phrase, text=script).ipa()
        seed = int(rng.integers(1 << 62))
        if ipa.phonemes(spoken) and not any(contains(spoken, one) for one in (original, *avoided)):
            found.append(Utterance(engine, script, seed))
        if len(found) == count:
            break
    return found


def _near_miss(phrase: str, other: str, rng: np.random.Generator) -> str:
    own, foreign = ipa.symbols(phrase), ipa.symbols(other)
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
