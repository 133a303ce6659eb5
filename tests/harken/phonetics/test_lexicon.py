import pytest

from harken.errors import HarkenError
from harken.phonetics import espeak
from harken.phonetics.inventory import from_ipa
from harken.phonetics.lexicon import transcribe
from harken.phonetics.phrase import parse_phrases


def spelt(text, *overrides):
    return [
        (word.origin, *map(" ".join, word.pronunciations)) for word in transcribe(text, overrides)
    ]


def test_the_dictionary_comes_first_with_its_variants():
    assert spelt("Tomato!") == [("dictionary", "T AH M EY T OW", "T AH M AA T OW")]


def test_espeak_says_the_rest():
    assert spelt("snowboy") == [("eSpeak NG", "S N OW B OY")]
    assert spelt("R2-D2") == [("eSpeak NG", "AA R T UW"), ("eSpeak NG", "D IY T UW")]


def test_case_accents_and_curly_quotes_do_not_matter():
    assert spelt("CAFÉ what\u2019s") == spelt("cafe what's")
    assert spelt("\u2018don\u2018t\u2019 \u2764\ufe0f") == spelt("don't")


@pytest.mark.parametrize("word", ["नमस्ते", "สวัสดี"])
def test_vowel_signs_stay_in_their_word(word):
    assert [each.text for each in transcribe(word, (f"{word}=N AH",))] == [word]


def test_an_override_wins_and_may_have_variants():
    assert spelt("go", "GO=g ow1", "go=G UW") == [("override", "G OW", "G UW")]
    assert spelt("你好", "你好=N IY HH AW") == [("override", "N IY HH AW")]


@pytest.mark.parametrize(
    ("word", "expected"),
    [("church", "CH ER CH"), ("button", "B AH T AH N"), ("water", "W AO T ER")],
)
def test_ipa_becomes_arpabet(word, expected):
    assert " ".join(from_ipa(espeak.ipa(word))) == expected


@pytest.mark.parametrize(
    ("texts", "say", "cause"),
    [
        ([""], [], "no words"),
        (["?!"], [], "no words"),
        (["你好"], [], "English only"),
        (["go"], ["go=G QQ"], "'QQ'"),
        (["go"], ["go"], "one word and its phonemes"),
        (["go"], ["stop=S T AA P"], "not among the words"),
        (["go " * 10_000], [], "too long"),
        (["strengths " * 9], [], "too long"),
        (["R2-D2"], ["R2-D2=AA R"], "its own --say"),
        (["1,000 volts"], [], "out in words"),
        (["set to -5"], [], "out in words"),
        (["pay $5"], [], "out in words"),
        (["write", "right"], [], "sound the same"),
        ([f"go {number}" for number in range(13)], [], "1 to 12"),
    ],
)
def test_bad_phrases_are_refused_by_their_cause(texts, say, cause):
    with pytest.raises(HarkenError, match=cause):
        parse_phrases(texts, say)


def test_a_repeated_phrase_counts_once():
    assert [phrase.text for phrase in parse_phrases(["Hey, Marvin", "hey marvin"])] == [
        "hey marvin"
    ]


def test_variants_give_way_when_phrases_need_the_room():
    rooms = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
    texts = [f"turn on the light in room {room}" for room in rooms]
    assert len(parse_phrases(texts[:1])[0].variants) == 4
    assert {len(phrase.variants) for phrase in parse_phrases(texts)} == {1}


def test_espeak_speaks_and_names_a_missing_voice():
    samples, rate = espeak.speak("hello", "en-us+f3")
    assert 0.2 < len(samples) / rate < 2
    assert abs(samples).max() > 1000
    with pytest.raises(HarkenError, match="no voice"):
        espeak.ipa("hello", "xx-nowhere")
