# ruff: noqa: RUF001

import pytest

from harken.errors import HarkenError
from harken_training.synthesis import ipa
from harken_training.synthesis.formant import Espeak
from harken_training.synthesis.negatives import contains, decoys, rewordings, sound_alikes, twins
from harken_training.synthesis.phrase import Phrase, parse_phrases
from harken_training.synthesis.speaking import seeded


class ReadsIpa:
    name, accents, reads_ipa = "stub", ("en-us", "en-gb"), True


@pytest.mark.parametrize(
    ("text", "language", "say", "expected"),
    [
        ("Hey, Marvin!", "en", (), "hˈeɪ mˈɑːɹvɪn"),
        ("hej zgredek", "pl", (), "zɡrˈɛdɛk"),
        ("R2-D2", "en", (), "tˈuː"),
        ("hey harken", "en", ["harken=HH AA1 R K IY0 N"], "hˈɑːɹkin"),
        ("你好", "en", ["你好=/ni'haʊ/"], "niˈhaʊ"),
    ],
)
def test_it_shows_the_phonemes(text, language, say, expected, capsys):
    (phrase,) = parse_phrases([text], language, say)
    assert expected in phrase.ipa()
    assert expected in capsys.readouterr().err


@pytest.mark.parametrize(
    ("text", "language", "say", "cause"),
    [
        ("", "en", (), "no words"),
        ("?!", "en", (), "no words"),
        ("你好", "en", (), "cannot pronounce"),
        ("hello", "xx", (), "no voice speaks"),
        ("hello", "en", ["hullo=HH AH L OW"], "not among the words"),
        ("hello", "en", ["hello=QQ"], "not an ARPAbet phoneme"),
        ("good morning " * 5, "en", (), "too long"),
    ],
)
def test_it_refuses_what_it_cannot_say(text, language, say, cause):
    with pytest.raises(HarkenError, match=cause):
        parse_phrases([text], language, say)


def test_a_label_is_safe_as_a_folder_name():
    assert Phrase.parse("../Hey, R2-D2").label == "hey_r2_d2"


def test_variation_changes_accent_and_stress_but_keeps_every_sound():
    rng = seeded()
    varied = {ipa.vary("hˈeɪ dʒˈɑːɹvɪs", rng, english=True) for _ in range(200)}
    assert len(varied) > 40
    assert {len(ipa.phonemes(each)) for each in varied} == {8}


def test_sound_alikes_hold_the_fragments_and_never_the_phrase():
    phrase = Phrase.parse("hey marvin")
    scripts = [each.script for each in sound_alikes(ReadsIpa(), phrase, 200)]
    assert len(scripts) == 200
    assert any(phrase.ipa().startswith(script) for script in scripts)
    assert not any(contains(script, phrase.ipa()) for script in scripts)


def test_rewordings_drop_add_and_swap_whole_words():
    scripts = [each.script for each in rewordings(ReadsIpa(), Phrase.parse("hey marvin"), 600)]
    assert {"hˈeɪ", "mˈɑːɹvɪn", "mˈɑːɹvɪn hˈeɪ", "hˈeɪ mˈaɪ mˈɑːɹvɪn"} <= set(scripts)
    assert not any(contains(script, "hˈeɪ mˈɑːɹvɪn") for script in scripts)
    assert rewordings(ReadsIpa(), Phrase.parse("marvin"), 10) == []


def test_an_engine_that_reads_text_gets_rewordings_and_twins_as_text():
    engine, phrase = Espeak("en"), Phrase.parse("hey marvin")
    scripts = {each.script for each in rewordings(engine, phrase, 200)}
    assert {"hey", "marvin", "marvin hey", "hey there marvin"} <= scripts
    assert not any("hey marvin" in script for script in scripts)
    scripts = {each.script for each in twins(engine, phrase, 60, [Phrase.parse("hey marlin")])}
    assert {"hey martin", "hey garvin"} <= scripts
    assert scripts.isdisjoint({"hey marwin", "hey marlin", "hey marlon"})
    assert twins(engine, Phrase.parse("marvin"), 10) == []
    assert twins(engine, Phrase.parse("hey marvin", "de"), 10) == []


def test_what_an_accent_makes_of_a_phrase_is_no_sound_alike():
    assert contains("ðə dʒˈɑːwəs", "dʒˈɑːɹvɪs")
    assert not contains("hˈeɪ mˈɑːɹtɪn", "hˈeɪ mˈɑːɹvɪn")


def test_decoys_leave_out_the_phrase_and_are_otherwise_the_same_for_all():
    engine = Espeak("en")
    every = decoys(engine, [Phrase.parse("jarvis")], 60)
    fewer = decoys(engine, [Phrase.parse("okay")], 60)
    assert set(fewer) < set(every)
    assert not any("okay" in each.script for each in fewer)
