"""Arguments, options and output that several commands share."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from harken.errors import HarkenError
from harken.targets import COMPILERS, CORES, TARGETS

model = click.argument("model")
audio = click.argument("audio", nargs=-1, type=click.Path(path_type=Path))
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON and nothing else.")
target = click.option(
    "--on",
    "target",
    type=click.Choice(TARGETS),
    default="host",
    show_default=True,
    help="Where the C code runs; any but the host is emulated.",
)
core = click.option(
    "--on",
    "target",
    type=click.Choice(CORES),
    default="cortex-m4",
    show_default=True,
    help="The emulated core.",
)
compiler = click.option(
    "--compiler", type=click.Choice(COMPILERS), default="zig", show_default=True
)
output = click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder to write.",
)
seed = click.option("--seed", type=click.IntRange(min=0), default=0, show_default=True)
threshold = click.option(
    "--threshold",
    type=click.FloatRange(0, 1),
    help="Fire above this score, in place of the model's own thresholds.",
)
then = click.option(
    "--then",
    metavar="MODEL",
    help="Listen for this model's words only for a few seconds after the first model fires.",
)
gate = click.option(
    "--gate", is_flag=True, help="Save power: compute only while the room is not quiet."
)
device = click.option("--device", help="The microphone's number, or part of its name.")
sources = click.option(
    "--source",
    "sources",
    nargs=2,
    multiple=True,
    metavar="NAME LICENCE",
    help="The recordings' origin, for the credits. [default: each folder and its LICENSE file]",
)


def audio_option(name: str, help: str) -> Callable[[Any], Any]:
    return click.option(
        name, multiple=True, type=click.Path(exists=True, path_type=Path), help=help
    )


@contextmanager
def needs_training() -> Iterator[None]:
    """Around imports of what only the `train` extra installs."""
    from harken.progress import quiet_tensorflow

    try:
        with quiet_tensorflow():
            yield
    except ModuleNotFoundError as error:
        raise HarkenError(
            f"this needs {error.name}, which comes with Harken's extra `train`; "
            "in the checkout, run: pip install '.[train]'"
        ) from error


def print_json(value: object) -> None:
    click.echo(json.dumps(value))
