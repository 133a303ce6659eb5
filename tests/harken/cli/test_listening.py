"""detect, classify, compare and record."""

import json
import sys
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.signal import resample_poly

from harken import audio, load
from harken.datasets import open_dataset
from harken.listening import microphone
from tests.tones import HIGH, LOW, scene

TWO = scene(6, (3, LOW), (4.5, HIGH))


def lines(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


@pytest.fixture
def wav(tmp_path):
    audio.write_wav(tmp_path / "two.wav", TWO)
    return tmp_path / "two.wav"


@pytest.fixture
def fake_microphone(monkeypatch):
    """A 48 kHz microphone that hears TWO, and is then unplugged."""

    class InputStream:
        def __init__(self, rate, block, device, channels, dtype, callback):
            heard = resample_poly(TWO.astype(float), rate, 16000).astype(dtype)
            for part in heard.reshape(-1, block, channels):
                callback(part, block, None, SimpleNamespace(input_overflow=False))

        def __enter__(self):
            return self

        def __exit__(self, *exception):
            pass

    module = SimpleNamespace(
        InputStream=InputStream,
        PortAudioError=RuntimeError,
        query_devices=lambda *_: {"default_samplerate": 48000.0},
    )
    monkeypatch.setitem(sys.modules, "sounddevice", module)
    monkeypatch.setattr(microphone, "_PATIENCE_SECONDS", 0.01)


def test_detect_prints_what_python_returns(cli, tones, wav):
    expected = [{"file": str(wav), **event._asdict()} for event in load(tones).detect(TWO)]
    assert len(expected) == 2
    assert lines(cli("detect", tones, wav, wav, "--json")) == expected * 2


def test_a_bad_file_is_named_and_the_others_are_still_heard(cli, tones, wav):
    wav.with_name("bad.wav").write_text("no audio")
    result = cli("detect", tones, wav.parent, "--json")
    assert (result.exit_code, len(lines(result))) == (1, 2)
    assert "bad.wav" in result.stderr


def test_triggers_are_saved_once(cli, tones, wav, tmp_path):
    for _ in range(2):
        cli("detect", tones, wav, "--save-triggers", tmp_path / "kept")
    at = round(load(tones).detect(TWO)[0].time * 16000)
    (first,) = list((tmp_path / "kept" / "low").iterdir())
    assert np.array_equal(audio.read(first), TWO[at - 40000 : at + 8000])


def test_a_word_that_ends_the_file_is_heard(cli, tones, wav):
    cut = TWO[: round(load(tones).detect(TWO)[1].time * 16000) - 1]
    audio.write_wav(wav, cut)
    assert [line["label"] for line in lines(cli("detect", tones, wav, "--json"))] == ["low", "high"]
    assert len(load(tones).detect(cut)) == 2


def test_detect_listens_to_a_microphone_at_its_own_rate(cli, tones, fake_microphone):
    result = cli("detect", tones, "--mic", "--json")
    assert [line["label"] for line in lines(result)] == ["low", "high"]
    assert "microphone has stopped" in result.stderr


def test_classify(cli, tones, tmp_path):
    audio.write_wav(tmp_path / "a.wav", scene(1, (0.3, HIGH)))
    (line,) = lines(cli("classify", tones, tmp_path / "a.wav", "--json", "--on", "cortex-m4"))
    assert (line["label"], line["score"] > 0.9) == ("high", True)


def test_compare_finds_the_stages_identical(cli, tones, wav):
    (report,) = lines(cli("compare", tones, wav, "--json"))
    exact = [row for row in report["stages"] if row["must_be_identical"]]
    assert report["identical"]
    assert {row["stage"] for row in exact if row["values"]} >= {"front end", "network", "events"}


def test_compare_fails_when_a_stage_differs(cli, tones, wav, monkeypatch):
    monkeypatch.setattr("harken.comparison.stages._in_chunks", lambda *_: [])
    result = cli("compare", tones, wav)
    assert (result.exit_code, "2 differ" in result.stdout) == (1, True)


def test_record_writes_a_folder_that_training_reads(cli, wav, tmp_path, fake_microphone):
    words = tmp_path / "words"
    assert cli("record", "on,off", "-o", words, "--speaker", "Ann", "--count", 2).exit_code == 0
    assert cli("record", "on", "-o", words, "--speaker", "B/o", "--take", wav).exit_code == 0
    found = [(clip.label, clip.speaker) for clip in open_dataset(words).clips]
    assert sorted(found) == sorted([("on", "ann"), ("off", "ann"), ("on", "b_o")] * 2)
