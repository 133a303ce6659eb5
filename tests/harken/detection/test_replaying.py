import numpy as np

from harken.detection import DetectorSettings, replay, threshold_byte


def fired(a, b=None, **settings):
    """(step, label, score) at 100 ms a step; a third label is always high and has no threshold."""
    scores = np.array([a, b or [0] * len(a), [255] * len(a)], np.uint8).T.copy()
    detector = DetectorSettings(**{"thresholds": {"a": 0.5, "b": 0.5}, "window": 1} | settings)
    return replay(detector, ["a", "b", "unknown"], scores, 1600).tolist()


def test_a_score_must_exceed_the_threshold():
    assert fired([127, 128]) == [(1, 0, 128)]


def test_smoothing_ignores_a_spike():
    assert fired([255, 0, 0, 0, 200, 200, 200], window=3) == [(5, 0, 133)]


def test_a_flicker_is_one_utterance_and_a_pause_makes_two():
    assert fired([200, 0, 200, 200, 0, 0, 200], rearm_ms=300) == [(0, 0, 200), (6, 0, 200)]


def test_the_warm_up_counts_only_quiet_steps():
    assert fired([200, 0, 200, 0, 200], warm_up_ms=200) == [(4, 0, 200)]


def test_waiting_for_the_peak_lets_the_better_keyword_win():
    a, b = [150, 100, 0, 0, 0], [0, 140, 250, 200, 200]
    assert fired(a, b) == [(0, 0, 150)]
    assert fired(a, b, peak_ms=300) == [(3, 1, 250)]


def test_the_wait_ends_when_the_score_falls():
    assert fired([200, 0, 0, 0], peak_ms=300) == [(1, 0, 200)]


def test_thresholds_survive_being_written_as_decimals():
    assert [threshold_byte(round(byte / 255, 4)) for byte in range(256)] == list(range(256))
