import numpy as np
import pytest

from harken_training.utterances import find_utterances
from tests.tones import scene


def seconds(samples):
    return np.divide(find_utterances(samples), 16000).ravel().tolist()


@pytest.mark.parametrize("offset", [0, 9000])
def test_a_word_is_found_in_a_long_untrimmed_clip(offset):
    samples = scene(20, (13, 900), hiss=60) + np.int16(offset)
    assert seconds(samples) == pytest.approx([13, 13.3], abs=0.03)


def test_each_repeat_counts_and_a_louder_click_does_not():
    samples = scene(6, (1, 900), (3, 900))
    samples[80_000:80_020] = 30_000
    assert seconds(samples) == pytest.approx([1, 1.3, 3, 3.3], abs=0.03)


def test_a_short_pause_does_not_part_a_phrase():
    assert seconds(scene(3, (1, 900), (1.5, 900))) == pytest.approx([1, 1.8], abs=0.03)


@pytest.mark.parametrize("samples", [[], [500], [0] * 16000, [700] * 16000])
def test_silence_has_no_word(samples):
    assert find_utterances(np.array(samples, np.int16)) == []
