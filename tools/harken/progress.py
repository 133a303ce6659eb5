"""Progress and remarks. They go to standard error, which leaves standard output to results."""

import io
import os
import sys
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, redirect_stdout
from operator import length_hint
from pathlib import Path
from typing import TypeVar

import rich.progress
from rich.console import Console
from rich.markup import escape
from rich.text import Text

Item = TypeVar("Item")
_SLOW_SECONDS, _REPEAT_SECONDS = 3, 60

# Without markup, so that a label or file name with brackets stays text.
console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


@contextmanager
def _logged(stage: str, done: Callable[[], str] = lambda: "") -> Iterator[None]:
    """Where no bar can be drawn: a line once a stage turns out to be slow, and one a minute."""
    finished = threading.Event()

    def log() -> None:
        pause = _SLOW_SECONDS
        while not finished.wait(pause):
            console.print(f"{stage}...{done()}")
            pause = _REPEAT_SECONDS

    threading.Thread(target=log, daemon=True).start()
    try:
        yield
    finally:
        finished.set()


def track(items: Iterable[Item], description: str, *, total: float | None = None) -> Iterable[Item]:
    if console.is_terminal:
        columns = rich.progress.Progress.get_default_columns()
        bar = rich.progress.Progress(
            *columns, console=console, transient=True, redirect_stdout=False
        )
        with bar:
            yield from bar.track(items, total=total, description=escape(description))
        return
    count, done = total or length_hint(items), 0
    with _logged(description, lambda: f" {100 * done / count:.0f} %" if count else ""):
        for item in items:
            yield item
            done += 1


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
        console.file = saved  # Our own progress goes on, past the redirection.
        os.dup2(nowhere.fileno(), 2)
        try:
            with redirect_stdout(io.StringIO()):
                yield
        finally:
            os.dup2(saved.fileno(), 2)
            console.file = None  # type: ignore[assignment]
