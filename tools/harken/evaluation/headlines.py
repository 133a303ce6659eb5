"""The few figures that come first, in words, for the terminal and the report alike."""

from collections.abc import Iterator
from typing import NamedTuple

from harken.evaluation.figures import Figures

_CLIPS_PER_SPEAKER = 3
_FEW_REJECTED = 0.9
_SHARES = {
    "accuracy": "named right",
    "frame_accuracy": "of frames named right",
    "phoneme_error_rate": "phoneme error rate",
    "others_rejected": "of other words rejected",
    "one_right_event": "give one right event in a stream",
    "missed": "missed",
    "missed_in_noise": "missed in noise at 10 dB",
    "worst_tenth_recall": "heard among the worst tenth of speakers",
}


class Headline(NamedTuple):
    value: str
    meaning: str
    detail: str = ""


def percent(share: float) -> str:
    return f"{100 * share:.1f} %"


def duration(hours: float) -> str:
    return f"{hours:.2f} h" if hours >= 0.1 else f"{hours * 3600:.0f} s"


def _rate(per_hour: float) -> str:
    return f"{per_hour:,.{2 if per_hour < 1 else 1 if per_hour < 100 else 0}f}"


def headlines(figures: Figures) -> Iterator[Headline]:
    unit = "segments" if "segments" in figures else "clips"
    details = {"accuracy": f"of {figures.get(unit, 0):,} {unit}"}
    if interval := figures.get("missed_interval"):
        details["missed"] = f"95 % interval {100 * interval[0]:.1f} to {100 * interval[1]:.1f}"
    shares = dict(_SHARES)
    # With a clip or two each, the worst speakers are merely the clips that were missed.
    if figures.get("clips", 0) < _CLIPS_PER_SPEAKER * len(figures.get("speakers", ())):
        del shares["worst_tenth_recall"]
    for key, meaning in shares.items():
        if figures.get(key) is not None:
            yield Headline(percent(figures[key]), meaning, details.get(key, ""))
    if "hours" in figures:
        low, high = map(_rate, figures["false_accepts_interval"])
        count = f"{figures['false_accepts']} in {duration(figures['hours'])}"
        detail = f"{count}; 95 % interval {low} to {high}"
        yield Headline(_rate(figures["false_accepts_per_hour"]), "false accepts an hour", detail)
    if figures.get("median_delay") is not None:
        yield Headline(f"{1000 * figures['median_delay']:.0f} ms", "median delay after the word")


def parts(figures: Figures) -> Iterator[tuple[str, str, Figures]]:
    """The key, title and figures of each group that was measured by itself."""
    if "segments" in figures:
        yield "streaming", "The streaming network", figures
    elif "clips" in figures or "hours" in figures:
        yield "real", "Real recordings", figures
    for key, title in ("synthetic", "Synthetic recordings"), ("reference", "The reference network"):
        if figures.get(key):
            yield key, title, figures[key]


def cautions(figures: Figures) -> Iterator[str]:
    """What the figures of a whole evaluation cannot be trusted to show."""
    if "segments" in figures:
        return
    if figures.get("trained_on"):
        yield "The model learnt from some of these recordings, so the figures flatter it."
    if "clips" not in figures:
        words = ", ".join(figures["thresholds"])
        yield (
            "There is no figure for real voices: the data has no real recordings of the model's "
            f"words. They belong in a folder for each of: {words}."
        )
    if (rejected := figures.get("others_rejected")) is not None and rejected < _FEW_REJECTED:
        yield (
            f"It takes {percent(1 - rejected)} of the other words for a keyword. Train it on such "
            "words: in a folder named unknown, or for a phrase with --false-triggers."
        )
    if "hours" not in figures and "missed" in (figures.get("synthetic") or {}) | figures:
        yield "False accepts were not counted on real sound: add --background with other speech."
    elif figures.get("hours", 1) < 1:
        yield (
            f"False accepts were counted in only {duration(figures['hours'])}: "
            "a rate takes some hours of other speech in --background."
        )


def robustness_rows(robustness: Figures) -> dict[str, dict[str, float]]:
    """The accuracies along each axis in order, with the clean figure in its place."""

    def around_clean(accuracies: dict[str, float]) -> dict[str, float]:
        everything = accuracies | {"0": robustness["clean"]}
        return {amount: everything[amount] for amount in sorted(everything, key=int)}

    return {
        "ms later": around_clean(robustness["ms_later"]),
        "mel bands up": around_clean(robustness["bands_up"]),
        "dB above hiss": {"clean": robustness["clean"], **robustness["hiss_db"]},
    }
