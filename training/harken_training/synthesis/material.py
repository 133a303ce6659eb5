"""Synthetic clips to learn phrases from: the phrases, and what must not pass for them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from harken.audio import Samples
from harken.model.info import Source
from harken_training.synthesis.negatives import decoys, rewordings, sound_alikes, twins
from harken_training.synthesis.phrase import Phrase
from harken_training.synthesis.speaking import Utterance, speak, trim, utterances
from harken_training.synthesis.voices import VoiceChoice

AUDIBLE_DB = 27


class Counts(NamedTuple):
    """Clips from one kind of engine."""

    phrase: int
    sound_alikes: int
    decoys: int
    rewordings: int = 0
    twins: int = 0


COUNTS = {
    "kokoro": Counts(500, 130, 200, 65, 110),
    "piper": Counts(300, 400, 400, 200, 280),
    "espeak": Counts(100, 0, 200, 25, 30),
    "mbrola": Counts(100, 0, 100, 25, 30),
}


class Clip(NamedTuple):
    """A recording, and the samples at which its words begin and end."""

    samples: Samples
    start: int
    stop: int

    @classmethod
    def of_trimmed(cls, samples: Samples) -> "Clip":
        audible = trim(samples, AUDIBLE_DB)
        return cls(samples, audible.start, min(audible.stop, len(samples)))


@dataclass
class Synthetic:
    phrases: list[list[Clip]]
    """For each phrase, from all engines."""
    sound_alikes: list[Clip]
    rewordings: list[Clip]
    twins: list[Clip]
    decoys: list[Clip]
    sources: list[Source]


def synthesize(
    phrases: Sequence[Phrase], voices: VoiceChoice, counts: Mapping[str, Counts], seed: int
) -> Synthetic:
    said: list[list[Utterance]] = [[] for _ in phrases]
    alike: list[Utterance] = []
    reworded: list[Utterance] = []
    twinned: list[Utterance] = []
    unrelated: list[Utterance] = []
    for index, phrase in enumerate(phrases):
        for kind, engines in voices.open(phrase).items():
            count = Counts(*(number // len(engines) for number in counts[kind]))
            for engine in engines:
                said[index] += utterances(engine, phrase, count.phrase, seed)
                alike += sound_alikes(engine, phrase, count.sound_alikes, phrases)
                reworded += rewordings(engine, phrase, count.rewordings, phrases)
                twinned += twins(engine, phrase, count.twins, phrases)
                unrelated += decoys(engine, phrases, count.decoys if index == 0 else 0)

    def clips(wanted: list[Utterance], what: str) -> list[Clip]:
        return [Clip.of_trimmed(samples) for samples in speak(wanted, f"Synthesizing {what}")]

    return Synthetic(
        [clips(wanted, phrase.text) for wanted, phrase in zip(said, phrases, strict=True)],
        clips(alike, "sound-alikes"),
        clips(reworded, "rewordings"),
        clips(twinned, "twins"),
        clips(unrelated, "other words"),
        list(dict.fromkeys(each.engine.source for wanted in said for each in wanted)),
    )
