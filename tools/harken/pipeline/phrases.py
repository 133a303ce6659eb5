"""Models that listen for typed phrases: the phoneme model with another decoder table."""

import math
from collections.abc import Sequence
from pathlib import Path

import msgspec

from harken.errors import HarkenError
from harken.frontend import LOG_MEL, MICRO
from harken.model import folder as stored
from harken.model.info import UNKNOWN
from harken.paths import models_dir
from harken.phonetics import calibration, decoder
from harken.phonetics.advice import Advice, advise
from harken.phonetics.phrase import listening_for, parse_phrases
from harken.phonetics.settings import FALSE_ACCEPTS_PER_HOUR
from harken.pipeline.loading import Location, load
from harken.pipeline.model import Model

PHONEME_MODELS = {MICRO: models_dir() / "phonemes", LOG_MEL: models_dir() / "phonemes_mel"}
"""By front end. The first can run in ESPHome, and the second makes fewer mistakes."""


def phrase_model(
    texts: Sequence[str],
    *,
    say: Sequence[str] = (),
    false_accepts_per_hour: float = FALSE_ACCEPTS_PER_HOUR,
    base: Location | None = None,
) -> tuple[Model, list[Advice]]:
    """The model for these phrases, and advice on each. `say` holds "word=W ER D" overrides.

    `base` is a phoneme model other than `phonemes_mel`.
    """
    if not (math.isfinite(false_accepts_per_hour) and false_accepts_per_hour > 0):
        raise HarkenError(f"false accepts an hour must be above 0, not {false_accepts_per_hour}")
    phrases = parse_phrases(texts, say)
    if any(phrase.text == UNKNOWN for phrase in phrases):
        raise HarkenError(f"{UNKNOWN!r} is the label of everything else; choose another phrase")
    phonemes = load(base or PHONEME_MODELS[LOG_MEL])
    info, folder = phonemes.info, phonemes.folder
    if not (folder and info.decoder and calibration.FILE in info.checksums):
        raise HarkenError(f"{phonemes.origin} is not a phoneme model, such as `phonemes`")
    settings = listening_for(phrases, info.decoder)
    decoder.table_of(settings)  # refuses what does not fit
    known = calibration.Calibration.from_bytes(stored.read_file(folder, info, calibration.FILE))
    advice = advise(phrases, known, settings, false_accepts_per_hour)
    thresholds = {each.phrase.text: each.threshold for each in advice}
    predicted = {each.phrase.text: round(each.false_accepts_per_hour, 3) for each in advice}
    made = msgspec.structs.replace(
        info,
        labels=list(thresholds),
        detector=msgspec.structs.replace(info.detector, thresholds=thresholds),
        decoder=settings,
        quality={"predicted_false_accepts_per_hour": predicted},
        recipe={
            "phrases": list(thresholds),
            "say": list(say),
            "false_accepts_per_hour": false_accepts_per_hour,
        },
        checksums={stored.FLOAT_NETWORK: info.checksums[stored.FLOAT_NETWORK]},
    )
    return Model(made, phonemes.tflite, name="phrases", folder=folder), advice


def save_phrase_model(model: Model, destination: Path) -> None:
    """Writes what `phrase_model` made as a model folder."""
    assert model.folder
    if (destination / calibration.FILE).exists():
        raise HarkenError(f"{destination} holds a phoneme model; name a new or empty folder")
    if (destination / stored.INFO).exists() and not stored.read_info(destination).decoder:
        raise HarkenError(f"{destination} holds a trained model; name a new or empty folder")
    in_float = stored.read_file(model.folder, model.info, stored.FLOAT_NETWORK)
    stored.save(destination, model.info, model.tflite, {stored.FLOAT_NETWORK: in_float})
