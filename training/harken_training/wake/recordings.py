"""The user's own recordings: of the phrase, and of what woke an earlier model."""

from collections.abc import Sequence
from pathlib import Path

from harken import audio
from harken.audio import SAMPLE_RATE, Samples
from harken.errors import HarkenError
from harken.text import split_words
from harken_training.synthesis.material import AUDIBLE_DB, Clip
from harken_training.synthesis.speaking import trim
from harken_training.utterances import find_utterances

_MARGIN = SAMPLE_RATE // 5
_LONGEST_PHRASE = 3 * SAMPLE_RATE
_HOP = SAMPLE_RATE // 2


def by_phrase(paths: Sequence[Path], labels: Sequence[str]) -> dict[str, list[Clip]]:
    """With several phrases, a folder above each file says which one it holds."""
    found: dict[str, list[Clip]] = {}
    for path in paths:
        folders = ("_".join(split_words(parent.name)) for parent in path.absolute().parents)
        named = next((name for name in folders if name in labels), None)
        if not named and len(labels) > 1:
            raise HarkenError(
                f"it is unclear which phrase {path} says; put it in a folder named "
                f"{' or '.join(labels)}"
            )
        found.setdefault(named or labels[0], []).extend(_recorded(path))
    return found


def _recorded(path: Path) -> list[Clip]:
    """Each time that the phrase is said in a file, with a little of the room around it."""
    samples = audio.read(path)
    clips = []
    for start, stop in _spans(path, samples):
        if stop - start > _LONGEST_PHRASE:
            raise HarkenError(
                f"{path} goes on for {(stop - start) / SAMPLE_RATE:.1f} s without a pause; "
                "a recording should hold the phrase alone, with a second between repeats"
            )
        clips.append(_cut(samples, start, stop, _MARGIN))
    return clips


def false_triggers(paths: Sequence[Path]) -> list[Clip]:
    """Overlapping pieces of the files, so that whichever moment fired is at the end of one."""
    clips = []
    for path in paths:
        samples = audio.read(path)
        _spans(path, samples)
        sound = trim(samples, AUDIBLE_DB)
        last = min(sound.stop, len(samples))
        for stop in range(last, min(sound.start + _HOP, last - 1), -_HOP):
            clips.append(_cut(samples, max(stop - _LONGEST_PHRASE, sound.start), stop, 3 * _MARGIN))
    return clips


def _spans(path: Path, samples: Samples) -> list[tuple[int, int]]:
    if spans := find_utterances(samples):
        return spans
    raise HarkenError(f"{path} is silent; remove it or record it again")


def _cut(samples: Samples, start: int, stop: int, margin: int) -> Clip:
    first = max(start - margin, 0)
    return Clip(samples[first : stop + margin], start - first, stop - first)
