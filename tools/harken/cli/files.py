"""Running a model over the files on a command line."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import click

from harken.errors import HarkenError

if TYPE_CHECKING:
    from harken.pipeline import Model

Result = TypeVar("Result")


def each_file(
    model: "Model", target: str, paths: Sequence[Path], work: Callable[[Path], Result]
) -> Iterator[tuple[Path, Result]]:
    """Results in order. A bad file is reported at once and fails the command after the rest."""
    from harken.audio import find_audio
    from harken.parallel import ordered_map
    from harken.progress import status

    if not paths:
        raise click.UsageError("name at least one audio file or folder")
    files = find_audio(paths)
    with status("Compiling"):
        model.program(target)

    def attempt(file: Path) -> Result | HarkenError:
        try:
            return work(file)
        except HarkenError as error:
            return error

    failed = False
    results = ordered_map(attempt, files)
    for number, file in enumerate(files, 1):
        with status(f"Listening to {file.name} ({number} of {len(files)})"):
            result = next(results)
        if isinstance(result, HarkenError):
            click.ClickException(str(result)).show()
            failed = True
        else:
            yield file, result
    if failed:
        raise click.exceptions.Exit(1)
