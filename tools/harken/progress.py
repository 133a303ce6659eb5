"""Progress and remarks. They go to standard error, which leaves standard output to results."""

from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext
from typing import TypeVar

import rich.progress
from rich.console import Console
from rich.markup import escape
from rich.text import Text

Item = TypeVar("Item")

# Without markup, so that a label or file name with brackets stays text.
console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


def track(items: Iterable[Item], description: str, *, total: float | None = None) -> Iterable[Item]:
    bar = rich.progress.Progress(
        *rich.progress.Progress.get_default_columns(),
        console=console,
        transient=True,
        redirect_stdout=False,
        disable=not console.is_terminal,
    )
    with bar:
        yield from bar.track(items, total=total, description=escape(description))


def status(text: str) -> AbstractContextManager[object]:
    return console.status(Text(text)) if console.is_terminal else nullcontext()
