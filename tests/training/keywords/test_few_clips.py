import shutil
from collections import Counter

import pytest

from harken_training.keywords import few_clips
from harken_training.keywords.training import Recipe
from harken_training.synthesis.material import Counts
from harken_training.synthesis.voices import VoiceChoice
from tests.recordings import record
from tests.voices import engines


@pytest.fixture
def folder(data, tmp_path):
    """Recordings of "stop", and of a tone that is called "whistle"."""
    (tmp_path / "data" / "stop").mkdir(parents=True)
    for number, path in enumerate(sorted((data("speech_commands") / "stop").iterdir())[:100:10]):
        shutil.copy(path, tmp_path / "data" / "stop")
        record(tmp_path / "data" / "whistle" / f"s{number}_nohash_0.wav", 2000)
    return tmp_path / "data"


def test_only_labels_that_are_spoken_get_synthetic_speech(folder, require, monkeypatch, capsys):
    engines(require, "piper")
    monkeypatch.setitem(few_clips.COUNTS, "piper", Counts(4, 0, 2))
    without_kokoro = VoiceChoice(folder, engines=["kokoro", "piper"])
    recipe = few_clips.helped(Recipe(data=folder), without_kokoro, "en", ())

    assert Counter(clip.label for clip in recipe.extra_clips) == {"stop": 4, "unknown": 2}
    assert recipe.on_backbone
    assert list(recipe.pronunciations) == ["stop"]
    assert "Piper voice en_US-john-medium" in [source.name for source in recipe.extra_sources]
    remarks = capsys.readouterr().err
    assert "whistle do not sound like" in remarks
    assert "Going on without kokoro" in remarks


def test_enough_recordings_need_no_help(folder, monkeypatch):
    monkeypatch.setattr(few_clips, "FEW_CLIPS", 3)
    recipe = Recipe(data=folder)
    assert few_clips.helped(recipe, VoiceChoice(), "en", ()) is recipe
