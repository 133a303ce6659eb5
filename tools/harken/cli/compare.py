from dataclasses import asdict
from pathlib import Path

import click

from harken.cli import options


@click.command()
@options.model
@options.audio
@options.core
@options.as_json
def command(model: str, audio: tuple[Path, ...], target: str, as_json: bool) -> None:
    """Compare float, int8 and firmware, stage by stage.

    Fails if two stages that must give the same integers do not.
    """
    from rich.console import Console
    from rich.table import Column, Table

    from harken.cli.files import named_files, read_clip
    from harken.comparison.stages import compare
    from harken.pipeline import load
    from harken.progress import track

    loaded = load(model)
    rows = compare(loaded, map(read_clip, track(named_files(audio), "Comparing")), target)
    identical = not any(row.failed for row in rows)
    if as_json:
        options.print_json({"identical": identical, "stages": [asdict(row) for row in rows]})
    else:
        table = Table("stage", "compared", Column("values", justify="right"), "result", box=None)
        for row in rows:
            if not row.differing:
                result = "identical" if row.largest == 0 else "within half a step"
            elif row.stage in ("events", "best label"):
                result = f"{row.differing} differ"
            else:
                result = f"mean {row.mean:.2f}, worst {row.largest:.0f} int8 steps"
            compared = f"{row.first}, {row.second}"
            style = "bold red" if row.failed else None
            table.add_row(row.stage, compared, f"{row.values:,}", result, style=style)
        Console().print(table)
    if not identical:
        raise click.ClickException("stages that must be identical differ; please report this")
