import json
from pathlib import Path

import pytest

from harken.evaluation.figures import share_interval
from harken.evaluation.headlines import cautions
from harken.evaluation.speakers import by_speaker, worst_tenth
from tests.recordings import OTHER, record, record_speakers
from tests.tones import HIGH, LOW


@pytest.fixture
def evaluate(cli, tones):
    return lambda *arguments: json.loads(cli("evaluate", tones, *arguments, "--json").stdout)


def test_the_speaker_who_is_not_heard_is_found(evaluate, tmp_path):
    figures = evaluate(record_speakers(tmp_path / "data"))
    assert (figures["accuracy"], figures["missed"], figures["others_rejected"]) == (0.95, 0.05, 1)
    worst, *rest = figures["speakers"]
    assert (worst["speaker"], worst["clips"], worst["recall"]) == ("s0", 2, 0.5)
    assert {speaker["recall"] for speaker in rest} == {1}
    assert figures["worst_tenth_recall"] == 0.5
    assert figures["robustness"]["clean"] == 0.95
    assert figures["robustness"]["bands_up"]["2"] == figures["worst_tenth_accuracy_raised"] == 0
    [mistake] = figures["mistakes"]
    assert (mistake["said"], mistake["named"]) == ("high", "low")
    assert Path(mistake["file"]).name == "s0_nohash_0.wav"


def test_the_worst_tenth_is_rounded_up_and_pools_its_clips():
    names = ["a", "a", "a", "b", "b", None, *"cdefghijk"]
    speakers = by_speaker(names, [False] * 3 + [True, False, False] + [True] * 9)
    assert len(speakers) == 11
    assert worst_tenth(speakers) == 1 / 5


def test_the_interval_of_a_share_is_the_tabled_one():
    assert share_interval(0, 10) == pytest.approx((0, 0.3085), abs=1e-4)
    assert share_interval(5, 10) == pytest.approx((0.1871, 0.8129), abs=1e-4)


def test_real_and_synthetic_recordings_are_never_mixed(evaluate, tmp_path):
    record(tmp_path / "data/low/anna_nohash_0.wav", OTHER)
    record(tmp_path / "data/cat/anna_nohash_0.wav", seconds=2)
    for take in range(3):
        record(tmp_path / f"data/low/synthetic-1_nohash_{take}.wav", LOW)
    record(tmp_path / "data/cat/synthetic-1_nohash_0.wav", HIGH)
    real = evaluate(tmp_path / "data", "--quick")
    keys = "clips", "missed", "false_accepts", "hours"
    assert [real[key] for key in keys] == [1, 1, 0, 2 / 3600]
    assert [real["synthetic"][key] for key in keys] == [3, 0, 1, 1 / 3600]


def test_synthetic_voices_alone_give_no_real_figure(cli, evaluate, tones, tmp_path):
    folder = record(tmp_path / "low/synthetic-1_nohash_0.wav", LOW).parent
    assert "accuracy" not in evaluate(folder)
    assert "no figure for real voices" in cli("evaluate", tones, folder).stdout


def test_a_threshold_reaches_every_figure(evaluate, tmp_path):
    figures = evaluate(record(tmp_path / "low/a.wav", LOW).parent, "--threshold", 1)
    assert figures["accuracy"] == figures["one_right_event"] == figures["robustness"]["clean"] == 0
    assert figures["missed"] == 1
    assert figures["curve"][0]["missed"] == 0


def test_background_counts_each_file_once_and_no_keyword(evaluate, tmp_path):
    record(tmp_path / "data/low/a.wav", LOW)
    talk = record(tmp_path / "data/talk/a.wav", HIGH, seconds=36)
    figures = evaluate(tmp_path / "data", "--background", tmp_path / "data", "--background", talk)
    assert (figures["hours"], figures["false_accepts"], figures["other_clips"]) == (0.01, 1, 0)


def test_an_unreadable_clip_is_named(cli, tones, tmp_path):
    record(tmp_path / "low/a.wav", LOW).write_text("not sound")
    result = cli("evaluate", tones, tmp_path / "low")
    assert result.exit_code == 1
    assert "a.wav" in result.stderr


def test_other_words_that_fire_are_pointed_out_beside_a_quiet_background():
    figures = {"clips": 10, "hours": 2.0, "others_rejected": 0.54}
    (caution,) = cautions(figures)
    assert "46.0 % of the other words" in caution
    assert list(cautions(figures | {"others_rejected": 0.99})) == []
