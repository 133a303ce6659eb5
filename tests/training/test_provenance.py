import pytest

from harken_training.provenance import source_of, sources_of, stated_source


@pytest.mark.parametrize(
    ("text", "licence", "commercial"),
    [
        ("Attribution 4.0 International", "CC BY 4.0", True),
        ("Attribution-NonCommercial 4.0 International", "see its LICENSE", False),
        ("CC BY-NC 4.0", "see its LICENSE", False),
        ("Permit me to keep all rights.", "see its LICENSE", False),
        (None, "not stated", False),
    ],
)
def test_a_folder_may_be_sold_only_if_its_licence_says_so(tmp_path, text, licence, commercial):
    if text:
        (tmp_path / "LICENSE.txt").write_text(text)
    source = source_of(tmp_path)
    assert (source.name, source.licence, source.commercial) == (tmp_path.name, licence, commercial)


def test_named_and_stated_sources():
    assert source_of("speech_commands").licence == "CC BY 4.0"
    assert stated_source("our office", "own").commercial
    assert not stated_source("a mixture", "CC0, CC BY-NC").commercial


def test_synthetic_clips_credit_their_voices_and_a_real_one_its_folder(cli, tmp_path):
    cli("synth", "go", "--engines", "espeak", "--count", 2, "-o", tmp_path / "set")
    for place in tmp_path / "set", tmp_path / "set/go":
        assert [(s.name, s.commercial) for s in sources_of([place])] == [("eSpeak NG speech", True)]
    (tmp_path / "set/go/mine.wav").touch()
    assert [s.commercial for s in sources_of([tmp_path / "set"])] == [True, False]
