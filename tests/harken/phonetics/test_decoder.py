import itertools

import msgspec
import numpy as np
import pytest
from scipy.special import log_softmax

from harken.errors import HarkenError
from harken.phonetics import decoder
from harken.phonetics.inventory import INDEX
from harken.phonetics.outputs import AFTER, BEFORE, HALVES, OUTPUTS, SPIKES
from harken.phonetics.settings import MAX_PHRASES, MAX_STATES, DecoderSettings

SCALE = 0.15


def settings(*phrases, **more):
    # Sixteenths, which the fixed-point weights hold exactly.
    return DecoderSettings(
        phrases=phrases,
        nats_per_logit=SCALE,
        mean_steps=tuple(1.0 + index % 2 for index in range(40)),
        spike_weight=6 / 16,
        frame_weight=10 / 16,
        context_weight=6 / 16,
        blank_weight=11 / 16,
        duration_weight=4 / 16,
        pause=3 / 16,
        **more,
    )


def said(text, steps_each=3):
    """The outputs of a network that is sure of these phonemes."""
    phonemes = [0, *(INDEX[name] for name in text.split()), 0, 0]
    rows = np.full((len(phonemes), steps_each, OUTPUTS), -40, np.int8)
    for place, phoneme in enumerate(phonemes):
        rows[place, :, HALVES.start + 2 * phoneme] = 20
        rows[place, :, BEFORE.start + phonemes[place - 1]] = 20
        rows[place, :, AFTER.start + phonemes[(place + 1) % len(phonemes)]] = 20
        rows[place, 0, SPIKES.start + phoneme] = rows[place, 1:, SPIKES.start] = 20
    return rows.reshape(-1, OUTPUTS)


def exhaustive_costs(chosen, pronunciation, outputs):
    """For each step the cost of the best of all ways to place the phonemes, in floating point."""
    halves, before, after, spikes = (
        -log_softmax(outputs[:, group] * SCALE, 1) for group in (HALVES, BEFORE, AFTER, SPIKES)
    )
    frame = halves.reshape(-1, 40, 2).min(2)
    words = [[INDEX[name] for name in word.split()] for word in pronunciation.split("|")]
    chain, bounds = list(itertools.chain(*words)), np.cumsum([len(word) for word in words])

    def context(costs, neighbour, bound, edge):
        if bound in (0, len(chain)):
            return min(2 * costs[0], chosen.no_pause[edge])
        options = [chain[neighbour], 0] if bound in bounds else [chain[neighbour]]
        return chosen.context_weight * costs[options].min()

    def entering(place, step):
        cost = chosen.spike_weight * spikes[step, chain[place]]
        cost += chosen.frame_weight * frame[step, chain[place]]
        cost += context(before[step], place - 1, place, 0)
        cost += context(after[step], place + 1, place + 1, 1)
        return cost + (chosen.poor_times or 1) * max(cost - chosen.poor, 0)

    def waiting(place, step):
        nearest, blank = frame[step, chain[place : place + 2]].min(), spikes[step, 0]
        cost = max(nearest - chosen.foreign[0], 0) / 2
        if place + 1 in bounds:
            speech, silence = np.maximum([nearest, frame[step, 0]], chosen.foreign[1])
            times = 1 + (chosen.gap_times or 1)
            cost = times * (min(speech, silence + chosen.pause) - chosen.foreign[1])
            blank *= times
        duration = chosen.duration_weight / chosen.mean_steps[chain[place]]
        return cost + chosen.blank_weight * blank + duration

    best = np.full(len(outputs), np.inf)
    for steps in itertools.combinations(range(len(outputs)), len(chain)):
        cost = sum(entering(place, step) for place, step in enumerate(steps))
        for place, (start, stop) in enumerate(itertools.pairwise(steps)):
            cost += sum(waiting(place, step) for step in range(start + 1, stop))
        faded = cost + chosen.fading * np.arange(len(outputs) - steps[-1])
        best[steps[-1] :] = np.minimum(best[steps[-1] :], faded)
    return best


