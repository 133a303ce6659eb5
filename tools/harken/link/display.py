"""The monitor's records for people: lines of text and, in a terminal, live bars below them."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from rich.console import Console, ConsoleOptions, RenderableType
from rich.live import Live
from rich.measure import Measurement
from rich.table import Table
from rich.text import Text

from harken.link.microphone import OK
from harken.link.records import (
    Board,
    Comparison,
    Event,
    Notice,
    Output,
    Record,
    Scores,
    Status,
    Summary,
)

_BAR_WIDTH = 40
_LEVEL_RANGE_DB = 80
_FADE = 0.85
"""Bars fall slowly, so that the eye can catch a word that scored high for a moment."""


@dataclass
class _Bar:
    """As wide as the terminal has room for."""

    share: float
    style: str
    mark: float | None = None

    def __rich_measure__(self, console: Console, options: ConsoleOptions) -> Measurement:
        return Measurement(1, _BAR_WIDTH)

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[Text]:
        width = options.max_width
        filled = round(min(1, max(0, self.share)) * width)
        cells = [("█", self.style)] * filled + [("·", "dim")] * (width - filled)
        if self.mark is not None:
            cells[min(width - 1, int(self.mark * width))] = ("│", "yellow")
        yield Text.assemble(*cells)


def _summary_text(summary: Summary) -> str:
    hours = summary.seconds / 3600
    duration = f"{hours:.2f} h" if hours >= 0.1 else f"{summary.seconds:.1f} s"
    events = f"{summary.events} event{'s' * (summary.events != 1)} in {duration}"
    if summary.events and hours >= 1 / 60:
        counts = ", ".join(f"{label} {count}" for label, count in summary.events_by_label.items())
        events += f", {summary.events_per_hour:.1f} an hour ({counts})"
    troubles = {
        "lost events": summary.lost_events,
        "restarts": summary.restarts,
        "disconnections": summary.disconnections,
        "microphone": ", ".join(summary.microphone),
    }
    parts = [events, f"{summary.dropped_seconds:g} s of audio dropped"]
    if summary.load:
        parts.append(f"load {summary.load:.1%}, at most {summary.peak_load:.1%}")
    return "; ".join(parts + [f"{name}: {value}" for name, value in troubles.items() if value])


def _comparison_text(comparison: Comparison) -> str:
    if comparison.equal:
        return f"{comparison.file}: the board's events equal the host's ({len(comparison.host)})"
    lines = [f"{comparison.file}: the board's events differ from the host's"]
    sides = {
        "board": (comparison.board, comparison.host),
        "host": (comparison.host, comparison.board),
    }
    for side, (own, other) in sides.items():
        template = "  only the {side}: {label} at {time} s, score {score}"
        lines += [template.format(side=side, **event) for event in own if event not in other]
    return "\n".join(lines)


class _Display:
    def __init__(self, console: Console, max_bars: int) -> None:
        self._console, self._max_bars = console, max_bars
        self._board: Board | None = None
        self._status: Status | None = None
        self._scores: dict[str, float] = {}

    def __call__(self, record: Record) -> None:
        match record:
            case Board():
                news = (record.board, record.model, list(record.thresholds))
                old = self._board
                if not old or news != (old.board, old.model, list(old.thresholds)):
                    place = f" on {record.board}" if record.board else ""
                    words = ", ".join(record.thresholds)
                    self._print(f"{record.model}{place} is listening for: {words}", "")
                self._board = record
            case Event():
                self._print(
                    f"{record.time:9.2f} s  {record.label}  {record.score:.2f}", "bold green"
                )
            case Scores():
                self._scores = {
                    label: max(score, _FADE * self._scores.get(label, 0))
                    for label, score in record.scores.items()
                }
            case Status():
                self._status = record
            case Notice():
                if record.topic == "disconnected":
                    self._status = None
                self._print(record.text, "" if record.topic in (OK, "connected") else "yellow")
            case Comparison():
                self._print(_comparison_text(record), "" if record.equal else "red")
            case Summary():
                self._print(_summary_text(record), "")

    def _print(self, text: str, style: str) -> None:
        self._console.print(Text(text, style), soft_wrap=True)

    def __rich__(self) -> RenderableType:
        board, status, scores = self._board, self._status, self._scores
        table = Table.grid(padding=(0, 2))
        if not board or not status:
            return Text("waiting for the board", "dim")
        best = sorted(board.thresholds, key=lambda label: -scores.get(label, 0))[: self._max_bars]
        for label, threshold in board.thresholds.items():
            if label in best:
                score = scores.get(label, 0)
                bar = _Bar(score, "green" if score > threshold else "cyan", threshold)
                table.add_row(Text(label), bar, f"{score:.2f}")
        level = _Bar(1 + status.level_db / _LEVEL_RANGE_DB, "blue")
        table.add_row(Text("level", "dim"), level, f"{status.level_db:.0f} dB")
        if status.load:
            table.add_row(Text("load", "dim"), _Bar(status.load, "blue"), f"{status.load:.1%}")
        return table


@contextmanager
def terminal_display(console: Console | None = None) -> Iterator[Output]:
    console = console or Console()
    display = _Display(console, max_bars=max(1, console.height - 6))
    if console.is_terminal:
        with Live(display, console=console, refresh_per_second=15, transient=True):
            yield display
    else:
        yield display
