import numpy as np
import pytest

from harken import audio
from harken.evaluation import confusion, listen_to_trials, one_event_share, trials
from tests.recordings import OTHER, record
from tests.tones import HIGH, LOW, scene, tone_model

SAID_LOW, SAID_HIGH, SAID_OTHER = (scene(1, (0.3, hertz)) for hertz in (LOW, HIGH, OTHER))


def test_a_trial_has_two_seconds_of_lead_in_and_one_of_tail():
    [trial] = trials([("low", SAID_LOW)])
    assert np.array_equal(trial.samples, np.pad(SAID_LOW, (32000, 16000)))
    assert trial.end == pytest.approx(2.6, abs=0.04)


def test_noise_is_10_db_below_the_loudest_frame_and_repeats(tmp_path):
    audio.write_wav(tmp_path / "noise.wav", np.tile(np.int16([50, -50]), 999))
    first, again = (next(trials([("low", SAID_LOW)], noise=[tmp_path / "noise.wav"])) for _ in "12")
    assert first.samples[:32000].std() == pytest.approx(3000 / 2**0.5 / 10**0.5, rel=0.02)
    assert np.array_equal(first.samples, again.samples)


def test_speech_follows_a_tenth_of_a_second_after_the_word(tmp_path):
    [trial] = trials([("low", SAID_LOW)], speech_after=[record(tmp_path / "a.wav", HIGH)])
    end = round(trial.end * 16000)
    following = np.argmax(np.abs(trial.samples[end:]) > 1000) / 16000
    assert 0.1 <= following < 0.1 + 512 / 16000


def test_only_the_right_word_is_no_miss():
    clips = [("low", SAID_LOW), ("low", SAID_HIGH), ("high", SAID_OTHER), ("high", SAID_HIGH)]
    recall = listen_to_trials(tone_model(), trials(clips))
    early = pytest.approx(-0.27, abs=0.05)
    assert recall.delays() == [early, None, None, early]
    assert (recall.missed(), recall.missed(1)) == (0.5, 1)


def test_confusion_keeps_keywords_and_other_words_apart():
    clips = [("low", SAID_LOW), ("high", SAID_LOW), ("cat", SAID_OTHER), ("cat", SAID_HIGH)]
    table = confusion(tone_model(), [*clips, ("dog", SAID_OTHER)])
    assert table.matrix == [[1, 0, 0], [1, 0, 0], [0, 1, 2]]
    assert (table.accuracy, table.others_rejected) == (1 / 2, 2 / 3)


def test_two_events_are_as_wrong_as_none():
    twice = scene(2, (0.1, LOW), (1.2, LOW))
    clips = [("low", SAID_LOW), ("low", twice), ("low", SAID_OTHER), ("high", SAID_HIGH)]
    assert one_event_share(tone_model(), clips) == 0.5
