"""Naming short clips, one by one and in a stream."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from harken.audio import SAMPLE_RATE, Samples
from harken.errors import HarkenError
from harken.model.info import UNKNOWN
from harken.parallel import ordered_map
from harken.pipeline import Classification, Model
from harken.pipeline.clips import LEAD_IN

SPACING = 3 * SAMPLE_RATE // 2
"""From the start of one clip in a stream to the start of the next."""

Labelled = tuple[str, Samples]


@dataclass(frozen=True)
class Confusion:
    keywords: list[str]
    truths: list[str]
    """Per clip: its keyword, or "unknown" for any other label."""
    answers: list[Classification]

    @property
    def named(self) -> list[str]:
        return [label if label in self.keywords else UNKNOWN for label, _ in self.answers]

    @property
    def labels(self) -> list[str]:
        return [*self.keywords, UNKNOWN]

    @property
    def matrix(self) -> list[list[int]]:
        """A row for each true label, a column for each answer."""
        counts = Counter(zip(self.truths, self.named, strict=True))
        return [[counts[truth, named] for named in self.labels] for truth in self.labels]

    @property
    def accuracy(self) -> float | None:
        """The share of the keywords' clips that are named right."""
        return self._share_right(self.keywords)

    @property
    def others_rejected(self) -> float | None:
        return self._share_right([UNKNOWN])

    def _share_right(self, labels: Sequence[str]) -> float | None:
        pairs = zip(self.truths, self.named, strict=True)
        right = [truth == named for truth, named in pairs if truth in labels]
        return sum(right) / len(right) if right else None


def confusion(model: Model, clips: Iterable[Labelled]) -> Confusion:
    keywords = model.info.keywords
    results = list(ordered_map(lambda clip: (clip[0], model.classify(clip[1])), clips))
    truths = [label if label in keywords else UNKNOWN for label, _ in results]
    return Confusion(keywords, truths, [answer for _, answer in results])


def one_event_share(
    model: Model, clips: Iterable[Labelled], *, threshold: float | None = None
) -> float:
    """The share of the clips that give exactly one event, the right one, played 1.5 s apart.

    The gaps are digital silence. A clip too long for that is followed by half a second.
    """
    right = []
    with model.listen(threshold=threshold) as listener:
        listener.feed(np.zeros(LEAD_IN, np.int16))
        for label, samples in clips:
            gap = max(SPACING - len(samples), SAMPLE_RATE // 2)
            events = listener.feed(np.pad(samples, (0, gap)))
            right.append([event.label for event in events] == [label])
    if not right:
        raise HarkenError("there are no clips to play")
    return sum(right) / len(right)
