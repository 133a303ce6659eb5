"""The clips that a phrase is learnt from: synthetic ones, and any that the user recorded."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from harken import audio
from harken.audio import SAMPLE_RATE, Samples
from harken.errors import HarkenError
from harken.model.info import Source
from harken_training.keywords.utterances import find_utterances
from harken_training.synthesis.negatives import decoys, rewordings, sound_alikes
from harken_training.synthesis.phrase import Phrase
from harken_training.synthesis.speaking import Utterance, speak, trim, utterances
from harken_training.synthesis.voices import VoiceChoice

_MARGIN = SAMPLE_RATE // 5
_AUDIBLE_DB = 27
_LONGEST_PHRASE = 3 * SAMPLE_RATE
_HOP = SAMPLE_RATE // 2


class Counts(NamedTuple):
    """Clips from one kind of engine."""

    phrase: int
    sound_alikes: int
    decoys: int


COUNTS = {
    "kokoro": Counts(500, 130, 200),
    "piper": Counts(300, 400, 400),
    "espeak": Counts(100, 0, 200),
    "mbrola": Counts(100, 0, 100),
}


class Clip(NamedTuple):
    """A recording, and the samples at which its words begin and end."""

    samples: Samples
    start: int
    stop: int

    @classmethod
    def of_trimmed(cls, samples: Samples) -> "Clip":
        audible = trim(samples, _AUDIBLE_DB)
        return cls(samples, audible.start, min(audible.stop, len(samples)))


@dataclass
class Synthetic:
    phrases: list[list[Clip]]
    """For each phrase, from all engines."""
    sound_alikes: list[Clip]
    rewordings: list[Clip]
    decoys: list[Clip]
    sources: list[Source]


def synthesize(
    phrases: Sequence[Phrase], voices: VoiceChoice, counts: Mapping[str, Counts], seed: int
) -> Synthetic:
    said: list[list[Utterance]] = [[] for _ in phrases]
    alike: list[Utterance] = []
    reworded: list[Utterance] = []
    unrelated: list[Utterance] = []
    for index, phrase in enumerate(phrases):
        for kind, engines in voices.open(phrase).items():
            count = Counts(*(number // len(engines) for number in counts[kind]))
            for engine in engines:
                said[index] += utterances(engine, phrase, count.phrase, seed)
                alike += sound_alikes(engine, phrase, count.sound_alikes, phrases)
                reworded += rewordings(engine, phrase, count.sound_alikes // 2, phrases)
                unrelated += decoys(engine, phrases, count.decoys if index == 0 else 0)

    def clips(wanted: list[Utterance], what: str) -> list[Clip]:
        return [Clip.of_trimmed(samples) for samples in speak(wanted, f"Synthesizing {what}")]

    return Synthetic(
        [clips(wanted, phrase.text) for wanted, phrase in zip(said, phrases, strict=True)],
        clips(alike, "sound-alikes"),
        clips(reworded, "rewordings"),
        clips(unrelated, "other words"),
        list(dict.fromkeys(each.engine.source for wanted in said for each in wanted)),
    )


def recorded(path: Path) -> list[Clip]:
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
        sound = trim(samples, _AUDIBLE_DB)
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
