import pytest

from harken import load
from harken.phonetics import decoder
from harken.phonetics.phrase import listening_for, parse_phrases
from harken.phonetics.twins import twins_of


def spellings(text):
    (phrase,) = parse_phrases([text])
    return {spelling for twin in twins_of(phrase.variants[0]) for spelling in twin.spellings}


def test_twins_are_words_in_which_a_syllable_begins_otherwise():
    assert {"martin", "marlin", "margin", "garvin"} <= spellings("hey marvin")


@pytest.mark.parametrize("word", ["marvin", "marwin", "marvel", "say"])
def test_an_accent_a_weak_ending_or_the_first_sound_makes_no_twin(word):
    assert word not in spellings("hey marvin")


def test_a_single_word_has_none():
    assert spellings("marvin") == set()


@pytest.mark.parametrize("count", [2, 3, 5])
def test_phrases_share_the_room_that_is_left(count):
    texts = [f"go to room {number}" for number in range(count)]
    settings = listening_for(parse_phrases(texts), load("phonemes_mel").info.decoder)
    assert len(decoder.table_of(settings)) > 225
    assert max(map(len, settings.twins)) - min(map(len, settings.twins)) <= 1
