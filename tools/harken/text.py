"""Text as people save and type it: files in any encoding, and words however they are spelt."""

import functools
import re
import unicodedata
from pathlib import Path

from charset_normalizer import from_path

from harken.errors import HarkenError

_APOSTROPHES = str.maketrans("\u2018\u2019\u02bc", "'''")


def read_text(path: Path) -> str:
    text = from_path(path).best()
    if text is None:
        raise HarkenError(f"{path} is not a text file")
    return str(text)


def plain(name: str) -> str:
    """A label or file name as it compares, whatever its case, spacing and underscores."""
    return " ".join(unicodedata.normalize("NFC", name).casefold().replace("_", " ").split())


def split_words(text: str) -> list[str]:
    """The lower-case words of `text`, without punctuation."""
    text = unicodedata.normalize("NFKC", text).translate(_APOSTROPHES).lower()
    # To `re`, the vowel signs of scripts such as Devanagari and Thai are not part of a word.
    marks = "".join(f"|{c}" for c in sorted(set(text)) if unicodedata.category(c).startswith("M"))
    letters = rf"[^\W_](?:[^\W_]{marks})*"
    return re.findall(rf"{letters}(?:'{letters})*|[&+%@]", text)


class Transcript:
    """What a recording says."""

    def __init__(self, text: str) -> None:
        self._words = _spaced(text)

    def mentions(self, phrase: str) -> int:
        """How often it has all the words of the phrase, whole and in a row."""
        return self._words.count(_spaced(phrase) or "\n")


@functools.lru_cache(1024)
def _spaced(text: str) -> str:
    return "".join(f" {word} " for word in split_words(text.casefold()))
