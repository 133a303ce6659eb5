"""Telling the user how a typed phrase will be heard."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from harken.phonetics.advice import Advice


def _rate(per_hour: float) -> str:
    if per_hour < 0.01:
        return "under 0.01"
    return "over 100" if per_hour > 100 else f"about {float(f'{per_hour:.1g}'):g}"


def describe(advice: "Advice") -> str:
    lines = [f"{advice.phrase.text}: a {advice.rating} phrase"]
    for place, word in enumerate(advice.phrase.words):
        used = dict.fromkeys(" ".join(variant[place]) for variant in advice.phrase.variants)
        lines.append(f"{word.text}: {' or '.join(used)} ({word.origin})")
    lines += [
        f"sounds like: {', '.join(advice.sounds_like) or 'no common word'}",
        f"threshold {advice.threshold:.2f}: {_rate(advice.false_accepts_per_hour)} "
        "false accepts in an hour of speech",
    ]
    if advice.triggers_easily and 2 * advice.false_accepts_per_hour < advice.ease:
        lines += [
            "Warning: it triggers easily. To hear most speakers it would need a threshold with",
            f"false accepts at {_rate(advice.ease)} an hour, so this one is strict and will miss "
            "some. Choose a longer phrase.",
        ]
    elif advice.triggers_easily:
        lines.append("Warning: it triggers easily. A longer phrase would have fewer false accepts.")
    return "\n  ".join(lines)
