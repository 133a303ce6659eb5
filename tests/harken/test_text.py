import pytest

from harken.text import Transcript


@pytest.mark.parametrize(
    ("text", "phrase", "count"),
    [
        ("Go, go... GO!", "go", 3),
        ("Lights\non, please", "lights_on", 1),
        ("lights only", "lights on", 0),
        ("Let\u2019s go", "let's go", 1),
        ("let's go", "let", 0),
        ("STRASSE", "straße", 1),
        ("cafe\u0301", "café", 1),
        ("anything", "?!", 0),
    ],
)
def test_a_phrase_is_mentioned_only_whole(text, phrase, count):
    assert Transcript(text).mentions(phrase) == count
