import unicodedata
from collections import Counter, defaultdict

import pytest

from harken.datasets import open_dataset
from harken.datasets.splits import split_by_hash
from harken.errors import HarkenError


def folder_of(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()
    return root


def splits_of(dataset):
    return {clip.path.relative_to(dataset.root).as_posix(): clip.split for clip in dataset.clips}


def test_stray_files_and_folders_change_nothing(tmp_path):
    clips = ["oui/Prise 1.WAV", "café noir/a.m4a"]
    strays = [".DS_Store", "oui/._Prise 1.WAV", "oui/Thumbs.db", "__MACOSX/oui/a.wav", ".git/a.wav"]
    dataset = open_dataset(folder_of(tmp_path, *clips, *strays, "README.md"))
    assert set(splits_of(dataset)) == set(clips)
    assert dataset.words() == ["café noir", "oui"]


def test_words_are_found_however_they_are_typed(tmp_path):
    decomposed = unicodedata.normalize("NFD", "Café")
    dataset = open_dataset(folder_of(tmp_path, f"{decomposed}/a.wav", "no/a.wav"))
    assert dataset.words([" CAFÉ", "café"]) == ["Café"]
    with pytest.raises(HarkenError, match='no word "tea"; it has: Café, no'):
        dataset.words(["tea"])


def test_reserved_folders_are_no_words(tmp_path):
    names = ["go/a.wav", "_unknown_/a.wav", "Noise/a.wav", "_background_noise_/hum.wav"]
    dataset = open_dataset(folder_of(tmp_path, *names))
    assert dataset.labels == ["go", "silence", "unknown"]
    assert dataset.words() == ["go"]
    assert dataset.noise == [tmp_path / names[-1]]


def test_an_empty_label_is_named_unless_it_is_not_wanted(tmp_path):
    dataset = open_dataset(folder_of(tmp_path, "go/a.wav", "stop/notes.txt"))
    with pytest.raises(HarkenError, match="stop holds no audio"):
        dataset.words()
    assert dataset.words(["go"]) == ["go"]


def test_what_is_no_data_set_is_refused(tmp_path):
    with pytest.raises(HarkenError, match="a sub-folder of audio for each label"):
        open_dataset(folder_of(tmp_path, "a.wav"))
    with pytest.raises(HarkenError, match="neither a folder nor a known data set"):
        open_dataset(tmp_path / "absent")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_lists_as_windows_saves_them(tmp_path, encoding):
    folder_of(tmp_path, *(f"go/{speaker}_nohash_0.flac" for speaker in "abc"))
    listed = "go\\a_nohash_0.wav \r\n\r\ngo\\absent_nohash_0.wav\r\n"
    (tmp_path / "testing_list.txt").write_bytes(listed.encode(encoding))
    (tmp_path / "Validation_List.TXT").write_bytes("go/b_nohash_0.wav".encode(encoding))
    assert list(splits_of(open_dataset(tmp_path)).values()) == ["test", "validation", "training"]


def test_a_listed_speaker_is_held_out_with_every_clip(tmp_path):
    folder_of(tmp_path, "go/a_nohash_0.wav", "no/a_nohash_1.wav", "go/b_nohash_0.wav")
    (tmp_path / "testing_list.txt").write_text("go/a_nohash_0.wav")
    assert splits_of(open_dataset(tmp_path))["no/a_nohash_1.wav"] == "test"


def test_a_folder_for_each_split(tmp_path):
    dataset = open_dataset(folder_of(tmp_path, "train/go/1.wav", "test/go/1.wav", "val/go/1.wav"))
    assert dataset.labels == ["go"]
    assert list(splits_of(dataset).values()) == ["test", "training", "validation"]


@pytest.mark.parametrize("pattern", ["{word}/{speaker}_nohash_{n}.wav", "{word}/{speaker}/{n}.wav"])
@pytest.mark.parametrize("speakers", [1, 2, 3, 6, 60])
def test_no_speaker_is_in_two_splits(tmp_path, pattern, speakers):
    names = [
        pattern.format(word=word, speaker=f"s{speaker}", n=n)
        for word in ("go", "no")
        for speaker in range(speakers)
        for n in range(2)
    ]
    dataset = open_dataset(folder_of(tmp_path, *names))
    splits = defaultdict(set)
    for clip in dataset.clips:
        splits[clip.speaker].add(clip.split)
    assert [len(each) for each in splits.values()] == [1] * speakers
    assert len(dataset.split("training")) >= 0.6 * len(names)
    assert bool(dataset.split("validation")) == (speakers >= 3)


def test_unnamed_clips_are_split_within_each_label(tmp_path):
    names = [f"{word}/{n}.wav" for word, count in [("go", 20), ("no", 3)] for n in range(count)]
    clips = open_dataset(folder_of(tmp_path, *names)).clips
    assert Counter((clip.label, clip.split) for clip in clips) == {
        ("go", "training"): 16,
        ("go", "validation"): 2,
        ("go", "test"): 2,
        ("no", "training"): 2,
        ("no", "validation"): 1,
    }


def test_the_hash_split_is_that_of_speech_commands(data):
    clips = open_dataset(data("speech_commands")).clips
    assert Counter(clip.split for clip in clips)["test"] == 2202
    assert [clip for clip in clips if split_by_hash(clip.speaker) != clip.split] == []


def test_folders_that_spell_one_word_are_one_label(tmp_path):
    names = "train/Lights On/a.wav", "train/lights_on/b.wav", "test/LIGHTS ON/c.wav"
    dataset = open_dataset(folder_of(tmp_path, *names))
    assert [clip.label for clip in dataset.clips] == ["lights_on"] * 3
