import numpy as np
import pytest

from harken.listening.utterances import utterances
from tests.tones import LOW, scene, tone


@pytest.mark.parametrize("hiss", [0, 3, 200])
@pytest.mark.parametrize("block", [100, 100_000])
def test_a_take_is_cut_at_its_pauses(hiss, block):
    take = scene(5.3, (1, LOW), (2, LOW), (2.4, LOW), (5, LOW), hiss=hiss)
    take[:1000] = 0
    clips = utterances(np.split(take, range(block, len(take), block)))
    assert [len(clip) / 16000 for clip in clips] == pytest.approx([0.7, 1.1, 0.5], abs=0.03)


def test_a_click_is_no_word():
    take = scene(3)
    take[16000:16320] = tone(LOW, 0.02)
    assert list(utterances([take])) == []
