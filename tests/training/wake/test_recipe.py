"""Short trainings, and what must hold of them."""

import socket
from itertools import islice
from types import SimpleNamespace

import numpy as np
import pytest

from harken import HarkenError, audio, load
from harken.export import esphome
from harken_training.synthesis import material
from harken_training.synthesis.material import Counts
from harken_training.synthesis.phrase import Phrase
from harken_training.synthesis.speaking import speak, utterances
from harken_training.synthesis.voices import VoiceChoice
from harken_training.wake.recipe import Recipe, train
from tests.voices import engines, said_plainly

PHRASE = Phrase.parse("hey marvin")
VOICES = VoiceChoice(engines=["piper", "espeak"])
COUNTS = {"piper": Counts(40, 20, 10, 40, 50), "espeak": Counts(30, 0, 30, 10, 10)}


def heard(model, clip):
    room = np.random.default_rng(0).integers(-30, 30, len(clip) + 48000, np.int16)
    return [event.label for event in model.detect(room + np.pad(clip // 3, (32000, 16000)))]


def test_offline_a_typed_phrase_becomes_firmware_and_unlearns_its_false_triggers(
    require, data, cli, monkeypatch, tmp_path
):
    voice = engines(require, "piper")[0]
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("it went online"))
    monkeypatch.setattr(material, "COUNTS", COUNTS)
    unseen = said_plainly(voice, PHRASE.text, 10)

    def trained(*more):
        options = "--engines", "piper,espeak", "--false-accepts", 20, "--steps", 500, *more
        background = "--background", data("speech") / "train" / "251"
        result = cli("train", "--phrase", PHRASE.text, *options, *background, "-o", tmp_path / "m")
        assert result.exit_code == 0, result.output
        model = load(tmp_path / "m")
        assert sum(heard(model, clip) == ["hey_marvin"] for clip in unseen) >= 8
        return model

    first = trained()
    for text in "hey", "marvin", "hey martin", "marvin hey", "hey there marvin":
        clips = said_plainly(voice, text, 5)
        assert not any(heard(first, clip) for clip in clips), text
    texts = "hey marvel", "hey marlin", "they marvin", "say marvin"
    near = (clip for text in texts for clip in speak(utterances(voice, Phrase.parse(text), 10)))
    triggers = list(islice((clip for clip in near if heard(first, clip)), 10))
    assert len(triggers) == 10
    (tmp_path / "triggers").mkdir()
    for number, clip in enumerate(triggers):
        audio.write_wav(tmp_path / "triggers" / f"{number}.wav", clip)

    model = trained("--false-triggers", tmp_path / "triggers")
    assert sum(bool(heard(model, clip)) for clip in triggers) <= 1
    assert model.info.quality["synthetic"]["hey_marvin"]["clips"] == 3
    assert "own_recordings" not in model.info.quality
    licences = {source.name: source.licence for source in model.info.sources}
    assert licences["Piper voice en_US-john-medium"] == "public domain"
    assert licences["251"] == "not stated"
    for speaker, learnt in ("251", True), ("84", False):
        options = "--quick", "--background", data("speech") / "train" / speaker
        printed = cli("evaluate", model.folder, tmp_path / "triggers", *options).stdout
        assert ("learnt from some of these" in printed) == learnt
    esphome.export(model, tmp_path / "esphome")
    assert cli("build", model.folder, "--board", "pico", "-o", tmp_path / "pico").exit_code == 0


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"voices": VoiceChoice(engines=["espeak"])}, "without a neural voice"),
        ({"phrases": [PHRASE, Phrase.parse("marvin")]}, "would fire as well"),
        ({"false_accepts_per_hour": 0}, "no threshold can promise"),
        ({"recordings": "silent.wav"}, "silent.wav is silent"),
        ({"recordings": "silent.wav", "phrases": [PHRASE, Phrase.parse("stop")]}, "unclear which"),
    ],
)
def test_what_would_make_a_poor_model_stops_the_run(changes, cause, tmp_path):
    audio.write_wav(tmp_path / "silent.wav", np.zeros(16000, np.int16))
    if "recordings" in changes:
        changes = {**changes, "recordings": [tmp_path / changes["recordings"]]}
    with pytest.raises(HarkenError, match=cause):
        train(Recipe(**{"phrases": [PHRASE], **changes}), tmp_path / "model")
    assert not (tmp_path / "model").exists()


def test_without_a_background_the_default_one_is_fetched(require, monkeypatch, tmp_path):
    engines(require, "piper")
    audio.write_wav(tmp_path / "corpus.wav", np.ones(16000, np.int16))
    corpus = SimpleNamespace(fetch=lambda: tmp_path / "corpus.wav")
    monkeypatch.setattr("harken_training.wake.recipe.DEFAULT_CORPORA", [corpus])
    with pytest.raises(HarkenError, match="only 1 s"):
        train(Recipe(phrases=[PHRASE], voices=VOICES), tmp_path / "model")


def test_the_command_takes_data_or_a_phrase(cli, tmp_path):
    for arguments in ((), (tmp_path, "--phrase", "hi"), (tmp_path, "--recordings", tmp_path)):
        assert cli("train", *arguments, "-o", tmp_path / "out").exit_code == 2
    assert "no words" in cli("train", "--phrase", "", "-o", tmp_path / "out").stderr


@pytest.mark.parametrize(("text", "say"), [("go", []), ("echo", []), ("yo", ["--say", "yo=Y OW1"])])
def test_an_easy_phrase_gets_an_early_warning_that_names_its_neighbours(cli, tmp_path, text, say):
    options = *say, "--engines", "none", "-o", tmp_path / "out"
    remarks = cli("train", "--phrase", text, *options).stderr
    assert f'"{text}" triggers easily and sounds like ' in remarks
