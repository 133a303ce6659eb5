"""Trains the mask network: python -m harken_training.separation.recipe --help"""

from collections.abc import Sequence
from pathlib import Path

import click
import keras

from harken.cli import options
from harken.documents import json_bytes
from harken.paths import check_replaceable, staged_folder
from harken.separation.features import BANDS, CONTEXT, FRAMES
from harken.separation.masks import DESCRIPTION, NETWORK
from harken_training import corpora
from harken_training.bank import AudioBank
from harken_training.fitting import fit
from harken_training.provenance import source_of, stated_source
from harken_training.quantise import to_float
from harken_training.separation import network
from harken_training.separation.mixtures import Mixtures

LEARNING_RATE = 0.008


def _banks(folders: Sequence[Path]) -> list[AudioBank]:
    return [AudioBank.from_files(corpora.recordings_in(one)) for one in folders]


_folders = click.Path(exists=True, file_okay=False, path_type=Path)


@click.command()
@click.option("--speech", multiple=True, required=True, type=_folders, help="Clean speech.")
@click.option("--noise", multiple=True, required=True, type=_folders, help="Sound without speech.")
@click.option("--steps", type=click.IntRange(min=1), default=24_000, show_default=True)
@options.sources
@options.seed
@options.output
def command(
    speech: Sequence[Path],
    noise: Sequence[Path],
    sources: Sequence[tuple[str, str]],
    steps: int,
    seed: int,
    output: Path,
) -> None:
    """Train the network behind `harken separate`."""
    check_replaceable(output, DESCRIPTION)
    keras.utils.set_random_seed(seed)
    mixtures, masker = Mixtures(_banks(speech), _banks(noise), seed), network.build()
    fit(masker, network.loss, mixtures.batches(), steps, learning_rate=LEARNING_RATE)
    description = {
        "recipe": {"steps": steps, "seed": seed, "parameters": masker.count_params()},
        "sources": [stated_source(*source) for source in sources]
        or list(map(source_of, (*speech, *noise))),
    }
    with staged_folder(output, marker=DESCRIPTION) as stage:
        (stage / NETWORK).write_bytes(to_float(masker, (FRAMES + 2 * CONTEXT, 2 * BANDS)))
        (stage / DESCRIPTION).write_bytes(json_bytes(description))


if __name__ == "__main__":
    command()
