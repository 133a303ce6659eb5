"""Which recordings of a folder a model is judged on."""

import unicodedata
import zlib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from harken.audio import audio_in, find_audio
from harken.datasets import Clip, open_dataset
from harken.datasets.folders import LISTS
from harken.errors import HarkenError
from harken.model.info import ModelInfo

MARKS_KEY = "training_marks"
_MARKS_KEPT = 32


@dataclass(frozen=True)
class Selection:
    split: str
    spoken: list[Clip]
    """Recordings of the model's keywords, with the labels spelt as the model spells them."""
    others: list[Clip]


def _plain(label: str) -> str:
    return " ".join(unicodedata.normalize("NFC", label).casefold().replace("_", " ").split())


def _marks(clips: Iterable[Clip]) -> set[int]:
    return {zlib.crc32(_plain(f"{clip.label}/{clip.path.stem}").encode()) for clip in clips}


def training_marks(clips: Iterable[Clip]) -> dict[str, list[int]]:
    """For a model's recipe: enough of its training clips to know their folder again."""
    return {MARKS_KEY: sorted(_marks(clips))[:_MARKS_KEPT]}


def select(info: ModelInfo, data: str, split: str | None = None) -> Selection:
    """By default: the test split if the data names one or trained the model, and otherwise all."""
    keywords = {_plain(keyword): keyword for keyword in info.keywords}
    path = Path(data)
    if path.is_dir() and _plain(path.resolve().name) in keywords and _is_flat(path):
        label = keywords[_plain(path.resolve().name)]
        return Selection("all", [Clip(file, label, None) for file in find_audio([path])], [])
    if path.is_file() or (path.is_dir() and _is_flat(path)):
        return Selection("all", [], [Clip(file, "", None) for file in find_audio([path])])

    dataset = open_dataset(data)
    if split is None:
        has_lists = any(file.name.lower() in LISTS for file in dataset.root.iterdir())
        seen = _marks(dataset.clips).intersection(info.recipe.get(MARKS_KEY, ()))
        split = "test" if has_lists or seen else "all"
    clips = [clip for clip in dataset.clips if split in ("all", clip.split)]
    if not clips:
        raise HarkenError(
            f"{data} has no {split} clips; record another speaker, or choose another --split"
        )
    spoken = [
        replace(clip, label=keywords[_plain(clip.label)])
        for clip in clips
        if _plain(clip.label) in keywords
    ]
    return Selection(split, spoken, [clip for clip in clips if _plain(clip.label) not in keywords])


def _is_flat(folder: Path) -> bool:
    return all(file.parent == folder for file in audio_in(folder))
