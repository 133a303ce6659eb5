"""Progress and remarks. They go to standard error, which leaves standard output to results."""

import io
import os
import sys
import threading
import warnings
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, redirect_stdout
from pathlib import Path
from typing import TypeVar

import rich.progress
from rich.console import Console
from rich.markup import escape
from rich.text import Text

Item = TypeVar("Item")
_SLOW_SECONDS = 3

# Without markup, so that a label or file name with brackets stays text.
console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


@contextmanager
def _logged(stage: str) -> Iterator[None]:
    """Where no bar can be drawn, one line for a stage that turns out to be slow."""
    timer = threading.Timer(_SLOW_SECONDS, console.print, [f"{stage}..."])
    timer.daemon = True
    timer.start()
    try:
        yield
    finally:
        timer.cancel()


def track(items: Iterable[Item], description: str, *, total: float | None = None) -> Iterable[Item]:
    bar = rich.progress.Progress(
        *rich.progress.Progress.get_default_columns(),
        console=console,
        transient=True,
        redirect_stdout=False,
        disable=not console.is_terminal,
    )
    with bar if console.is_terminal else _logged(description):
        yield from bar.track(items, total=total, description=escape(description))


def status(text: str) -> AbstractContextManager[object]:
    return console.status(Text(text)) if console.is_terminal else _logged(text)


@contextmanager
def quiet_tensorflow() -> Iterator[None]:
    """Hide the remarks that TensorFlow's C++ writes straight to standard error."""
    sys.stderr.flush()
    with (
        os.fdopen(os.dup(2), "w", encoding=sys.stderr.encoding) as saved,
        Path(os.devnull).open("wb") as nowhere,
        warnings.catch_warnings(action="ignore"),
    ):
        # A bar that is being drawn goes on, past the redirection.
        if console.is_terminal:
            console.file = saved
        os.dup2(nowhere.fileno(), 2)
        try:
            with redirect_stdout(io.StringIO()):
                yield
        finally:
            os.dup2(saved.fileno(), 2)
            console.file = None  # type: ignore[assignment]
