"""The shipped `commands` on real recordings. `benchmarks.keywords` gives the full figures."""

import random

import numpy as np
import pytest

import harken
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
