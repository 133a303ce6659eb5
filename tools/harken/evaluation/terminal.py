"""An evaluation's figures as text."""

from rich.console import Console
from rich.table import Table
from rich.text import Text

from harken.evaluation.figures import Figures
from harken.evaluation.headlines import cautions, headlines, parts, percent, robustness_rows

_WIDEST_MATRIX = 24


def _confusion(labels: list[str], matrix: list[list[int]]) -> Table:
    table = Table("said \\ named", box=None, pad_edge=False)
    for label in labels:
        table.add_column(Text(label), justify="right")
    for label, row in zip(labels, matrix, strict=True):
        table.add_row(Text(label), *(str(count or ".") for count in row))
    return table


def _print_part(out: Console, title: str, figures: Figures) -> None:
    out.print(title, style="bold")
    if 0 < len(figures.get("confusion", {}).get("labels", ())) <= _WIDEST_MATRIX:
        out.print(_confusion(**figures["confusion"]))
        out.print()
    for value, meaning, detail in headlines(figures):
        out.print(f"{value:>8} {meaning}" + (f" ({detail})" if detail else ""))
    if compared := figures.get("quantisation"):
        out.print(
            f"{percent(compared['float_accuracy']):>8} named right in float "
            f"(int8 on the same clips: {percent(compared['int8_accuracy'])})"
        )
    if figures.get("robustness"):
        for name, accuracies in robustness_rows(figures["robustness"]).items():
            out.print(f"\n{name:<14}" + "".join(f"{amount:>7}" for amount in accuracies))
            out.print("% named right " + "".join(f"{100 * s:7.1f}" for s in accuracies.values()))
    out.print()


def print_figures(figures: Figures) -> None:
    out = Console(markup=False, highlight=False, emoji=False, width=1000)
    split = f" (split: {figures['split']})" if "split" in figures else ""
    for _, title, part in parts(figures):
        _print_part(out, title + split, part)
    for caution in cautions(figures):
        out.print(caution)
