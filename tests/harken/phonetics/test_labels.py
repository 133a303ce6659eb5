import numpy as np
import pytest

from harken.errors import HarkenError
from harken.phonetics.inventory import PHONEMES
from harken.phonetics.labels import find_audio_of, find_labels, read_labels
from harken.phonetics.picture import SHAPE, pictures


def test_timit_symbols_are_folded_and_closures_joined(tmp_path):
    path = tmp_path / "SA1.PHN"
    path.write_text("0 10 h#\n10 20 tcl\n20 30 ch\n30 40 ix\n40 50 kcl\n50 60 s\n\n")
    read = [(start, end, PHONEMES[phoneme]) for start, end, phoneme in read_labels(path)]
    assert read == [(0, 10, "SIL"), (10, 30, "CH"), (30, 40, "IH"), (40, 50, "K"), (50, 60, "S")]


@pytest.mark.parametrize("line", ["0 10 qq", "0 10", "0.0 0.1 AA", "20 10 AA", "-5 10 AA"])
def test_a_bad_line_is_named(tmp_path, line):
    (path := tmp_path / "a.phn").write_text(line)
    with pytest.raises(HarkenError, match=r"a\.phn"):
        read_labels(path)


def test_labels_and_recordings_find_each_other_across_trees(tmp_path):
    recording, labels = tmp_path / "speech/test/a[1].flac", tmp_path / "phonemes/test/a[1].phn"
    for path in recording, labels:
        path.parent.mkdir(parents=True)
        path.touch()
    assert (find_labels(recording), find_audio_of(labels)) == (labels, recording)
    recording.unlink()
    with pytest.raises(HarkenError, match="no recording"):
        find_audio_of(labels)


def test_a_picture_shows_its_segment_in_the_middle():
    time = np.arange(16_000)
    tone = 8000 * np.sin(2 * np.pi * np.where(time < 8000, 500, 1500) * time / 16_000)
    low, high = pictures(tone.astype(np.int16), np.array([[6400, 8000, 1], [8000, 9600, 1]]))
    assert low.shape == SHAPE
    # Row 0 is the bin at 62.5 Hz.
    assert abs(low[18].argmax() - 7) <= 2
    assert abs(high[18].argmax() - 23) <= 2
    assert abs(low[30].argmax() - 23) <= 2