@pytest.mark.parametrize("poor_times", [msgspec.UNSET, 3])
@pytest.mark.parametrize("seed", range(8))
def test_it_agrees_with_an_exhaustive_search(seed, poor_times):
    rng = np.random.default_rng(seed)
    phrases = ("AA B",), ("AA | B K", "AA | K K"), ("B",), ("AA B | K | AA",)
    spoken = " ".join(rng.choice(["AA", "B", "K", "SIL"], 3))
    outputs = (said(spoken, 2) // 2 + rng.integers(-12, 12, (12, OUTPUTS))).astype(np.int8)
    chosen = settings(*phrases, poor_times=poor_times, gap_times=poor_times)
    scores = decoder.decode(chosen, outputs)
    assert scores.max() > 128
    for pronunciations, column in zip(phrases, scores.T, strict=True):
        length = len(pronunciations[0].replace("|", "").split())
        cost = np.min([exhaustive_costs(chosen, each, outputs) for each in pronunciations], 0)
        expected = np.maximum(255 * (1 - cost / (chosen.zero_score * length)), 0)
        # Each rounding to a sixteenth of a nat is worth 1.3, and an edge counts fourfold.
        np.testing.assert_allclose(column, expected, atol=4 * (1 + (poor_times or 1)) / length**0.5)


def test_every_core_gives_the_same_scores_even_for_extreme_outputs():
    rng = np.random.default_rng(0)
    extremes = rng.choice([-128, 127], (40, OUTPUTS)), np.full((5, OUTPUTS), 127)
    outputs = np.vstack([said("G OW"), *extremes, said("HH EY G OW")]).astype(np.int8)
    twins = (), ("HH EY | N OW",)
    chosen = settings(
        ("G OW",), ("HH EY | G OW",), twins=twins, twin_margin=4, poor_times=8, gap_times=32
    )
    expected = decoder.decode(chosen, outputs)
    for core in "cortex-m0plus", "cortex-m4", "rv32":
        np.testing.assert_array_equal(decoder.decode(chosen, outputs, core), expected)


def test_order_insertions_and_long_pauses_cost():
    chosen = settings(("HH EY | M AA R",))
    best = {
        text: decoder.decode(chosen, said(text)).max() / 255
        for text in ("HH EY M AA R", "HH EY SIL M AA R", "M AA R", "M AA R HH EY", "HH EY")
    }
    assert best.pop("HH EY M AA R") > best.pop("HH EY SIL M AA R") > 0.9
    assert max(best.values()) < 0.5
    assert decoder.decode(chosen, said("HH EY DH EH R M AA R")).max() / 255 < 0.5
    assert decoder.decode(chosen, said(f"HH EY {'SIL ' * 33} M AA R")).max() / 255 < 0.5


def test_a_twin_that_fits_clearly_better_silences_its_own_phrase_and_changes_nothing_else():
    phrases = ("HH EY | M AA V IY",), ("M AA V IY",)
    twins = (("HH EY | M AA L IY", "HH EY | M AA T IY"),)

    def peaks(text, **more):
        return decoder.decode(settings(*phrases, **more), said(text) // 2).max(0).tolist()

    own, twin = "HH EY M AA V IY", "HH EY M AA T IY"
    assert peaks(own, twins=twins, twin_margin=4) == peaks(own)
    assert peaks(twin, twins=twins, twin_margin=15) == peaks(twin)
    silenced, other = peaks(twin, twins=twins, twin_margin=4)
    assert silenced < 255 * 0.6 < peaks(twin)[0]
    assert other == peaks(twin)[1]


def test_costs_do_not_wrap_in_a_long_silence():
    outputs = np.vstack([said("G"), np.tile(said(""), (4000, 1)), said("G OW")])
    scores = decoder.decode(settings(("G OW",)), outputs)[:, 0]
    assert scores[100:-20].max() < 64
    assert scores[-20:].max() > 240


@pytest.mark.parametrize(
    "table",
    [
        b"",
        b"\1",
        b"\2\xc1",
        b"\1\x81",
        b"\1\xc0",
        b"\1\xe8",
        b"\1\0\xc1",
        b"\1\1\0\xc1",
        b"\1\xc1\0\xc1",
        b"\1\x81\0",
        b"\1" + b"\xc1" * (MAX_PHRASES + 1),
        b"\1" + b"\1" * MAX_STATES + b"\xc1",
    ],
    ids=range(12),
)
def test_a_bad_table_is_refused(table):
    with decoder.program(settings()).start() as session:
        assert session.run(table, 1) == b""


def test_the_largest_table_loads():
    phrases = [(" ".join(["AA"] * (MAX_STATES // MAX_PHRASES)),)] * MAX_PHRASES
    with decoder.program(settings()).start() as session:
        assert session.run(decoder.table(phrases), 1) == bytes([MAX_PHRASES])


@pytest.mark.parametrize(
    "phrases", [[], [["AA QQ"]], [["AA | | B"]], [[]], [["SIL"]], [["B " * 241]]]
)
def test_what_cannot_be_decoded_is_named(phrases):
    with pytest.raises(HarkenError):
        decoder.table(phrases)


def test_settings_that_would_overflow_do_not_load():
    stored = msgspec.to_builtins(settings(("AA",))) | {"poor": 99}
    with pytest.raises(msgspec.ValidationError, match="poor"):
        msgspec.convert(stored, DecoderSettings)
