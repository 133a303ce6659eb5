from dataclasses import replace

import msgspec
import numpy as np
import pytest

from benchmarks.keywords import MICROPHONES
from harken import audio
from harken.bench import measure_pipeline
from harken.pipeline.phrases import phrase_model
from tests.voices import engines, said_plainly


@pytest.fixture(scope="module")
def heard(require):
    """heard(model, text) has the labels of the events in each of some synthetic clips."""
    voice = engines(require, "piper")[0]
    return lambda model, text: [
        [event.label for event in model.detect(np.pad(clip // 3, 16_000))]
        for clip in said_plainly(voice, text, 8)
    ]


@pytest.fixture(scope="module")
def marvin():
    return phrase_model(["hey marvin"])[0]


def test_only_the_whole_phrase_fires_and_only_once(marvin, heard):
    assert heard(marvin, "hey marvin").count(["hey marvin"]) >= 7
    for text in "hey", "marvin", "marvin hey", "hey there marvin":
        assert heard(marvin, text) == [[]] * 8, text


def test_twins_silence_a_word_one_consonant_away_but_for_a_slurred_clip(marvin, heard):
    decoder = msgspec.structs.replace(marvin.info.decoder, twins=())
    without = replace(marvin, info=msgspec.structs.replace(marvin.info, decoder=decoder))
    twins = "hey martin", "hey marlin", "hey margin"
    for text in twins:
        assert heard(marvin, text).count([]) >= 7, text
    ours, theirs = (
        sum(heard(model.with_threshold(0.5), text).count([]) for text in twins)
        for model in (marvin, without)
    )
    assert ours >= theirs + 8


def test_the_nearer_of_two_like_phrases_wins(heard):
    texts = ["hey marvin", "hey marvel"]
    model = phrase_model(texts)[0].with_threshold(0.5)
    for text in texts:
        assert heard(model, text).count([text]) >= 7


def test_real_voices_are_heard_and_a_poor_microphone_costs_at_most_a_tenth(data):
    def shares_heard(text):
        model, _ = phrase_model([text])
        clips = [audio.read(path) for path in audio.find_audio([data("wake_words") / text])[::3]]
        return [
            np.mean([len(model.detect(microphone(clip))) == 1 for clip in clips])
            for microphone in MICROPHONES.values()
        ]

    shares = np.array([shares_heard(text) for text in ("alexa", "jarvis", "snowboy")])
    kept = shares / shares[:, :1]
    assert shares[:, 0].min() > 0.9
    assert kept.mean(axis=0).min() >= 0.9, kept
    # The worst clipping costs "snowboy" alone an eighth, as the manual says.
    assert kept[-1, -1] >= 0.85 and kept.ravel()[:-1].min() >= 0.9, kept


def test_a_folder_on_the_other_phoneme_model_keeps_its_fingerprint_and_fires(heard):
    """A board that was flashed by an earlier release is known by this number."""
    model, _ = phrase_model(["hey marvin"], base="phonemes")
    assert model.fingerprint == 0x58BA0423
    assert heard(model, "hey marvin").count(["hey marvin"]) >= 6


def test_it_fits_its_budget_on_cortex_m4_and_ten_phrases_add_little(marvin):
    one = measure_pipeline(marvin, "cortex-m4")
    assert one.instructions <= 6_900_000
    assert one.flash <= 128 * 1024
    assert one.ram <= 16 * 1024
    rooms = "kitchen", "bedroom", "garden", "garage", "office"
    texts = [f"turn {state} the {room} light" for room in rooms for state in ("on", "off")]
    ten = measure_pipeline(phrase_model(texts)[0], "cortex-m4")
    assert ten.instructions <= 1.1 * one.instructions
