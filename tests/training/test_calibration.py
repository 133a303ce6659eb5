import numpy as np
import pytest

from harken_training.calibration import HIGHEST_COUNTED, LOWEST_COUNTED, Negatives
from tests.tones import LOW, scene, tone_model


def test_half_an_hour_is_counted_as_half_an_hour():
    negatives = Negatives.heard_in(tone_model(), [scene(60, (30, LOW))] * 30)
    figures = negatives.calibrated({"low": 0.5, "high": 0.5}).quality["calibration"]
    assert figures == pytest.approx({"hours": 0.5, "false_accepts_per_hour": 60}, rel=0.01)


def test_a_counted_threshold_is_the_lowest_that_keeps_the_rate():
    model = tone_model()
    scores = np.zeros((3600 * 16000 // model.step_samples, 2), np.uint8)
    for number, peak in enumerate([150, 170, 190, 250]):
        scores[1000 * (number + 1) :][:10, number % 2] = peak
    negatives = Negatives(model, scores)
    chosen = [round(255 * negatives.counted(rate)["low"]) for rate in (9, 2, 1, 0)]
    assert chosen == [LOWEST_COUNTED, 170, 190, HIGHEST_COUNTED]


def test_a_threshold_fitted_to_two_hours_holds_over_two_hundred():
    model, rng = tone_model(), np.random.default_rng(0)

    def peak_scores(hours):
        return (256 / (1 + np.exp(2.5 - rng.exponential(0.4, 3000 * hours)))).astype(np.uint8)

    rates = []
    for _ in range(9):
        scores = np.zeros((6000, 19200 // model.step_samples, 2), np.uint8)
        scores[:, :3] = peak_scores(2)[:, None, None]
        threshold = Negatives(model, scores.reshape(-1, 2)).fitted(per_hour=1)["low"]
        rates.append((peak_scores(200) > 255 * threshold).sum() / 200)
    assert 0.2 < np.median(rates) < 0.6
