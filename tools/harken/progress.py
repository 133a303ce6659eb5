"""Progress and remarks. They go to standard error, which leaves standard output to results."""

import io
import os
import sys
import warnings
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, redirect_stdout
from pathlib import Path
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


@contextmanager
def quiet_tensorflow() -> Iterator[None]:
    """Hide the remarks that TensorFlow's C++ writes straight to standard error."""
    sys.stderr.flush()
    saved = os.dup(2)
    with Path(os.devnull).open("wb") as nowhere, warnings.catch_warnings(action="ignore"):
        os.dup2(nowhere.fileno(), 2)
        try:
            with redirect_stdout(io.StringIO()):
                yield
        finally:
            os.dup2(saved, 2)
            os.close(saved)
