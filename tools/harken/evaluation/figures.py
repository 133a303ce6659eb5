"""An evaluation as plain numbers. The terminal, `--json` and the report all show these."""

from collections import defaultdict
from typing import Any

import numpy as np

from harken.evaluation.background import FalseAccepts
from harken.evaluation.mistakes import worst_mistakes
from harken.evaluation.robustness import CLEAN, Condition
from harken.evaluation.speakers import by_speaker, worst_tenth
from harken.evaluation.summary import Evaluation, Heard, Spoken

Figures = dict[str, Any]

THRESHOLDS = (*(percent / 100 for percent in range(20, 91, 5)), 0.93, 0.95, 0.97, 0.98, 0.99)
RAISED = Condition("bands", 2)
"""About the step from a man's formants to a woman's."""
DELAY_BIN_SECONDS = 0.04


def share_interval(count: int, total: int) -> tuple[float, float]:
    """The exact 95 % interval of a binomial share."""
    from scipy.special import betaincinv

    low = betaincinv(count, total - count + 1, 0.025) if count else 0
    high = betaincinv(count + 1, total - count, 0.975) if count < total else 1
    return float(low), float(high)


def _delays(delays: list[float]) -> Figures:
    if not delays:
        return {"median_delay": None, "delays": None}
    early, median, late = np.quantile(delays, [0.1, 0.5, 0.9]).tolist()
    bins, counts = np.unique(np.floor_divide(delays, DELAY_BIN_SECONDS), return_counts=True)
    return {
        "median_delay": median,
        "delays": {
            "tenth_percentile": early,
            "ninetieth_percentile": late,
            "bin_seconds": DELAY_BIN_SECONDS,
            "bin_starts": (bins * DELAY_BIN_SECONDS).round(3).tolist(),
            "counts": counts.tolist(),
        },
    }


def _speakers(spoken: Spoken, heard: list[bool]) -> Figures:
    speakers = by_speaker((clip.speaker for clip in spoken.clips), heard)
    raised = []
    if spoken.robustness:
        names = (spoken.clips[at].speaker for at in spoken.sampled)
        raised = by_speaker(names, spoken.robustness[RAISED])
    when_raised = {speaker.name: speaker.recall for speaker in raised}
    return {
        "worst_tenth_recall": worst_tenth(speakers) if speakers else None,
        "worst_tenth_accuracy_raised": worst_tenth(raised) if raised else None,
        "speakers": [
            {
                "speaker": speaker.name,
                "clips": speaker.clips,
                "recall": speaker.recall,
                "accuracy_raised": when_raised.get(speaker.name),
            }
            for speaker in speakers
        ],
    }


def _robustness(spoken: Spoken) -> Figures | None:
    if spoken.robustness is None:
        return None
    kinds: dict[str, dict[str, float]] = defaultdict(dict)
    for (kind, amount), right in spoken.robustness.items():
        kinds[kind][str(amount)] = float(right.mean())
    return {
        "clips": len(spoken.sampled),
        "clean": float(spoken.robustness[CLEAN].mean()),
        "ms_later": kinds["time"],
        "bands_up": kinds["bands"],
        "hiss_db": kinds["hiss"],
    }


def _quantisation(spoken: Spoken) -> Figures | None:
    if spoken.float_names is None:
        return None
    truths = np.array([spoken.clips[at].label for at in spoken.sampled])
    int8 = np.array([spoken.confusion.answers[at].label for at in spoken.sampled])
    return {
        "clips": len(truths),
        "float_accuracy": float(np.mean(truths == spoken.float_names)),
        "int8_accuracy": float(np.mean(truths == int8)),
        "named_differently": int(np.sum(int8 != spoken.float_names)),
    }


def _spoken(spoken: Spoken) -> Figures:
    delays = spoken.clean.delays()
    missed = delays.count(None)
    return {
        "clips": len(spoken.clips),
        "other_clips": len(spoken.others),
        "accuracy": spoken.confusion.accuracy,
        "others_rejected": spoken.confusion.others_rejected,
        "one_right_event": spoken.one_event,
        "missed": missed / len(delays),
        "missed_interval": share_interval(missed, len(delays)),
        "missed_in_noise": spoken.noisy.missed() if spoken.noisy else None,
        **_delays([delay for delay in delays if delay is not None]),
        "confusion": {"labels": spoken.confusion.labels, "matrix": spoken.confusion.matrix},
        **_speakers(spoken, [delay is not None for delay in delays]),
        "robustness": _robustness(spoken),
        "quantisation": _quantisation(spoken),
    }


def _false_accepts(accepts: FalseAccepts) -> Figures:
    return {
        "false_accepts": len(accepts.events),
        "false_accepts_per_hour": accepts.per_hour,
        "false_accepts_interval": accepts.interval,
    }


def _at_threshold(heard: Heard, threshold: float) -> Figures:
    point: Figures = {"threshold": threshold}
    if heard.spoken:
        point["missed"] = heard.spoken.clean.missed(threshold)
        if heard.spoken.noisy:
            point["missed_in_noise"] = heard.spoken.noisy.missed(threshold)
    if heard.background:
        point |= _false_accepts(heard.background.false_accepts(threshold))
    return point


def _heard(heard: Heard) -> Figures:
    if not any(heard):
        return {}
    result = _spoken(heard.spoken) if heard.spoken else {}
    if heard.background:
        accepts = heard.background.false_accepts()
        result |= {**_false_accepts(accepts), "hours": accepts.hours, "excused": accepts.excused}
    return result | {
        "curve": [_at_threshold(heard, threshold) for threshold in THRESHOLDS],
        "mistakes": [mistake._asdict() for mistake in worst_mistakes(heard)],
    }


def figures(evaluation: Evaluation) -> Figures:
    """Those of real recordings, and under "synthetic" the same for synthetic ones."""
    return {
        "model": evaluation.model.name,
        "split": evaluation.selection.split,
        "trained_on": evaluation.selection.trained_on,
        "thresholds": evaluation.model.info.detector.thresholds,
        **_heard(evaluation.real),
        "synthetic": _heard(evaluation.synthetic) or None,
    }
