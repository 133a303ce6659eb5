import numpy as np
import pytest

from harken import HarkenError, audio
from harken.evaluation import FalseAccepts, listen_to_background
from tests.recordings import record
from tests.tones import HIGH, LOW, scene, tone_model


def false_accepts(*files, model=None):
    return listen_to_background(model or tone_model(), files).false_accepts()


def test_30_minutes_of_negatives_count_as_half_an_hour(tmp_path):
    one_minute = record(tmp_path / "a.wav", LOW, seconds=60)
    found = false_accepts(*[one_minute] * 30)
    assert found.hours == 0.5
    assert found.per_hour == 60


@pytest.mark.parametrize(
    ("count", "interval"), [(0, (0, 3.689)), (1, (0.0253, 5.572)), (10, (4.795, 18.39))]
)
def test_the_interval_is_the_tabled_poisson_one(count, interval):
    assert FalseAccepts([None] * count, 2).interval == pytest.approx(np.divide(interval, 2), 1e-2)


def test_an_event_is_placed_in_its_own_file(tmp_path):
    files = record(tmp_path / "a.wav", seconds=2), record(tmp_path / "b.wav", HIGH)
    [(file, event)] = false_accepts(*files).events
    assert (file, event.label) == (files[1], "high")
    assert 0.3 < event.time < 0.4


def test_a_word_that_ends_a_file_belongs_to_it(tmp_path):
    audio.write_wav(tmp_path / "a.wav", scene(1, (0.7, LOW)))
    files = tmp_path / "a.wav", record(tmp_path / "b.wav")
    [(file, event)] = false_accepts(*files, model=tone_model(peak_ms=400)).events
    assert file == files[0]
    assert event.time > 1


@pytest.mark.parametrize(
    ("name", "transcript", "counted"),
    [
        ("a.txt", b"LYING LOW, HE SAID", ["high"]),
        ("a.TXT", "Low.\r\nHigh!".encode("utf-16"), []),
        ("a.txt", b"below the highway", ["low", "high"]),
        ("b.txt", b"low high", ["low", "high"]),
        ("a.txt", b"", ["low", "high"]),
    ],
)
def test_a_word_in_the_transcript_is_no_false_accept(tmp_path, name, transcript, counted):
    (tmp_path / name).write_bytes(transcript)
    found = false_accepts(record(tmp_path / "a.wav", LOW, HIGH, seconds=2))
    assert [event.label for _, event in found.events] == counted
    assert found.excused == 2 - len(counted)


def test_a_phrase_is_excused_only_whole(tmp_path):
    (tmp_path / "a.txt").write_text("Hey, Marvin: go home, marvin")
    file = record(tmp_path / "a.wav", LOW, HIGH, seconds=2)
    found = false_accepts(file, model=tone_model(("hey_marvin", "go marvin")))
    assert [event.label for _, event in found.events] == ["go marvin"]


def test_one_mention_does_not_excuse_a_whole_long_recording(tmp_path):
    (tmp_path / "a.txt").write_text("low low")
    assert len(false_accepts(record(tmp_path / "a.wav", *[LOW] * 5, seconds=90)).events) == 3


def test_no_sound_is_no_evidence(tmp_path):
    audio.write_wav(tmp_path / "a.wav", np.zeros(0, np.int16))
    with pytest.raises(HarkenError, match="empty"):
        false_accepts(tmp_path / "a.wav")
