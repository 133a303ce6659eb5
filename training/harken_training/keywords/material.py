"""A data set, decoded and sorted into what training draws on."""

from collections.abc import Sequence
from dataclasses import dataclass

from harken.audio import SAMPLE_RATE, Samples
from harken.datasets import Clip, Dataset, Split
from harken.errors import HarkenError
from harken.model.info import SILENCE
from harken.progress import console, track
from harken_training.background import Background
from harken_training.bank import AudioBank
from harken_training.utterances import Utterance, find_utterances

LONGEST_WORD_SECONDS = 2.5


@dataclass(frozen=True)
class Material:
    """What one split offers."""

    bank: AudioBank
    words: Sequence[Sequence[Utterance]]
    """For each label but "unknown" and "silence", which follow them in that order."""
    other_words: Sequence[Utterance]
    speech: Background | None

    @property
    def spoken(self) -> list[tuple[int, Utterance]]:
        return [(label, one) for label, word in enumerate(self.words) for one in word]

    def clip(self, one: Utterance) -> Samples:
        """An utterance with as much of its surroundings as a short clip would have."""
        margin = SAMPLE_RATE // 2
        return self.bank.part(one.recording, one.start - margin, one.stop + margin)


def gather(
    dataset: Dataset, words: Sequence[str], speech: Background | None
) -> tuple[Material, Material]:
    """The training and the validation material. The test split is never opened."""
    material = _material(dataset, "training", words, speech)
    for word, utterances in zip(words, material.words, strict=True):
        if not utterances:
            raise HarkenError(
                f'{dataset.root} has no clip of "{word}" to train on: all are silent, held out, or '
                f"speech that goes on for over {LONGEST_WORD_SECONDS} s without a pause"
            )
    return material, _material(dataset, "validation", words, None)


def _material(
    dataset: Dataset, split: Split, words: Sequence[str], speech: Background | None
) -> Material:
    clips = [clip for clip in dataset.split(split) if clip.label != SILENCE]
    bank = AudioBank.from_files([clip.path for clip in clips], f"the {split} clips")
    found: dict[str, list[Utterance]] = {word: [] for word in words}
    others: list[Utterance] = []
    unusable: list[Clip] = []
    longest = int(LONGEST_WORD_SECONDS * SAMPLE_RATE)
    for index, clip in enumerate(track(clips, "Finding the words")):
        spans = find_utterances(bank[index])
        if clip.label in found:
            spans = [(start, stop) for start, stop in spans if stop - start <= longest]
            found[clip.label] += [Utterance(index, *span) for span in spans]
            unusable += [] if spans else [clip]
        else:
            for start, stop in spans:
                starts = range(start, stop, SAMPLE_RATE)
                others += [Utterance(index, at, min(at + SAMPLE_RATE, stop)) for at in starts]
    if unusable:
        console.print(
            f"Left out {len(unusable)} {split} clips with no short word in them, such as "
            f"{unusable[0].path}"
        )
    return Material(bank, list(found.values()), others, speech)
