"""The C front end against its definition, and against the TFLite Micro front end."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from msgspec.structs import replace

import harken
from benchmarks.front_end import at_level, peer_features
from benchmarks.stock_alexa import peer_events
from harken import audio
from harken.errors import HarkenError
from harken.evaluation import trials
from harken.frontend import LOG_MEL, MICRO, FrontEndSettings, features, micro, reference
from harken.frontend.definition import band_edges

UNCLIPPED = FrontEndSettings(floor_db=-100, ceiling_db=10, low_hz=0, high_hz=8000)
CLASSIC = FrontEndSettings(window=512, step=500, bands=32)


def decibels(settings, samples):
    span = settings.ceiling_db - settings.floor_db
    return (features(settings, samples) * settings.scale + 0.5) * span + settings.floor_db


def sine(hz, amplitude=1.0):
    return amplitude * np.sin(2 * np.pi * hz * np.arange(16_000) / 16_000)


@pytest.mark.parametrize("dbfs", [-26, -50])
@pytest.mark.parametrize(
    "settings", [LOG_MEL, CLASSIC, FrontEndSettings(window=1024), FrontEndSettings(window=256)]
)
def test_log_mel_error_on_speech_with_int8_rounding_included(settings, dbfs, speech):
    samples = at_level(speech, dbfs)
    exact = reference.decibels(settings, samples)
    error = np.abs(decibels(settings, samples) - exact)
    assert error[exact > exact.max() - 60].mean() < 0.15


@pytest.mark.parametrize(
    "settings",
    [MICRO, micro(20), replace(MICRO, pcan=False), replace(MICRO, noise_reduction=False)],
)
def test_noise_reduction_and_pcan_follow_the_reference(settings, speech):
    error = features(settings, speech) - reference.features(settings, speech)
    assert np.abs(error).mean() < 0.5
    assert abs(error.mean()) < 0.2


@pytest.mark.parametrize("dbfs", [-20, -35, -50, -65])
def test_micro_preset_is_the_feature_space_of_tflite_micro(dbfs, speech):
    samples = at_level(speech, dbfs)
    as_in_esphome = peer_features(samples)
    ours = features(MICRO, samples)
    assert ours.shape == as_in_esphome.shape
    assert np.abs(ours - as_in_esphome).mean() < 1.2
    assert abs(np.mean(ours - as_in_esphome)) < 0.2
    assert np.mean(ours == as_in_esphome) > 0.85


def test_stock_alexa_hears_in_noise_what_it_hears_on_its_own_front_end(data, peer_models):
    manifest = peer_models / "alexa.json"
    paths = audio.find_audio([data("wake_words") / "alexa"])[::4]
    noise = audio.find_audio([data("noise") / "test"])
    played = list(trials((("Alexa", audio.read(path)) for path in paths), noise=noise))
    model = harken.load(manifest)
    ours = sum(bool(model.detect(trial.samples)) for trial in played)
    peers = sum(bool(peer_events(manifest, [trial.samples])) for trial in played)
    assert ours >= peers - 1 > len(played) / 2


@pytest.mark.parametrize("settings", [LOG_MEL, CLASSIC])
def test_a_tone_peaks_in_its_band(settings):
    nearest_peak = np.abs(band_edges(settings)[1:-1] - 440).argmin()
    assert (features(settings, sine(440, 0.1)).argmax(axis=1) == nearest_peak).all()


def test_a_full_scale_sine_is_zero_decibels():
    power = 10 ** (decibels(UNCLIPPED, sine(1000)) / 10)
    assert np.abs(10 * np.log10(power.sum(axis=1))).max() < 0.3


@pytest.mark.parametrize("window", [66, 128, 130, 256, 258, 400, 480, 512, 514, 1024])
def test_the_square_that_most_excites_each_bin_does_not_overflow(window):
    settings = replace(UNCLIPPED, window=window, step=window, bands=16, low_hz=200)
    cycles = np.arange(4, settings.fft_size // 2 + 1)[:, None, None] / settings.fft_size
    phases = np.array([0.01, 0.135, 0.26])[:, None]
    waves = np.cos(2 * np.pi * (cycles * np.arange(window) + phases))
    squares = np.where(waves > 0, 32767, -32768).astype(np.int16).ravel()
    exact = reference.decibels(settings, squares)
    strong = exact > np.maximum(exact.max(axis=1, keepdims=True) - 10, -10)
    assert np.abs(decibels(settings, squares) - exact)[strong].max() < 0.5


def test_hard_signals_follow_the_reference(hard_signals):
    settings = replace(UNCLIPPED, low_hz=125)
    for name, samples in hard_signals.items():
        exact = reference.decibels(settings, samples).clip(settings.floor_db)
        strong = exact >= exact.max() - 20
        assert np.abs(decibels(settings, samples) - exact)[strong].max() < 1, name


@pytest.mark.parametrize("offset", [-9000, 1, 700])
@pytest.mark.parametrize("settings", [LOG_MEL, MICRO])
def test_an_offset_changes_nothing_from_the_first_frame(settings, offset, speech):
    samples = at_level(speech, -35)
    assert np.array_equal(features(settings, samples + offset), features(settings, samples))


@pytest.mark.parametrize("level", [0, -32768, 32767])
@pytest.mark.parametrize("settings", [LOG_MEL, MICRO])
def test_a_constant_is_the_lowest_feature(settings, level):
    assert (features(settings, np.full(2000, level, np.int16)) == -128).all()


def test_micro_features_recover_from_full_scale_noise(hard_signals, speech):
    blast = np.tile(hard_signals["clipped noise"], 10)
    after = np.concatenate([blast, np.zeros(160 * 1000, np.int16), speech])
    fresh = features(MICRO, np.concatenate([np.zeros(480, np.int16), speech]))
    assert np.mean(features(MICRO, after)[-len(fresh) :] == fresh) > 0.99


@pytest.mark.parametrize(("count", "frames"), [(0, 0), (479, 0), (480, 1), (639, 1), (16_000, 98)])
def test_frame_counts_agree(count, frames):
    samples = np.ones(count, np.int16)
    assert MICRO.frames(count) == frames
    assert (
        features(MICRO, samples).shape == reference.features(MICRO, samples).shape == (frames, 40)
    )


def test_threads_do_not_disturb_each_other(speech):
    clips = np.split(speech, 16)
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(lambda clip: features(MICRO, clip), clips))
    assert np.array_equal(together, [features(MICRO, clip) for clip in clips])


def test_stereo_is_refused():
    with pytest.raises(HarkenError, match="mono"):
        features(MICRO, np.zeros((1000, 2), np.int16))
