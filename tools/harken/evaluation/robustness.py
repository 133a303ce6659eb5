"""Accuracy as clips move in time and pitch, and in hiss."""

from collections.abc import Callable, Iterable, Sequence
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from harken import frontend
from harken.audio import SAMPLE_RATE, Samples
from harken.evaluation.accuracy import Labelled
from harken.evaluation.probe import Probe
from harken.evaluation.trials import without_clipping
from harken.parallel import ordered_map
from harken.pipeline import Model, clips


class Condition(NamedTuple):
    kind: Literal["clean", "time", "bands", "hiss"]
    amount: int = 0
    """Milliseconds later, mel bands up, or decibels below the clip's mean power."""


CLEAN = Condition("clean")
CONDITIONS = (
    CLEAN,
    *(Condition("time", ms) for ms in (-188, -125, -63, 63, 125, 188)),
    *(Condition("bands", bands) for bands in (-3, -2, -1, 1, 2, 3)),
    *(Condition("hiss", decibels) for decibels in (20, 10, 5, 0)),
)

Classifier = Callable[[Samples, Sequence[int]], Sequence[str]]
"""From a clip, and some numbers of bands to move its features up, to a label for each number."""


def shift_time(clip: Samples, milliseconds: int) -> Samples:
    """The clip moved within its own length, or within a second if it is shorter.

    What moves out is lost, and the clip's own room tone fills the gap.
    """
    shift, length = milliseconds * SAMPLE_RATE // 1000, max(len(clip), SAMPLE_RATE)
    margin = abs(shift)
    moved = clips.room_tone(clip, length + 2 * margin)
    moved[margin + (length - len(clip)) // 2 + shift :][: len(clip)] = clip
    return moved[margin : margin + length]


def shift_bands(features: NDArray[np.int8], up: int) -> NDArray[np.int8]:
    """Features [..., bands] moved up. Each frame's lowest value fills the bands left empty."""
    moved = np.roll(features, up, axis=-1)
    moved[..., slice(up) if up >= 0 else slice(up, None)] = features.min(axis=-1, keepdims=True)
    return moved


def add_hiss(clip: Samples, decibels: float, rng: np.random.Generator) -> Samples:
    """With white noise that far below the clip's mean power, not counting any DC offset."""
    level = clip.std() * 10 ** (-decibels / 20) if len(clip) else 0
    return without_clipping(clip + level * rng.standard_normal(len(clip)))


def classifier(model: Model) -> Classifier:
    """Names clips as `model.classify` does."""
    probe = Probe(model)

    def classify(clip: Samples, shifts: Sequence[int]) -> list[str]:
        features = frontend.features(model.info.front_end, clips.pad(clip))
        scores = (probe.scores(shift_bands(features, up) if up else features) for up in shifts)
        return [clips.pool(model.info, each / 255, model.step_samples)[0] for each in scores]

    return classify


def robustness(
    classify: Classifier,
    labelled: Iterable[Labelled],
    conditions: Sequence[Condition] = CONDITIONS,
) -> dict[Condition, NDArray[np.bool_]]:
    """Under each condition, whether each clip is named right. The hiss is the same every time."""
    same_sound = [each for each in conditions if each.kind in ("clean", "bands")]

    def judge(numbered: tuple[int, Labelled]) -> list[bool]:
        number, (label, clip) = numbered
        answers = classify(clip, [each.amount for each in same_sound]) if same_sound else []
        named = dict(zip(same_sound, answers, strict=True))
        for each in conditions:
            if each.kind == "time":
                [named[each]] = classify(shift_time(clip, each.amount), [0])
            elif each.kind == "hiss":
                rng = np.random.default_rng(number)
                [named[each]] = classify(add_hiss(clip, each.amount, rng), [0])
        return [named[each] == label for each in conditions]

    right = np.array(list(ordered_map(judge, enumerate(labelled))), bool)
    return dict(zip(conditions, right.reshape(-1, len(conditions)).T, strict=True))
