import numpy as np
import pytest
import tensorflow as tf

from harken_training.keywords.loss import Firing, StreamLoss
from harken_training.keywords.networks import streaming

YES, NO, UNKNOWN = 0, 1, 2
END = 15
"""The step at which the word ends."""


@pytest.fixture(scope="module")
def cost():
    loss = StreamLoss(streaming(4, 50), 0.01, Firing())

    def of(label, *firings):
        logits = np.zeros((1, 32, 4), np.float32)
        logits[..., UNKNOWN] = 6
        for output, step in firings:
            logits[0, step : step + 3, output] = 12
        network = lambda stream, training: tf.constant(logits)  # noqa: E731
        return float(loss(network, None, tf.constant([label]), tf.constant([4.0 * END])))

    return of


def test_any_moment_soon_after_the_word_will_do(cost):
    assert cost(YES, (YES, END)) == pytest.approx(cost(YES, (YES, END + 3)), abs=1e-4)
    assert cost(YES, (YES, END)) < 0.3


@pytest.mark.parametrize(
    "firings",
    [[], [(NO, END)], [(YES, END - 9)], [(YES, END), (YES, END + 13)], [(YES, END), (NO, END + 4)]],
    ids=["missed", "wrong", "early", "twice", "another after it"],
)
def test_every_other_way_of_firing_costs(cost, firings):
    assert cost(YES, *firings) > 2


def test_other_speech_must_not_fire(cost):
    assert cost(UNKNOWN) < 0.1
    assert cost(UNKNOWN, (YES, END)) > 2
