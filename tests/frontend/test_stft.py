import numpy as np
import pytest

from harken.errors import HarkenError
from harken.frontend import spectrogram


def test_a_second_of_440_hz_is_201_bins_by_101_frames_and_loudest_in_bin_11():
    power = spectrogram(np.sin(2 * np.pi * 440 * np.arange(16_000) / 16_000), window=400, step=160)
    assert power.shape == (201, 101)
    assert power.sum(axis=1).argmax() == 11
    assert power[11, 50] == pytest.approx((400 / 4) ** 2)


@pytest.mark.parametrize("count", [201, 1000, 1120])
def test_frames_are_centred_and_the_ends_mirrored(count):
    signal = np.random.default_rng(0).normal(size=count)
    frames = np.lib.stride_tricks.sliding_window_view(np.pad(signal, 200, "reflect"), 400)[::160]
    by_hand = np.abs(np.fft.rfft(frames * np.hanning(401)[:-1])) ** 2
    assert np.allclose(spectrogram(signal), by_hand.T)


def test_too_few_samples_are_refused():
    with pytest.raises(HarkenError, match="more than 200"):
        spectrogram(np.zeros(200))
