from pathlib import Path
from typing import Any

import click

from harken.cli import options


def _print_figures(figures: dict[str, Any]) -> None:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    out = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
    if "confusion" in figures:
        labels, matrix = figures["confusion"]["labels"], figures["confusion"]["matrix"]
        table = Table("said \\ named", box=None)
        for label in labels:
            table.add_column(Text(label), justify="right")
        for label, row in zip(labels, matrix, strict=True):
            table.add_row(Text(label), *(str(count or ".") for count in row))
        Console(width=1000).print(table)
        out.print(f"\n{figures['clips']} clips of the model's words (split: {figures['split']})")
    shares = {
        "accuracy": "named right",
        "others_rejected": "of the clips of other words rejected",
        "one_right_event": "give one right event in a stream",
        "missed": "missed",
        "missed_in_noise": "missed in noise",
    }
    for key, meaning in shares.items():
        if figures.get(key) is not None:
            out.print(f"{100 * figures[key]:6.1f} % {meaning}")
    if "hours" in figures:
        low, high = figures["false_accepts_interval"]
        out.print(
            f"{figures['false_accepts_per_hour']:6.2f} false accepts an hour: "
            f"{figures['false_accepts']} in {figures['hours']:.2f} h "
            f"(95 % interval {low:.2f} to {high:.2f})"
        )
    else:
        out.print("False accepts were not counted: add --background with other speech.")


@click.command()
@options.model
@click.argument("data")
@click.option(
    "--background",
    multiple=True,
    type=click.Path(path_type=Path),
    help="Speech and noise in which to count false accepts. Default: DATA's other recordings.",
)
@click.option(
    "--noise",
    multiple=True,
    type=click.Path(path_type=Path),
    help="Also count misses with this noise mixed in, 10 dB below the speech.",
)
@click.option(
    "--split",
    type=click.Choice(["test", "validation", "training", "all"]),
    help="Default: test if DATA lists its splits or trained the model, otherwise all.",
)
@options.threshold
@options.as_json
def command(
    model: str,
    data: str,
    background: tuple[Path, ...],
    noise: tuple[Path, ...],
    split: str | None,
    threshold: float | None,
    as_json: bool,
) -> None:
    """Measure accuracy, misses and false accepts.

    DATA has a folder of recordings for each label.
    """
    from harken.audio import find_audio
    from harken.evaluation.selection import select
    from harken.evaluation.summary import evaluate
    from harken.pipeline import load

    loaded = load(model)
    figures = evaluate(
        loaded,
        select(loaded.info, data, split),
        background=find_audio(background),
        noise=find_audio(noise),
        threshold=threshold,
    ).figures()
    (options.print_json if as_json else _print_figures)(figures)
