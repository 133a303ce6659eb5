import numpy as np
import pytest
from scipy.signal import resample_poly

from benchmarks.keywords import MICROPHONES
from harken import audio
from harken.bench import measure_pipeline
from harken.phonetics import espeak
from harken.pipeline.phrases import phrase_model

VOICES = "en-us", "en-us+f3", "en-us+m3"


def spoken(text, voice="en-us"):
    samples, rate = espeak.speak(text, voice, rate=160)
    return np.pad(audio.to_pcm(resample_poly(samples / 32768, 16_000, rate)), (16_000, 12_000))


@pytest.fixture(scope="module")
def marvin():
    return phrase_model(["hey marvin"])[0]


@pytest.mark.parametrize("voice", VOICES)
def test_only_the_whole_phrase_fires_and_only_once(marvin, voice):
    assert [event.label for event in marvin.detect(spoken("hey marvin", voice))] == ["hey marvin"]
    for text in "hey", "marvin", "hey martin", "marvin hey", "hey there marvin":
        assert marvin.detect(spoken(text, voice)) == [], text


def test_the_nearer_of_two_like_phrases_wins():
    texts = ["hey marvin", "hey martin"]
    model, _ = phrase_model(texts)
    events = model.detect(np.concatenate([spoken(text) for text in texts]))
    assert [event.label for event in events] == texts


@pytest.mark.parametrize("text", ["alexa", "jarvis", "snowboy"])
def test_real_voices_are_heard_and_a_poor_microphone_costs_at_most_a_tenth(data, text):
    model, _ = phrase_model([text])
    clips = [audio.read(path) for path in audio.find_audio([data("wake_words") / text])[::3]]
    heard = {
        name: np.mean([len(model.detect(microphone(clip))) == 1 for clip in clips])
        for name, microphone in MICROPHONES.items()
    }
    assert heard["as recorded"] > 0.85
    assert min(heard.values()) >= 0.9 * heard["as recorded"], heard


def test_a_folder_on_the_other_phoneme_model_keeps_its_fingerprint_and_fires():
    """A board that was flashed by an earlier release is known by this number."""
    model, _ = phrase_model(["hey marvin"], base="phonemes")
    assert model.fingerprint == 0x58BA0423
    assert [event.label for event in model.detect(spoken("hey marvin"))] == ["hey marvin"]


def test_it_fits_its_budget_on_cortex_m4_and_ten_phrases_add_little(marvin):
    one = measure_pipeline(marvin, "cortex-m4")
    assert one.instructions <= 6_900_000
    assert one.flash <= 128 * 1024
    assert one.ram <= 16 * 1024
    rooms = "kitchen", "bedroom", "garden", "garage", "office"
    texts = [f"turn {state} the {room} light" for room in rooms for state in ("on", "off")]
    ten = measure_pipeline(phrase_model(texts)[0], "cortex-m4")
    assert ten.instructions <= 1.1 * one.instructions
