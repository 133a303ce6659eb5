import msgspec
import pytest

from harken import HarkenError
from harken.datasets import open_dataset
from harken.evaluation.selection import select, training_marks
from tests.recordings import record, record_speakers
from tests.tones import tone_model


@pytest.fixture
def info():
    return tone_model().info


@pytest.fixture
def folder(tmp_path):
    return record_speakers(tmp_path / "data")


def test_new_data_is_used_whole(info, folder):
    chosen = select(info, str(folder))
    assert (chosen.split, len(chosen.spoken), len(chosen.others)) == ("all", 20, 10)


@pytest.mark.parametrize("below", ["", "low"])
def test_data_that_trained_the_model_gives_only_its_test_split(info, folder, below):
    dataset = open_dataset(folder)
    trained = msgspec.structs.replace(info, recipe=training_marks(dataset.split("training")))
    chosen = select(trained, str(folder / below))
    assert {clip.speaker for clip in chosen.spoken} == {c.speaker for c in dataset.split("test")}
    assert not chosen.trained_on
    assert select(trained, str(folder / below), "all").trained_on


@pytest.mark.parametrize("below", ["", "low"])
def test_a_listed_test_split_is_kept_to(info, folder, below):
    (folder / "testing_list.txt").write_text("low/s3_nohash_0.wav\n")
    assert {clip.speaker for clip in select(info, str(folder / below)).spoken} == {"s3"}


def test_folders_of_splits_are_kept_to(info, tmp_path):
    record(tmp_path / "train/low/a.wav")
    tested = record(tmp_path / "test/low/b.wav")
    assert [clip.path for clip in select(info, str(tmp_path)).spoken] == [tested]


def test_a_keywords_folder_may_hold_a_folder_for_each_speaker(info, tmp_path):
    record(tmp_path / "LOW/anna/1.WAV")
    record(tmp_path / "LOW/ben/1.wav")
    chosen = select(info, str(tmp_path / "LOW"))
    assert [(c.label, c.speaker) for c in chosen.spoken] == [("low", "anna"), ("low", "ben")]


def test_loose_recordings_are_background(info, folder):
    chosen = select(info, str(folder / "other"))
    assert (chosen.spoken, len(chosen.others)) == ([], 10)


def test_an_empty_split_is_named(info, tmp_path):
    record(tmp_path / "low/a.wav")
    with pytest.raises(HarkenError, match="no test clips"):
        select(info, str(tmp_path), "test")
