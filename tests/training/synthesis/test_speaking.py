import numpy as np
import pytest

from harken.errors import HarkenError
from harken_training.synthesis import engine
from harken_training.synthesis.ipa import PAUSE
from harken_training.synthesis.phrase import Phrase
from harken_training.synthesis.speaking import speak, utterances
from harken_training.synthesis.voices import VoiceChoice
from tests.voices import engines, kokoro_folder

PHRASE = Phrase.parse("marvin")


class Stub:
    name, accents, reads_ipa, fingerprint = "stub", ("en-us",), True, "stub"

    def __init__(self, wave):
        self.wave, self.calls = wave, 0

    def say(self, script, rng):
        self.calls += 1
        return self.wave(rng).astype(np.float32), 24000


def burst(rng):
    return np.pad(rng.normal(0, 0.1, 12000), 6000)


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("HARKEN_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.mark.parametrize("wave", [np.zeros(24000), np.zeros(0), np.full(24000, np.nan)])
def test_failed_synthesis_stops_the_run_and_is_not_cached(wave, cache):
    with pytest.raises(HarkenError, match="stub gives no speech"):
        speak(utterances(Stub(lambda rng: wave), PHRASE, 50))
    assert not list(cache.rglob("*.pcm"))


def test_a_rare_dud_is_said_again():
    stub = Stub(lambda rng: burst(rng) * (rng.random() > 0.03))
    clips = speak(utterances(stub, PHRASE, 100))
    assert stub.calls > 100
    assert all(np.abs(clip).max() > 10_000 for clip in clips)


def test_clips_are_trimmed_resampled_and_made_once():
    stub = Stub(burst)
    first = speak(utterances(stub, PHRASE, 4))
    more = speak(utterances(stub, PHRASE, 6))
    assert stub.calls == 6
    assert all(map(np.array_equal, first, more))
    assert all(8000 <= len(clip) <= 8000 + 4 * 160 for clip in more)


def test_some_clips_pause_after_the_first_word_and_go_on_in_the_same_voice():
    said = utterances(Stub(burst), Phrase.parse("hey there marvin"), 60)
    paused = speak([each for each in said if PAUSE in each.script])
    word = min(map(len, speak(said)))
    pauses = [(len(clip) - 2 * word) / 16000 for clip in paused]
    assert 10 < len(paused) < 30
    assert min(pauses) < 0.15 and 0.3 < max(pauses) < 0.45
    assert all(clip[1000:7000].tobytes() in clip[8000:].tobytes() for clip in paused)


@pytest.mark.parametrize("kind", ["kokoro", "piper"])
def test_a_neural_voice_depends_on_the_seed_alone(kind, require, tmp_path):
    voice = engines(require, kind, kokoro_folder(tmp_path / "voices"))[0]
    (first, rate), (other, _), (again, _) = (
        voice.say(Phrase.parse("hey marvin").ipa(), np.random.default_rng(seed))
        for seed in (1, 2, 1)
    )
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)
    assert 0.4 < len(first) / rate < 2.5
    assert first.std() > 0.005


def test_voices_that_cannot_be_had_stop_the_run(monkeypatch, tmp_path):
    def refuse(repository, name):
        raise OSError("404")

    monkeypatch.setattr(engine.huggingface_hub, "try_to_load_from_cache", lambda *_: None)
    monkeypatch.setattr(engine.huggingface_hub, "hf_hub_download", refuse)
    with pytest.raises(HarkenError, match=r"404.*--voices"):
        VoiceChoice().open(Phrase.parse("hola", "es"))
    with pytest.raises(HarkenError, match="holds no Kokoro voices"):
        VoiceChoice(tmp_path).open(PHRASE)
    (tmp_path / "af_cut.bin").write_bytes(bytes(1000))
    with pytest.raises(HarkenError, match=r"af_cut\.bin is not a whole"):
        VoiceChoice(tmp_path).open(PHRASE)
    with pytest.raises(HarkenError, match="does not describe a Piper voice"):
        VoiceChoice(piper_voices=[str(tmp_path / "x.onnx")], engines=["piper"]).open(
            Phrase.parse("hola", "es")
        )


def test_mbrola_is_named_if_it_is_missing(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(HarkenError, match="MBROLA is not installed"):
        VoiceChoice(engines=["mbrola"]).open(PHRASE)
