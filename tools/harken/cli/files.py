"""Running a model over the files on a command line."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import click

from harken.errors import HarkenError

if TYPE_CHECKING:
    from harken.audio import Samples
    from harken.pipeline import Model

Result = TypeVar("Result")

LONGEST_CLIP_SECONDS = 600


def named_files(paths: Sequence[Path]) -> list[Path]:
    from harken.audio import find_audio

    if not paths:
        raise click.UsageError("name at least one audio file or folder")
    return find_audio(paths)


def read_clip(file: Path) -> "Samples":
    from harken.audio import read

    samples = read(file, longest_seconds=LONGEST_CLIP_SECONDS)
    if not len(samples):
        raise HarkenError(f"{file} holds no samples")
    return samples


def each_file(
    model: "Model", target: str, paths: Sequence[Path], work: Callable[[Path], Result]
) -> Iterator[tuple[Path, Result]]:
    """Results in order. A bad file is reported at once and fails the command after the rest."""
    from harken.parallel import ordered_map
    from harken.progress import status

    files = named_files(paths)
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
