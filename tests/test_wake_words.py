"""The shipped wake words. `benchmarks.wake_words` gives the full figures."""

import re

import numpy as np
import pytest

from benchmarks.keywords import MICROPHONES
from harken import audio, evaluation, load
from harken.bench import measure_pipeline
from harken_training.augment import change_speed, clipped_pcm
from harken_training.synthesis.phrase import Phrase
from harken_training.synthesis.speaking import speak, utterances
from tests.voices import engines, said_plainly

HEARD_AS = MICROPHONES | {"a higher voice": lambda clip: clipped_pcm(change_speed(clip * 1.0, 112))}


@pytest.mark.parametrize("change", HEARD_AS)
@pytest.mark.parametrize("name", ["alexa", "jarvis"])
def test_real_voices_are_heard_through_any_microphone(name, change, data):
    paths = audio.find_audio([data("wake_words") / name])[::3]
    clips = (HEARD_AS[change](audio.read(path)) for path in paths)
    played = evaluation.trials((name, clip) for clip in clips)
    assert evaluation.listen_to_trials(load(name), played).missed() <= 0.1


@pytest.mark.parametrize("name", ["alexa", "jarvis", "hey_harken"])
def test_music_and_household_noise_hardly_wake_it(name, data):
    model, noise = load(name), audio.find_audio([data("noise") / "test"])
    assert len(evaluation.listen_to_background(model, noise).false_accepts().events) <= 1


def test_unseen_speech_hardly_wakes_it_and_the_rate_comes_with_its_interval(cli, data):
    options = "--quick", "--background", data("speech") / "test"
    printed = cli("evaluate", "jarvis", data("wake_words") / "jarvis", *options).stdout
    line = r"([\d.]+) false accepts an hour \(\d+ in 3\.52 h; 95 % interval ([\d.]+) to ([\d.]+)"
    rate, low, high = map(float, re.search(line, printed).groups())
    assert low <= rate <= 0.6 < high


def fired(clips):
    played = evaluation.trials(("hey_harken", clip // 3) for clip in clips)
    delays = evaluation.listen_to_trials(load("hey_harken"), played).delays()
    return len(delays) - delays.count(None)


def test_only_the_whole_phrase_fires(require):
    voice = engines(require, "piper")[0]
    assert fired(said_plainly(voice, "hey harken")) >= 15
    others = "hey", "harken", "harken hey", "hey there harken", "hey parking", "okay google"
    for text in *others, "hey harden", "hey harmon", "hey larkin":
        varied = speak(utterances(voice, Phrase.parse(text), 8, seed=77))
        assert fired([*said_plainly(voice, text), *varied]) == 0, text


@pytest.mark.parametrize("pause_ms", [100, 400])
def test_a_pause_may_follow_the_first_word(require, pause_ms):
    voice, pause = engines(require, "piper")[0], np.zeros(16 * pause_ms, np.int16)
    words = zip(said_plainly(voice, "hey"), said_plainly(voice, "harken"), strict=True)
    assert fired(np.concatenate([first, pause, second]) for first, second in words) >= 14


def test_the_largest_fits_its_budget_on_cortex_m4():
    cost = measure_pipeline(load("hey_harken"), "cortex-m4")
    assert cost.instructions <= 6_900_000
    assert cost.flash <= 128 * 1024
    assert cost.ram <= 16 * 1024
