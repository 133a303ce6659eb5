"""Which speakers go to training, validation and test. Nobody is ever in two."""

import hashlib
from collections import Counter
from collections.abc import Mapping
from typing import Literal

Split = Literal["training", "validation", "test"]
SPLITS: tuple[Split, ...] = ("training", "validation", "test")
HELD_OUT_PERCENT = 10
MIN_TRAINING_SHARE = 0.6


def _percentile(speaker: str) -> float:
    # Speech Commands' own rule, so that its splits come out the same without its lists.
    largest = 2**27 - 1
    digest = hashlib.sha1(speaker.encode(errors="replace"), usedforsecurity=False).hexdigest()
    return int(digest, 16) % (largest + 1) * 100 / largest


def split_by_hash(speaker: str) -> Split:
    """A split that stays the same however the data set grows."""
    percentile = _percentile(speaker)
    if percentile < HELD_OUT_PERCENT:
        return "validation"
    return "test" if percentile < 2 * HELD_OUT_PERCENT else "training"


def split_by_count(clips: Mapping[str, Counter[str]]) -> dict[str, Split]:
    """Split speakers, given their clips per label, when they are too few to leave it to chance.

    Each held-out split gets about a tenth of every label, as far as training can spare it.
    """
    totals: Counter[str] = Counter()
    for counts in clips.values():
        totals.update(counts)
    held = {split: Counter[str]() for split in SPLITS[1:]}

    def spared(label: str, count: int) -> bool:
        left = totals[label] - count - sum(taken[label] for taken in held.values())
        return left >= MIN_TRAINING_SHARE * totals[label]

    splits: dict[str, Split] = dict.fromkeys(clips, "training")
    for speaker in sorted(clips, key=_percentile):
        counts = clips[speaker]
        for split, taken in held.items():
            wanted = any(100 * taken[label] < HELD_OUT_PERCENT * totals[label] for label in counts)
            if wanted and all(spared(label, count) for label, count in counts.items()):
                taken.update(counts)
                splits[speaker] = split
                break
    return splits
