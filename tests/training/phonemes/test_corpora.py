from pathlib import Path

import numpy as np
import pytest

from harken import audio
from harken.errors import HarkenError
from harken_training import corpora

LAYOUTS = {
    "LibriSpeech": ("19/198/19-198-0.wav", "19/198/19-198.trans.txt", "19-198-0 HI THERE", "19"),
    "Common Voice": (
        "clips/a.wav",
        "validated.tsv",
        'client_id\tpath\tsentence\nx\tgone.mp3\t"Open quote\nann\ta.mp3\tHI THERE',
        "ann",
    ),
    "Common Voice 1": ("dev/a.wav", "cv-valid-dev.csv", "filename,text\ndev/a.mp3,HI THERE", "a"),
    "TIMIT": ("DR1/FCJF0/SA1.WAV", "DR1/FCJF0/SA1.TXT", "0 46797 HI THERE\n", "FCJF0"),
    "Kaldi": ("WAVE/ann/001.wav", "train/text", "001\tHI THERE", "ann"),
    "Sphinx": ("wav/ann/a1.wav", "etc/x.transcription", "<s> HI THERE </s> (a1)", "ann"),
}


def write(path, samples):
    path.parent.mkdir(parents=True, exist_ok=True)
    audio.write_wav(path, np.array(samples, np.int16))


@pytest.fixture(autouse=True)
def own_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("HARKEN_CACHE", str(tmp_path_factory.mktemp("cache")))


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_each_layout_gives_speaker_text_and_samples(tmp_path, layout, encoding):
    recording, listing, content, speaker = LAYOUTS[layout]
    write(tmp_path / recording, [1, 2, 3])
    (tmp_path / listing).parent.mkdir(exist_ok=True)
    (tmp_path / listing).write_text(content, encoding, newline="\r\n")
    (tmp_path / listing).with_name("._" + Path(listing).name).write_bytes(bytes(range(256)))
    (one,) = corpora.load(tmp_path)
    assert (one.speaker, one.text, one.samples.tolist()) == (speaker, "HI THERE", [1, 2, 3])


def test_a_table_without_its_columns_is_named(tmp_path):
    write(tmp_path / "clips/a.wav", [1])
    (tmp_path / "validated.tsv").write_text("client_id;path;sentence\nann;a.mp3;HI")
    with pytest.raises(HarkenError, match=r"validated\.tsv has no column 'path'"):
        corpora.load(tmp_path)


@pytest.mark.parametrize("line", ["cat/bob_nohash_0.wav", "Cat\\bob_nohash_0.flac "])
def test_reserved_clips_and_second_copies_are_left_out(tmp_path, line):
    for name in "ann_nohash_0.wav", "ann_nohash_0.wave", "bob_nohash_0.wav":
        write(tmp_path / "cat" / name, [1])
    (tmp_path / "testing_list.txt").write_text(line)
    assert [(one.speaker, one.text) for one in corpora.load(tmp_path)] == [("ann", "cat")]


def test_names_with_dots_are_different_recordings(tmp_path):
    for name in "take.1.wav", "take.2.wav":
        write(tmp_path / name, [1])
    assert len(corpora.load(tmp_path)) == 2
