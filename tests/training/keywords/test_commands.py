"""The shipped `commands` on real recordings. `benchmarks.keywords` gives the full figures."""

import random

import numpy as np
import pytest

import harken
from benchmarks.keywords import MICROPHONES
from harken import audio, evaluation
from harken.comparison.interpreters import FloatNetwork
from harken.evaluation.selection import select


@pytest.fixture(scope="module")
def model():
    return harken.load("commands")


@pytest.fixture(scope="module")
def clips(model, data):
    spoken = select(model.info, str(data("speech_commands"))).spoken
    return [(c.label, audio.read(c.path)) for c in random.Random(0).sample(spoken, len(spoken))]


def test_it_names_the_test_clips(model, clips):
    assert evaluation.confusion(model, clips).accuracy >= 0.96


def test_int8_is_within_half_a_point_of_float(model, clips):
    floating = FloatNetwork.of(model)
    gains = [
        (floating.classify(clip).label == label) - (model.classify(clip).label == label)
        for label, clip in clips[:600]
    ]
    assert abs(np.mean(gains)) <= 0.005


def test_words_in_a_stream_fire_once(model, clips):
    assert evaluation.one_event_share(model, clips) >= 0.9


@pytest.mark.parametrize(
    "microphone",
    [MICROPHONES["24 dB quieter"], MICROPHONES["clipped by 12 dB"], lambda clip: clip // 2 + 8000],
    ids=["quiet", "clipping", "offset"],
)
def test_a_poor_microphone_costs_at_most_a_tenth(model, clips, microphone):
    heard = [(label, microphone(clip)) for label, clip in clips[:300]]
    usual = evaluation.one_event_share(model, clips[:300])
    assert evaluation.one_event_share(model, heard) >= 0.9 * usual


@pytest.mark.parametrize("level", [0, 1, 10, 300, 8000])
def test_silence_hiss_and_steps_never_fire(model, level):
    hiss = np.random.default_rng(0).normal(0, level, 160_000)
    assert model.detect(audio.to_pcm(hiss / 32768)) == []
    assert model.detect(audio.to_pcm(np.pad(hiss, 32_000) / 32768)) == []
    assert model.detect(np.repeat(np.int16([0, level, -level, 4 * level, 0]), 20_000)) == []
