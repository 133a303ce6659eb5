"""Measurements as tables for a terminal."""

from collections.abc import Mapping

from rich.table import Column, Table

from harken.bench.measure import Measurement, NetworkMeasurement


def _table(
    labels: list[str], figures: dict[str, list[float | None]], rows: list[list[str]]
) -> Table:
    """Text columns, then those of `figures` that have any."""
    shown = {name: values for name, values in figures.items() if any(values)}
    columns = [Column(name, justify="right", no_wrap=True) for name in shown]
    table = Table(*labels, *columns, box=None, pad_edge=False)
    for row, *values in zip(rows, *shown.values(), strict=True):
        table.add_row(*row, *map(_number, values))
    return table


def _number(value: float | None) -> str:
    if not value:
        return ""
    return f"{value:.2f}" if isinstance(value, float) else f"{value:,}"


def layer_table(network: NetworkMeasurement) -> Table:
    layers = network.layers
    rows = [
        [each.kind.replace("_", " "), "x".join(map(str, each.shape)), each.place.split(" (")[0]]
        for each in layers
    ]
    figures: dict[str, list[float | None]] = {
        "MACs": [each.macs for each in layers],
        "instructions": [each.instructions for each in layers],
        "per MAC": [each.macs and each.instructions / each.macs for each in layers],
        "cycles": [each.cycles for each in layers],
    }
    return _table(["layer", "output", "from"], figures, rows)


def summary_table(parts: Mapping[str, Measurement]) -> Table:
    rows = [[name.replace("_", " "), part.per] for name, part in parts.items()]
    fields = {"instructions": "instructions", "cycles": "cycles", "flash": "flash", "RAM": "ram"}
    figures = {
        title: [getattr(part, field) for part in parts.values()] for title, field in fields.items()
    }
    return _table(["", "per"], figures, rows)
