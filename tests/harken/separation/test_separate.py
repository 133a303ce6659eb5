import json

import numpy as np
import pytest

from harken import audio
from harken.separation import masks, separate, si_sdr
from harken.separation.features import BLOCK
from tests.recordings import record
from tests.tones import HIGH, LOW, tone


@pytest.mark.parametrize("length", [0, 1, 255, 16_000, BLOCK, 3 * BLOCK + 17])
def test_a_mask_of_ones_returns_the_input(length):
    samples = np.random.default_rng(length).integers(-32768, 32768, length).astype(np.int16)
    assert np.array_equal(separate(samples, masks.ones), [samples])


def test_si_sdr_ignores_scale_and_counts_the_rest():
    wanted, other = tone(LOW), tone(HIGH)
    assert si_sdr(3.0 * wanted + 0.3 * other, wanted) == pytest.approx(20, abs=0.01)


@pytest.fixture
def voices(data):
    speakers = sorted(path for path in (data("speech") / "test").iterdir() if path.is_dir())
    return [audio.find_audio([speaker])[0] for speaker in speakers[:2]]


@pytest.mark.parametrize("mask", ["soft", "binary"])
def test_ideal_masks_part_two_voices(cli, voices, tmp_path, mask):
    sources = "--source", voices[0], "--source", voices[1]
    lines = cli("separate", *sources, "--mask", mask, "-o", tmp_path, "--json").stdout.splitlines()
    parts = [json.loads(line) for line in lines]
    assert min(part["gain"] for part in parts) > 9
    together = sum(audio.read(part["file"]).astype(int) for part in parts)
    assert np.abs(together - audio.read(tmp_path / "mixture.wav")).max() <= 1


@pytest.mark.parametrize("gain", [1, 0.05])
def test_the_shipped_network_takes_speech_out_of_hum_at_any_level(cli, voices, tmp_path, gain):
    speech = audio.read(voices[0])[:64000] * gain
    hum = sum(tone(50 * harmonic, 4) / harmonic for harmonic in range(1, 9))[: len(speech)]
    # This low voice shares its bins with the hum: the ideal mask reaches 11 dB.
    mixture = speech + hum * speech.std() / hum.std()
    audio.write_wav(tmp_path / "a.wav", mixture / 32768)
    cli("separate", tmp_path / "a.wav", "-o", tmp_path / "parts")
    assert si_sdr(audio.read(tmp_path / "parts/speech.wav"), speech) > 8
    assert si_sdr(audio.read(tmp_path / "parts/noise.wav"), hum) > 8


def test_clean_speech_and_silence_pass_through_the_network(voices):
    speech = audio.read(voices[0])
    assert si_sdr(separate(speech, masks.Trained())[0], speech) > 20
    assert not separate(np.zeros(999, np.int16), masks.Trained()).any()


def test_one_source_is_parted_from_the_rest(cli, tmp_path):
    both, low = (
        record(tmp_path / "both.wav", LOW, HIGH, seconds=2),
        record(tmp_path / "low.wav", LOW),
    )
    cli("separate", both, "--source", low, "-o", tmp_path / "parts")
    rest = audio.read(tmp_path / "parts/rest.wav")
    assert rest[:16000].std() < 5 < 1000 < rest[16000:].std()


def test_sources_with_one_name_stay_apart(cli, tmp_path):
    sources = record(tmp_path / "a/take.wav", LOW), record(tmp_path / "b/Take.wav", HIGH)
    cli("separate", "--source", sources[0], "--source", sources[1], "-o", tmp_path / "parts")
    assert len(audio.find_audio([tmp_path / "parts"])) == 3


def test_no_input_is_overwritten(cli, tmp_path):
    cli("separate", record(tmp_path / "a.wav", LOW), "--mask", "ones", "-o", tmp_path / "parts")
    result = cli(
        "separate", tmp_path / "parts/everything.wav", "--mask", "ones", "-o", tmp_path / "parts"
    )
    assert "would be overwritten" in result.stderr
    assert "holds other files" in cli("separate", tmp_path / "a.wav", "-o", tmp_path).stderr


def test_an_ideal_mask_asks_for_its_sources(cli, tmp_path):
    result = cli(
        "separate", record(tmp_path / "a.wav"), "--mask", "binary", "-o", tmp_path / "parts"
    )
    assert "--source" in result.stderr
