"""Telling the user what a training run measured, and what it could not."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from harken.progress import console

if TYPE_CHECKING:
    from harken.model.info import ModelInfo, Source

_TRUSTED_HOURS = 1
_TOLERATED_EXCESS = 1.5
_POOR_RECALL = 0.85


def show(info: "ModelInfo", folder: Path) -> None:
    console.print(f"Wrote a model of {', '.join(info.keywords)} to {folder}")
    (_report_phrases if "phrases" in info.recipe else _report_validation)(info.quality)
    _report_calibration(info)
    show_licence_doubts(info.sources)


def show_licence_doubts(sources: "Iterable[Source]") -> None:
    for source in sources:
        if not source.commercial:
            console.print(
                f"Not known to allow commercial use: {source.name} ({source.licence}). If it does, "
                'say so with --source when training, or set its "commercial" in model.json.'
            )


def _report_validation(quality: dict[str, Any]) -> None:
    if figures := quality.get("validation"):
        console.print(
            f"Of {figures['clips']} validation clips it names {figures['accuracy']:.1%}, and in a "
            f"stream {figures['one_right_event']:.1%} give exactly one right event."
        )
    else:
        console.print("No clips could be held out, so its accuracy is unknown. Record more people.")


def _report_phrases(quality: dict[str, Any]) -> None:
    kinds = {
        "synthetic": "held-out synthetic clips",
        "own_recordings": "of your recordings, which it was trained on",
        "false_triggers": "excerpts of your false triggers, which it was trained on",
    }
    for kind, description in kinds.items():
        for label, counts in quality.get(kind, {}).items():
            console.print(f"{label} fires on {counts['fired']} of {counts['clips']} {description}.")
            if kind != "false_triggers" and counts["fired"] < _POOR_RECALL * counts["clips"]:
                console.print(
                    "Warning: that is poor. Choose a longer or less common phrase, train for more "
                    "--steps, or allow more --false-accepts."
                )
    console.print("Its recall on real voices is unmeasured: record some and run harken evaluate.")


def _report_calibration(info: "ModelInfo") -> None:
    if figures := info.quality.get("calibration"):
        console.print(
            f"It fires {figures['false_accepts_per_hour']} times an hour in the "
            f"{figures['hours']} h of background that set its thresholds."
        )
        wanted = info.recipe["false_accepts_per_hour"]
        if figures["false_accepts_per_hour"] > _TOLERATED_EXCESS * wanted:
            console.print(
                f"Warning: that is over the {wanted:g} that it was set for. Train for more --steps "
                "or on more --background, or run it with a higher --threshold."
            )
        if figures["hours"] < _TRUSTED_HOURS:
            console.print(
                "Warning: that is too little to trust; give 10 h of --background or more."
            )
    else:
        console.print("Its false accepts in real speech are unmeasured; --background lowers them.")
