"""Chains that score a phrase's phonemes in their order: Viterbi in operators that ESPHome has.

Each link scores one phoneme from 0 to 6, and adds the best recent total of the link before. Since
no link can give more than 6, none can make up for a phoneme that is missing.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import keras
import numpy as np
from keras import layers
from numpy.typing import NDArray

from harken.phonetics.inventory import INDEX, PHONEMES, SILENCE, from_ipa, indices
from harken_training.blocks import Tensor, newest_sum
from harken_training.synthesis.phrase import Phrase
from harken_training.synthesis.speaking import seeded

MOST_LINKS = 9
"""Each keeps a buffer, and ESPHome allows twenty in all."""
TOP_SCORE = 6
_STEPS_PER_PHONEME, _STEPS_BETWEEN_WORDS = 7, 11
_HELD_STEPS = 4
_CHAINS_IN_ALL, _MOST_CHAINS, _FEWEST_CHAINS = 12, 4, 2
# Of the phoneme itself, the one before, the one after, and its spike.
_EVIDENCE_ODDS = (3, 2, 2, 1)


@dataclass(frozen=True)
class Plan:
    evidence: NDArray[np.float32]
    """[links, 2, phrases, chains, 4 * phonemes]: the weights of the log probabilities that each
    link stands for. The first half of the chains will learn from the phrase, and the second not."""
    gaps: NDArray[np.int64]
    """[links]: the most steps from the link before."""


class Outputs(NamedTuple):
    totals: Tensor
    """[batch, steps, 1, 2 * phrases * chains]"""
    links: list[Tensor]
    """The same shape for each link, before its score is limited."""


def plan(phrases: Sequence[Phrase | None], seed: int) -> Plan:
    """Chains differ in pronunciation, in what they heed and, if they skip phonemes, in which."""
    rng = seeded("chains", seed)
    chains = int(np.clip(_CHAINS_IN_ALL // len(phrases), _FEWEST_CHAINS, _MOST_CHAINS))
    evidence = np.zeros((MOST_LINKS, 2, len(phrases), chains, 4, len(PHONEMES)), np.float32)
    gaps = np.zeros(MOST_LINKS, np.int64)
    links = 1
    for half, number, chain in np.ndindex(evidence.shape[1:4]):
        if not (phrase := phrases[number]):
            continue
        accent = "en-gb" if phrase.english and chain == _MOST_CHAINS - 1 else None
        words = [indices(from_ipa(word)) for word in phrase.ipa(accent, rng).split()]
        phonemes = [phoneme for word in words for phoneme in word]
        word_starts = np.cumsum([len(word) for word in words[:-1]])
        chosen = _spread(len(phonemes), rng)
        links = max(links, len(chosen))
        weights = rng.dirichlet(_EVIDENCE_ODDS)
        # All chains end together. The links before a short one's first always give the top score.
        for link, at in enumerate(chosen, MOST_LINKS - len(chosen)):
            row = evidence[link, half, number, chain]
            for group, place in enumerate((at, at - 1, at + 1, at)):
                if 0 <= place < len(phonemes):
                    row[group, phonemes[place]] = weights[group]
                elif place < 0:  # A wake word tends to follow a pause.
                    row[group, INDEX[SILENCE]] = weights[group] / 2
            row /= row.sum()
        pauses = np.diff(np.searchsorted(word_starts, chosen, "right"))
        needed = _STEPS_PER_PHONEME * np.diff(chosen) + _STEPS_BETWEEN_WORDS * pauses
        own = gaps[MOST_LINKS - len(needed) :]
        np.maximum(own, needed, out=own)
    return Plan(evidence[-links:].reshape(links, 2, len(phrases), chains, -1), gaps[-links:])


def _spread(count: int, rng: np.random.Generator) -> NDArray[np.int64]:
    """Which of so many phonemes get a link: the last, and others about evenly."""
    if count <= MOST_LINKS:
        return np.arange(count)
    spacing = (count - 1) / (MOST_LINKS - 1)
    return (np.arange(MOST_LINKS) * spacing + rng.uniform(0.01, 0.99)).astype(np.int64)


def build(embedding: Tensor, planned: Plan) -> Outputs:
    width = int(np.prod(planned.evidence.shape[1:4]))
    links, totals = [], None
    for number, gap in enumerate(planned.gaps.tolist()):
        name = f"link{number}"
        link = layers.Conv2D(
            width,
            1,
            kernel_initializer=keras.initializers.RandomNormal(stddev=0.01),
            bias_initializer="ones",
            name=f"{name}_logits",
        )(embedding)
        links.append(link)
        score = layers.ReLU(TOP_SCORE, name=name)(link)
        if totals is None:
            totals = score
        else:
            best = layers.MaxPooling2D((gap + 1, 1), 1, name=f"{name}_best")(totals)
            older = int(planned.gaps[1 : number + 1].sum())
            totals = newest_sum(best, score, older, name=f"{name}_total")
    return Outputs(layers.MaxPooling2D((_HELD_STEPS, 1), 1, name="chains")(totals), links)


def reach(planned: Plan) -> int:
    """How many steps older than the newest the chains look at."""
    return int(planned.gaps[1:].sum()) + _HELD_STEPS - 1
