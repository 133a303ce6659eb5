"""Fits the prediction of false accepts, by running the C decoder for many phrases."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice, pairwise

import msgspec
import numpy as np
from numpy.typing import NDArray
from scipy.optimize import brentq
from scipy.signal import find_peaks
from scipy.special import digamma

from harken.errors import HarkenError
from harken.phonetics import decoder
from harken.phonetics.calibration import Calibration
from harken.phonetics.lexicon import dictionary, look_up
from harken.phonetics.phrase import Phrase
from harken.phonetics.settings import MAX_PHRASES, MAX_STATES, DecoderSettings
from harken.progress import track
from harken_training.phonemes.speech import Labelled

_STEPS_PER_HOUR = 120_000
_STEPS_APART = 30
_RANKS = np.array([1, 2, 3, 5, 8, 13, 21, 34])
_PEAKS = 60
_SPEECH_PHONEMES = 250_000
_WORDS, _PAIRS = 5000, 2000
_RIDGE = 4.0


def _sentences(speech: Sequence[Labelled]) -> dict[tuple[str, ...], Labelled]:
    """Each sentence once: some corpora have many people read the same ones."""
    return {
        tuple(word.text for word in one.words): one
        for one in speech
        if len(one.spoken) and len(one.words) > 2
    }


def language(speech: Sequence[Labelled], confusion: NDArray[np.int64]) -> Calibration:
    """A calibration that lacks only its weights."""
    sentences = _sentences(speech)
    words = Counter(word for sentence in sentences for word in sentence if word in dictionary())
    pairs = Counter(p for s in sentences for p in pairwise(s) if p[0] in words and p[1] in words)
    common = Counter(dict(words.most_common(_WORDS)))
    common.update({" ".join(pair): count for pair, count in pairs.most_common(_PAIRS)})
    said = [one.segments[:, 2] for one in sentences.values() if one.segments is not None]
    order = np.random.default_rng(0).permutation(len(said))
    running = np.concatenate([said[index] for index in order])[:_SPEECH_PHONEMES]
    texts = np.array([text for text, _ in common.most_common()])
    return Calibration(confusion, running.astype(np.uint8), texts, np.zeros(0))


def unsaid_phrases(speech: Sequence[Labelled], rng: np.random.Generator) -> Iterator[Phrase]:
    """Names, greetings and runs of words that nobody in `speech` says: any match is a false one."""
    sentences = _sentences(speech)
    said = {s[at : at + size] for s in sentences for size in (1, 2) for at in range(len(s))}
    common = [word for word, _ in Counter(w for s in sentences for w in s).most_common(_WORDS)]
    rare = [word for word in dictionary() if word.isalpha()]
    patterns = [[rare]] * 4 + [[["hey", "okay", "hi"], rare], [common] * 2, [common[:500]] * 3]
    while True:
        pattern = patterns[rng.integers(len(patterns))]
        words = tuple(choices[rng.integers(len(choices))] for choices in pattern)
        phrase = Phrase.of([look_up(word) for word in words])
        if words[:2] not in said and sum(map(len, phrase.chains)) <= MAX_STATES // 6:
            yield phrase


def false_costs(
    phrases: Sequence[Phrase], settings: DecoderSettings, background: NDArray[np.int8]
) -> NDArray[np.float64]:
    """[phrases, peaks]: the lowest costs of each phrase in the outputs for speech, in order."""
    groups: list[list[Phrase]] = [[]]
    for phrase in phrases:
        states = sum(len(chain) for each in (*groups[-1], phrase) for chain in each.chains)
        if len(groups[-1]) == MAX_PHRASES or states > MAX_STATES:
            groups.append([])
        groups[-1].append(phrase)
    rows = []
    for group in track(groups, "Counting false accepts"):
        listening = msgspec.structs.replace(settings, phrases=tuple(p.spellings for p in group))
        for phrase, scores in zip(group, decoder.decode(listening, background).T, strict=True):
            # Most peaks are far too low to matter, and slow to sort out.
            height = np.quantile(scores[::7], 1 - min(100 * _PEAKS / len(scores), 1))
            peaks = np.sort(scores[find_peaks(scores, height, distance=_STEPS_APART)[0]])[::-1]
            top = np.pad(peaks[:_PEAKS], (0, max(_PEAKS - len(peaks), 0)))
            rows.append((1 - top / 255) * settings.zero_score * phrase.length)
    return np.array(rows)


def calibrate(
    calibration: Calibration,
    settings: DecoderSettings,
    background: NDArray[np.int8],
    phrases: Iterator[Phrase],
    count: int,
) -> tuple[Calibration, dict[str, float]]:
    """Fits the weights on `count` phrases, and checks them on a fifth as many others."""
    hours = len(background) / _STEPS_PER_HOUR
    if hours < 0.01:
        raise HarkenError("too little speech to count false accepts in; add another corpus")
    chosen = list(islice(phrases, count + count // 5))
    costs = false_costs(chosen, settings, background)
    features = np.array([calibration.features(p) for p in track(chosen, "Searching the text")])
    slopes = np.array([calibration.rate_features(phrase) for phrase in chosen])

    # On average the kth lowest cost is the one that lets exp(digamma(k)) events through.
    inputs = [np.hstack([features, slopes * (digamma(k) - np.log(hours))])[:count] for k in _RANKS]
    x, y = np.vstack(inputs), costs[:count, _RANKS - 1].T.ravel()
    # Long phrases have larger costs and errors, and never reach the rate anyway.
    weight = np.tile([min(1, 7 / phrase.length) ** 2 for phrase in chosen[:count]], len(_RANKS))
    ridge = _RIDGE * np.eye(x.shape[1])
    weights = np.linalg.solve(x.T * weight @ x + ridge, x.T * weight @ y)
    predicted = features @ weights[:-2]

    def rates(rows: slice, margin: float) -> NDArray[np.float64]:
        return (costs[rows] < predicted[rows, None] - margin).sum(1) / hours

    # Errors raise the mean of an exponential: this margin brings it back to what was asked for.
    margin = brentq(lambda margin: rates(slice(count), margin).mean() - 1, -500, 500, xtol=1e-3)
    weights[2] -= margin
    checked = rates(slice(count, None), margin)
    return replace(calibration, weights=weights), {
        "hours": round(hours, 2),
        "phrases": len(checked),
        "mean_false_accepts_when_set_for_1": round(float(checked.mean()), 2),
        "nine_in_ten_below": round(float(np.quantile(checked, 0.9)), 2),
    }
