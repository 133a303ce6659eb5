"""Phrases for a board that runs the phoneme model, as the link takes them."""

import os
from collections.abc import Sequence
from pathlib import Path

from harken.errors import HarkenError
from harken.model.folder import INFO
from harken.phonetics.advice import Advice
from harken.phonetics.decoder import table
from harken.pipeline import Model, load
from harken.pipeline.phrases import phrase_model


def model_of(texts: Sequence[str], say: Sequence[str] = ()) -> tuple[Model, list[Advice]]:
    """`texts` are phrases, or the name of one folder that `harken phrase` wrote."""
    if len(texts) == 1 and os.path.isfile(Path(texts[0], INFO)):  # noqa: PTH113  (any text is safe)
        return load(texts[0]), []
    return phrase_model(texts, say=say)


def phrase_set(model: Model) -> bytes:
    if not model.info.decoder:
        raise HarkenError(f"{model.origin} was not made by `harken phrase`; build and flash it")
    names = b"".join(label.encode() + b"\0" for label in model.labels)
    counted_thresholds = bytes([len(model.labels), *model.threshold_bytes()])
    return counted_thresholds + names + table(model.info.decoder.phrases)
