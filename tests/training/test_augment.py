import numpy as np
import pytest
from scipy.signal import welch

from harken.audio import frame_powers
from harken_training.augment import (
    Augmenter,
    Conditions,
    Rooms,
    change_speed,
    loudness,
    mix,
    narrow_band,
    place,
    vary_emphasis,
)
from harken_training.noises import generated_noise
from tests.tones import tone

TONE = tone(1000, 1).astype(np.float32)


def decibels(ratio):
    return 20 * np.log10(ratio)


@pytest.mark.parametrize("percent", [86, 100, 116])
def test_speed_changes_length_and_pitch_together(percent):
    played = change_speed(TONE, percent)
    assert len(played) == pytest.approx(1_600_000 / percent, abs=3)
    assert np.abs(np.fft.rfft(played, 16000)).argmax() == 10 * percent


@pytest.mark.parametrize(
    ("start", "expected"),
    [(1, [0, 1, 2, 3]), (3, [0, 0, 0, 1]), (-2, [3, 0, 0, 0]), (9, [0] * 4), (-9, [0] * 4)],
)
def test_what_falls_outside_a_placing_is_cut(start, expected):
    assert place(np.float32([1, 2, 3]), start, 4).tolist() == expected


def test_noise_is_mixed_by_the_loudest_frames():
    word = place(TONE[:4000], 8000, 32000)
    noise = generated_noise(np.random.default_rng(0), "white", len(word))
    added = mix(word, noise, 10) - word
    assert decibels(loudness(word) / loudness(added)) == pytest.approx(10, abs=0.01)


@pytest.mark.parametrize(("kind", "per_octave"), [("white", 0), ("pink", -3), ("brown", -6)])
def test_noise_has_its_colour(kind, per_octave):
    hertz, power = welch(generated_noise(np.random.default_rng(0), kind, 80_000), 16000)
    slope = np.polyfit(np.log2(hertz[4:-1]), 10 * np.log10(power[4:-1]), 1)[0]
    assert slope == pytest.approx(per_octave, abs=0.3)


def test_a_room_keeps_the_direct_sound_in_place():
    heard = Rooms().reverberate(np.random.default_rng(0), place(np.float32([1]), 900, 9000), 6)
    assert np.abs(heard[:900]).max() < 1e-5
    assert heard[900] == pytest.approx(1, abs=1e-4)
    assert decibels(np.linalg.norm(heard[901:])) == pytest.approx(-6, abs=0.1)


def test_a_narrow_band_loses_the_treble():
    rng, treble = np.random.default_rng(0), tone(6000, 1).astype(np.float32)
    assert narrow_band(rng, treble)[2000:].std() < 0.01 * narrow_band(rng, TONE)[2000:].std()


def test_the_level_is_set_last_and_overload_clips():
    rng = np.random.default_rng(0)
    quiet = Augmenter(Conditions(level_db=(-40, -40), overload=0))(rng, TONE)
    assert decibels(loudness(quiet.astype(np.float32)) / 32768) == pytest.approx(-40, abs=0.1)
    loud = Augmenter(Conditions(overload=1, overload_db=(6, 6), noise=0, room=0))(rng, TONE)
    assert np.mean(loud == 32767) > 0.2


def test_silence_stays_silent():
    augment, rng = Augmenter(), np.random.default_rng(0)
    assert max(np.abs(augment(rng, np.zeros(8000, np.int16))).max() for _ in range(20)) <= 30


def test_emphasis_changes_levels_and_moves_no_sound():
    wave = np.pad(np.random.default_rng(0).normal(0, 1000, 8000), 4000).astype(np.float32)
    varied = vary_emphasis(np.random.default_rng(1), wave)
    assert np.abs(varied[:4000]).max() < 1
    assert np.abs(varied[12_200:]).max() < 1
    gains = 10 * np.log10(frame_powers(varied[4000:12_000]) / frame_powers(wave[4000:12_000]))
    assert 3 < np.ptp(gains) < 40
