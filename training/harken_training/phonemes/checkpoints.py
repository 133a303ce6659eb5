"""The state of a run on disk, from which it resumes."""

from collections.abc import Sequence
from pathlib import Path

import keras
import numpy as np

from harken.paths import staged_folder
from harken_training.phonemes.speech import Labelled

_MODEL, _BATCHES, _SEGMENTS = "model.keras", "batches.txt", "segments.npz"


def save_model(folder: Path, model: keras.Model, batches: int) -> None:
    with staged_folder(folder / "model", marker=_BATCHES) as stage:
        model.save(stage / _MODEL)
        (stage / _BATCHES).write_text(str(batches))


def load_model(folder: Path) -> tuple[keras.Model, int] | None:
    """The model and the batches that it has had, if the run got that far."""
    saved = folder / "model"
    if not (saved / _BATCHES).is_file():
        return None
    return keras.saving.load_model(saved / _MODEL), int((saved / _BATCHES).read_text())


def save_segments(folder: Path, speech: Sequence[Labelled]) -> None:
    aligned = {str(one.utterance.path): one.segments for one in speech if one.segments is not None}
    with staged_folder(folder / "alignments", marker=_SEGMENTS) as stage:
        np.savez(
            stage / _SEGMENTS,
            paths=list(aligned),
            ends=np.cumsum([len(segments) for segments in aligned.values()]),
            segments=np.concatenate(list(aligned.values())),
        )


def load_segments(folder: Path, speech: Sequence[Labelled]) -> bool:
    """Gives the utterances their saved boundaries, and says whether there were any."""
    path = folder / "alignments" / _SEGMENTS
    if not path.is_file():
        return False
    with np.load(path) as saved:
        parts = np.split(saved["segments"], saved["ends"][:-1])
        aligned = dict(zip(saved["paths"], parts, strict=True))
    for one in speech:
        if not one.given:
            one.segments = aligned.get(str(one.utterance.path))
    return True
