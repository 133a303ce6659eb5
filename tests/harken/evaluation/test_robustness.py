import numpy as np
import pytest

from harken import frontend
from harken.evaluation.probe import Probe
from harken.evaluation.robustness import (
    CLEAN,
    Condition,
    add_hiss,
    classifier,
    robustness,
    shift_bands,
    shift_time,
)
from harken.pipeline import load
from tests.tones import HIGH, LOW, scene, tone, tone_model


def test_features_give_the_scores_that_their_sound_gives(peer_models):
    samples = scene(2, (0.5, LOW), hiss=300)
    for model in tone_model(), load(peer_models / "alexa.json"):
        features = frontend.features(model.info.front_end, samples)
        assert np.array_equal(Probe(model).scores(features), model.scores(samples))


@pytest.mark.parametrize("ms", [-188, 63])
def test_a_clip_moves_within_its_length(ms):
    clip = scene(1, (0.3, LOW))
    moved = shift_time(clip, ms)
    assert len(moved) == len(clip)
    assert np.array_equal(moved[4000 + 16 * ms :][:8000], clip[4000:12000])
    assert 1 < (moved[:1000] if ms > 0 else moved[-1000:]).std() < 6


def test_a_trimmed_clip_is_not_cut():
    assert tone(LOW).tobytes() in shift_time(tone(LOW), 188).tobytes()


def test_bands_move_and_the_lowest_value_fills_in():
    frames = np.int8([[5, 1, 7, 9], [2, 3, 4, 5]])
    assert shift_bands(frames, 2).tolist() == [[1, 1, 5, 1], [2, 2, 2, 3]]
    assert shift_bands(frames, -1).tolist() == [[1, 7, 9, 1], [3, 4, 5, 2]]
    assert shift_bands(frames, 0).tolist() == frames.tolist()


@pytest.mark.parametrize("decibels", [20, 0])
def test_hiss_is_below_the_mean_power_of_the_whole_clip(decibels):
    clip = scene(1, (0.3, LOW))
    hiss = add_hiss(clip, decibels, np.random.default_rng(0)) - clip
    assert 20 * np.log10(clip.std() / hiss.std()) == pytest.approx(decibels, abs=0.1)


def test_a_tone_detector_minds_pitch_but_not_time():
    clips = [("low", scene(1, (0.3, LOW))), ("low", scene(1, (0.3, HIGH)))]
    right = robustness(classifier(tone_model()), clips)
    assert right[CLEAN].tolist() == right[Condition("time", 188)].tolist() == [True, False]
    assert not right[Condition("bands", 3)].any()
    assert not right[Condition("hiss", 0)].any()
