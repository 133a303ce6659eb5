"""A phrase's threshold, and what a user should know about the phrase before building on it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from harken.phonetics import likeness
from harken.phonetics.calibration import Calibration
from harken.phonetics.inventory import indices
from harken.phonetics.lexicon import look_up
from harken.phonetics.phrase import Phrase
from harken.phonetics.settings import DecoderSettings

# Costs for each phoneme of a phrase, as shares of the one at which the decoder's score is zero.
_TYPICAL = 4.3 / 12
"""Most people who say the phrase stay below this."""
_STRICTEST = 1 / 12
_LAXEST = 13 / 24
_WHOLE = 1 / 3
"""Beyond this a short word could be left out of the phrase, or put into it."""
_HALF_MISSING = 5 / 12
"""Half of what a phoneme costs that is not said at all."""
_NEIGHBOURS = 8
_NEAR = 0.34
"""The edit distance, for each phoneme, up to which a word sounds like a phrase."""


@dataclass(frozen=True)
class Advice:
    phrase: Phrase
    threshold: float
    false_accepts_per_hour: float
    """Predicted for running speech at `threshold`."""
    ease: float
    """The same at a threshold that lets most speakers through: how easily the phrase triggers."""
    rating: Literal["good", "fair", "poor"]
    sounds_like: list[str]
    """Common words, and other phrases of the same model, the nearest first."""

    @property
    def triggers_easily(self) -> bool:
        return self.rating != "good"


def _sounds_like(phrase: Phrase, others: Sequence[Phrase], calibration: Calibration) -> list[str]:
    known = {other.text: other.chains[0] for other in others} | {
        text: sum((look_up(word).pronunciations[0] for word in text.split()), ())
        for text in calibration.words.tolist()
    }
    texts = [text for text in known if f" {phrase.text} " not in f" {text} "]
    texts += [other.text for other in others if other.text not in [*texts, phrase.text]]
    costs = likeness.substitution_costs(calibration.confusion)
    sounds = [indices(known[text]) for text in texts]
    distance = np.min(
        [
            likeness.distances(indices(chain), sounds, costs, surplus_cost=0.3)
            for chain in phrase.chains
        ],
        0,
    )
    # Among words about as near, the commoner is the greater nuisance.
    order = np.argsort(distance + 0.1 * np.log10(np.arange(len(texts)) + 10))
    near = order[distance[order] <= _NEAR * phrase.length]
    return [texts[index] for index in near[:_NEIGHBOURS]]


def _laxest(phrase: Phrase) -> float:
    """However rare false accepts are, the phrase must not fire without its shortest word."""
    shortest = min(len(word) for word in phrase.variants[0])
    room = _WHOLE * phrase.length + _HALF_MISSING * max(shortest - 2, 0)
    return min(room, _LAXEST * phrase.length)


def advise(
    phrases: Sequence[Phrase], calibration: Calibration, settings: DecoderSettings, per_hour: float
) -> list[Advice]:
    """Each phrase's threshold is set for `per_hour` false accepts of its own."""

    def one(phrase: Phrase) -> Advice:
        curve, nats = calibration.curve(phrase), settings.zero_score * phrase.length
        laxest = _laxest(phrase) * settings.zero_score
        cost = float(np.clip(curve.cost(per_hour), _STRICTEST * nats, laxest))
        ease = curve.per_hour(_TYPICAL * nats)
        return Advice(
            phrase,
            threshold=round(round(255 * (1 - cost / nats)) / 255, 4),
            false_accepts_per_hour=curve.per_hour(cost),
            ease=ease,
            rating="good" if ease < 1 else "fair" if ease < 10 else "poor",
            sounds_like=_sounds_like(phrase, phrases, calibration),
        )

    return [one(phrase) for phrase in phrases]
