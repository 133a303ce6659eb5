from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harken import HarkenError
from harken.frontend.settings import MICRO, micro
from harken.pipeline import Listener
from harken.toolchain import Program
from tests.tones import HIGH, LOW, labels_of, scene, tone, tone_model

MODEL = tone_model()
CHAIN = replace(tone_model(["wake"], [LOW]), then=tone_model(["command"], [HIGH]))
EVERYTHING = replace(CHAIN, gate=True)
LONG = scene(12, (0.5, HIGH), (3, LOW), (4, HIGH), (6, HIGH), (9, HIGH), (11, LOW))


def test_each_utterance_is_one_event_at_its_time():
    events = MODEL.detect(scene(4, (1, LOW), (2.5, HIGH)))
    assert labels_of(events) == ["low", "high"]
    assert [event.time for event in events] == pytest.approx([1.05, 2.55], abs=0.03)


def test_floats_and_empty_audio():
    assert MODEL.detect(LONG / 32768) == MODEL.detect(LONG)
    assert MODEL.detect(np.empty(0, np.int16)) == []


def test_a_threshold_replaces_the_models_own():
    assert MODEL.detect(LONG, threshold=1) == MODEL.with_threshold(1).detect(LONG) == []
    assert MODEL.with_threshold(1).fingerprint == MODEL.fingerprint != CHAIN.fingerprint
    with pytest.raises(HarkenError, match="from 0 to 1"):
        MODEL.detect(LONG, threshold=90)


def test_classify_names_a_clip_or_says_unknown():
    assert MODEL.classify(np.pad(tone(HIGH), 3000)).label == "high"
    assert MODEL.classify(scene(1)).label == "unknown"


@pytest.mark.parametrize("model", [MODEL, EVERYTHING], ids=["plain", "then and gate"])
@settings(max_examples=10)
@given(sizes=st.lists(st.sampled_from([0, 1, 159, 160, 161, 4097]), min_size=1).filter(any))
def test_any_chunking_gives_the_same_events(model, sizes):
    ends = np.cumsum(np.resize(sizes, 2000))
    with model.listen() as listener:
        events = [event for part in np.split(LONG, ends) for event in listener.feed(part)]
    assert events == model.detect(LONG) != []


@pytest.mark.parametrize("target", ["cortex-m0plus", "cortex-m4", "rv32"])
def test_firmware_gives_the_hosts_events(target):
    assert EVERYTHING.detect(LONG, on=target) == EVERYTHING.detect(LONG)


def test_the_exact_state_passes_the_sanitizers(tool):
    tool("cc")
    session = Program(EVERYTHING._listener_code.sources, sanitize=True).start()
    loud = np.tile(np.int16([32767, -32768]), 4000)
    with Listener(session, EVERYTHING.labels, 160) as listener:
        assert listener.feed(LONG) == EVERYTHING.detect(LONG)
        listener.feed_with_scores(loud)


def test_commands_fire_only_in_the_seconds_after_the_wake_word():
    events = CHAIN.detect(LONG)
    assert [(event.label, int(event.time)) for event in events] == [
        ("wake", 3),
        ("command", 4),
        ("command", 6),
        ("wake", 11),
    ]


def test_models_on_different_features_cannot_be_chained():
    with pytest.raises(HarkenError, match="cannot share a front end"):
        replace(MODEL, then=tone_model(front_end=micro(20)))


@pytest.mark.parametrize("order", [1, -1])
def test_log_mel_and_pcan_models_share_one_front_end(order):
    first, then = [tone_model(["plain"], [LOW]), tone_model(["pcan"], [LOW], MICRO)][::order]
    samples = scene(3, (1, LOW), hiss=100)
    samples[24000:] += (tone(LOW, 1.5) * np.linspace(0, 0.5, 24000) ** 2).astype(np.int16)
    both = replace(first, then=then)
    scores, alone = both.scores(samples), then.scores(samples)
    assert scores[:, 0].tolist() == first.scores(samples)[:, 0].tolist()
    assert scores[-70:, 1].tolist() == alone[-70:, 0].tolist()
    assert len(set(alone[-70:, 0])) > 5
    assert both.scores(samples, on="cortex-m4").tolist() == scores.tolist()


def test_the_gate_keeps_the_events_and_their_times():
    assert EVERYTHING.detect(LONG) == CHAIN.detect(LONG)


@pytest.mark.parametrize("hiss", [0, 3, 300])
def test_the_gate_closes_in_a_steady_room(hiss):
    with replace(MODEL, gate=True).listen(on="cortex-m4") as listener:
        listener.feed(scene(3, hiss=hiss) + np.int16(900))
        before = listener.session.instructions
        listener.feed(scene(5, hiss=hiss) + np.int16(900))
        assert (listener.session.instructions - before) / 5 < 1_000_000
