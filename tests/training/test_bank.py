import numpy as np
import pytest

from harken import audio
from harken.errors import HarkenError
from harken_training import bank
from harken_training.bank import AudioBank

RAMP = np.arange(1500, dtype=np.int16)


@pytest.fixture
def paths(tmp_path, monkeypatch):
    monkeypatch.setenv("HARKEN_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(bank, "FILES_PER_PART", 2)
    files = [tmp_path / f"{number}.wav" for number in range(5)]
    for path, part in zip(files, np.split(RAMP, [100, 300, 600, 1000]), strict=True):
        audio.write_wav(path, part)
    return files


def test_recordings_lie_end_to_end_across_parts(paths):
    recordings = AudioBank.from_files(paths)
    assert recordings[2].tolist() == recordings.views()[2].tolist() == RAMP[300:600].tolist()
    assert recordings.part(1, -50, 5000).tolist() == RAMP[100:300].tolist()
    assert recordings.read(250, 5000).tolist() == RAMP[250:].tolist()
    assert recordings.recording_at(np.array([0, 99, 100, 1499])).tolist() == [0, 0, 1, 4]
    assert recordings.stretch(np.random.default_rng(0), 3000).tolist() == RAMP.tolist() * 2


def test_only_the_part_with_a_changed_file_is_decoded_again(paths):
    before = AudioBank.from_files(paths)
    audio.write_wav(paths[4], RAMP[:70])
    after = AudioBank.from_files(paths)
    assert after[4].tolist() == RAMP[:70].tolist()
    assert after.parts[:2] == before.parts[:2]


def test_an_unreadable_file_is_named(paths):
    paths[3].write_text("not sound")
    with pytest.raises(HarkenError, match=r"3\.wav"):
        AudioBank.from_files(paths)
