"""python -m harken_training.phonemes: makes a phoneme model from corpora of English speech."""

from pathlib import Path

import click
import keras
import numpy as np

from harken.audio import SAMPLE_RATE, Samples, find_audio
from harken.errors import HarkenError
from harken.frontend import LOG_MEL, MICRO
from harken.model import folder
from harken.phonetics.picture import SHAPE
from harken_training import corpora, quantise
from harken_training.augment import Augmenter
from harken_training.bank import AudioBank
from harken_training.phonemes import acoustic, packaging, reference, speech
from harken_training.provenance import source_of, stated_source

_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
_Folders = tuple[Path, ...]
_FRONT_ENDS = {"micro": MICRO, "log-mel": LOG_MEL}


def _bank(folders: _Folders) -> AudioBank | None:
    return AudioBank.from_files(find_audio(folders)) if folders else None


def _background(
    validation: list[speech.Labelled], folders: _Folders, hours: float
) -> list[Samples]:
    """Validation sentences, and then an equal share of each folder's untranscribed speech."""
    chosen = [one.utterance.samples for one in validation if len(one.words) > 2]
    for place, path in enumerate(folders):
        left = hours * 3600 * SAMPLE_RATE - sum(map(len, chosen))
        unheard = [one.samples for one in corpora.load(path) if not one.text]
        count = np.cumsum(list(map(len, unheard))).searchsorted(left / (len(folders) - place))
        chosen += unheard[:count]
    return chosen


def _reference(training: list[speech.Labelled], batches: int, work: Path) -> bytes:
    saved = work / "reference.keras"
    if not saved.is_file():
        reference.train(training, batches=batches).save(saved)
    return quantise.to_float(keras.saving.load_model(saved), SHAPE)


@click.command()
@click.argument("corpus", nargs=-1, required=True, type=_FOLDER)
@click.option("-o", "--output", required=True, type=click.Path(path_type=Path))
@click.option("--work", required=True, type=click.Path(path_type=Path), help="For checkpoints.")
@click.option(
    "--features",
    type=click.Choice(list(_FRONT_ENDS)),
    default="micro",
    show_default=True,
    help="log-mel makes fewer mistakes, and only micro runs in ESPHome.",
)
@click.option("--noise", multiple=True, type=_FOLDER, help="Recordings of noise to mix in.")
@click.option("--babble", multiple=True, type=_FOLDER, help="Speech to mix in.")
@click.option("--rooms", multiple=True, type=_FOLDER, help="Impulse responses.")
@click.option("--background", multiple=True, type=_FOLDER, help="Untranscribed speech.")
@click.option("--background-hours", default=5.0, show_default=True, help="For calibration.")
@click.option("--phrases", default=800, show_default=True, help="For calibration.")
@click.option("--batches", default=72_000, show_default=True, help="Of 48 seconds each.")
@click.option(
    "--reference",
    "for_reference",
    multiple=True,
    type=_FOLDER,
    help="Train the reference network on this CORPUS.",
)
@click.option("--reference-batches", default=2000, show_default=True)
@click.option("--without-speakers", default="", help="Speakers to leave out, with commas.")
@click.option("--without-words", default="", help="Leave out the clips of these single words.")
@click.option("--source", nargs=2, multiple=True, metavar="NAME LICENCE", help="Credit for data.")
def command(
    corpus: _Folders,
    output: Path,
    work: Path,
    features: str,
    noise: _Folders,
    babble: _Folders,
    rooms: _Folders,
    background: _Folders,
    background_hours: float,
    phrases: int,
    batches: int,
    for_reference: _Folders,
    reference_batches: int,
    without_speakers: str,
    without_words: str,
    source: tuple[tuple[str, str], ...],
) -> None:
    """Train a phoneme model on each CORPUS: LibriSpeech, Common Voice, TIMIT and others.

    The same command resumes a run that was stopped.
    """
    front_end = _FRONT_ENDS[features]
    try:
        folder.check_destination(output)
        training, validation = speech.gather(
            corpus, without_speakers.split(","), without_words.split(",")
        )
        augmenter = Augmenter(
            acoustic.CONDITIONS[front_end],
            noise=_bank(noise),
            speech=_bank(babble),
            rooms=find_audio(rooms),
        )
        model = acoustic.train(
            training, validation, augmenter, front_end, batches=batches, work=work
        )
        clean = [o for o in training if any(map(o.utterance.path.is_relative_to, for_reference))]
        packaging.save(
            output,
            model,
            front_end,
            _reference(clean, reference_batches, work) if clean else None,
            training=training,
            validation=validation,
            background=_background(validation, background, background_hours),
            augmenter=augmenter,
            phrases=phrases,
            sources=[stated_source(*each) for each in source]
            or [source_of(path) for path in (*corpus, *noise, *babble, *rooms)],
            recipe={"batches": batches},
        )
    except HarkenError as error:
        raise click.ClickException(str(error)) from error


if __name__ == "__main__":
    command()
