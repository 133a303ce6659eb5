"""A keyword model on the test split: accuracy, int8 against float, hard conditions, false accepts.

python -m benchmarks.keywords MODEL DATA [--background DIR]
"""

import random
from collections.abc import Callable
from functools import partial
from pathlib import Path

import click
import numpy as np
from scipy.signal import resample_poly

import harken
from harken import audio, evaluation
from harken.audio import FULL_SCALE, Samples
from harken.comparison.interpreters import FloatNetwork
from harken.evaluation.robustness import Condition, classifier, robustness
from harken.evaluation.selection import select

CONDITIONS = {
    **{f"hiss at {level} dB": Condition("hiss", level) for level in (20, 10, 5, 0)},
    "63 ms later": Condition("time", 63),
    "3 bands up": Condition("bands", 3),
}


def hard_clipped(decibels: float, clip: Samples) -> Samples:
    """Turned up until its peak is that far beyond full scale."""
    return audio.to_pcm(10 ** (decibels / 20) * clip / max(np.abs(clip.astype(int)).max(), 1))


def at_8_khz(clip: Samples) -> Samples:
    return audio.to_pcm(resample_poly(resample_poly(clip / FULL_SCALE, 1, 2), 2, 1))


MICROPHONES: dict[str, Callable[[Samples], Samples]] = {
    "as recorded": lambda clip: clip,
    "with an offset": lambda clip: clip // 2 + 8000,
    "24 dB quieter": lambda clip: audio.to_pcm(clip / FULL_SCALE * 10 ** (-24 / 20)),
    **{f"clipped by {level} dB": partial(hard_clipped, level) for level in (6, 12)},
}


@click.command(help=__doc__)
@click.argument("name", metavar="MODEL")
@click.argument("data")
@click.option("--background", multiple=True, type=click.Path(exists=True, path_type=Path))
@click.option("--split", default="test", show_default=True)
@click.option("--brief", is_flag=True, help="Leave out the hard conditions and the float network.")
def main(name: str, data: str, background: tuple[Path, ...], split: str, brief: bool) -> None:
    model = harken.load(name)
    selection = select(model.info, data, split)
    clips = [(clip.label, audio.read(clip.path)) for clip in selection.spoken]
    others = [(clip.label, audio.read(clip.path)) for clip in selection.others]
    random.Random(0).shuffle(clips)

    def row(what: str, share: float | None) -> None:
        if share is not None:
            click.echo(f"| {what} | {100 * share:.1f} % |")

    named = evaluation.confusion(model, clips + others)
    row(f"named right, of {len(clips):,} clips", named.accuracy)
    row(f"other words rejected, of {len(others):,}", named.others_rejected)
    if not brief:
        if floating := FloatNetwork.of(model):
            right = [floating.classify(clip).label == label for label, clip in clips]
            row("named right by the float network", float(np.mean(right)))
        narrow = [(label, at_8_khz(clip)) for label, clip in clips]
        row("named right, recorded at 8 kHz", evaluation.confusion(model, narrow).accuracy)
        results = robustness(classifier(model), clips, list(CONDITIONS.values()))
        for what, each in zip(CONDITIONS, results.values(), strict=True):
            row(f"named right, {what}", each.mean())
    for what, heard in list(MICROPHONES.items())[: 1 if brief else None]:
        stream = ((label, heard(clip)) for label, clip in clips)
        row(f"one right event in a stream, {what}", evaluation.one_event_share(model, stream))
    for folder in background:
        accepts = evaluation.listen_to_background(model, audio.find_audio([folder])).false_accepts()
        what = f"false accepts an hour in {folder.name} ({accepts.hours:.1f} h)"
        click.echo(f"| {what} | {accepts.per_hour:.1f} |")


if __name__ == "__main__":
    main()
