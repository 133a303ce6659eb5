"""Which recordings of a folder a model is judged on."""

import os
import zlib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from harken.audio import find_audio
from harken.datasets import Clip, Dataset, open_dataset
from harken.datasets.folders import LISTS, SPLIT_FOLDERS, speaker_of
from harken.errors import HarkenError
from harken.model.info import ModelInfo
from harken.text import plain

MARKS_KEY, _BACKGROUND_KEY = "training_marks", "background_marks"
_MARKS_KEPT = 32


@dataclass(frozen=True)
class Selection:
    split: str
    spoken: list[Clip]
    """Recordings of the model's keywords, with the labels spelt as the model spells them."""
    others: list[Clip]
    trained_on: bool = False
    """Whether the model is known to have learnt from some of them."""


def _marks(clips: Iterable[Clip]) -> set[int]:
    return {zlib.crc32(plain(f"{clip.label}/{clip.path.stem}").encode()) for clip in clips}


def training_marks(clips: Iterable[Clip]) -> dict[str, list[int]]:
    """For a model's recipe: enough of its training clips to know their folder again."""
    return {MARKS_KEY: sorted(_marks(clips))[:_MARKS_KEPT]}


def _file_marks(paths: Iterable[Path]) -> set[int]:
    return {zlib.crc32(os.fsencode(f"{path.name} {path.stat().st_size}")) for path in paths}


def background_marks(paths: Iterable[Path]) -> dict[str, list[int]]:
    """The same for its background, whose files have no labels to tell them by."""
    return {_BACKGROUND_KEY: sorted(_file_marks(paths))[:_MARKS_KEPT]}


def was_background(info: ModelInfo, paths: Iterable[Path]) -> bool:
    marks = info.recipe.get(_BACKGROUND_KEY, ())
    return bool(marks) and not _file_marks(paths).isdisjoint(marks)


def _holds_out_clips(info: ModelInfo, dataset: Dataset) -> bool:
    """Whether the data names its own splits, or trained this model."""
    names = {path.name.lower() for path in dataset.root.iterdir()}
    has_splits = (
        names & LISTS.keys() or len((names & SPLIT_FOLDERS.keys()) - set(dataset.labels)) > 1
    )
    return bool(has_splits) or _trained(info, dataset.clips)


def _trained(info: ModelInfo, clips: Iterable[Clip]) -> bool:
    return not _marks(clips).isdisjoint(info.recipe.get(MARKS_KEY, ()))


def _one_word(info: ModelInfo, folder: Path, split: str | None) -> tuple[str, list[Clip]]:
    """The clips of a keyword's own folder, which may be part of a set that holds some out."""
    clips = [Clip(file, folder.name, speaker_of(file, folder)) for file in find_audio([folder])]
    has_lists = any(path.name.lower() in LISTS for path in folder.parent.iterdir())
    if has_lists or split not in (None, "all") or _trained(info, clips):
        siblings = open_dataset(folder.parent).clips
        return split or "test", [clip for clip in siblings if clip.path.is_relative_to(folder)]
    return "all", clips


def _candidates(info: ModelInfo, data: str, split: str | None) -> tuple[str, list[Clip]]:
    path, keywords = Path(os.path.abspath(data)), set(map(plain, info.keywords))  # noqa: PTH100
    if path.is_dir() or path.is_file():
        files = find_audio([data])
        folders = {plain(name) for file in files for name in file.relative_to(data).parts[:-1]}
        if path.is_dir() and plain(path.name) in keywords and not folders & keywords:
            return _one_word(info, path, split)
        if not folders:
            label = path.parent.name if path.is_file() else ""
            return "all", [Clip(file, label, None) for file in files]
    dataset = open_dataset(data)
    return split or ("test" if _holds_out_clips(info, dataset) else "all"), dataset.clips


def select(info: ModelInfo, data: str, split: str | None = None) -> Selection:
    """By default: the test split if the data names one or trained the model, and otherwise all."""
    split, candidates = _candidates(info, data, split)
    clips = [clip for clip in candidates if split in ("all", clip.split)]
    if not clips:
        raise HarkenError(
            f"{data} has no {split} clips; record another speaker, or choose another --split"
        )
    keywords = {plain(keyword): keyword for keyword in info.keywords}
    spoken = [
        replace(clip, label=keywords[plain(clip.label)])
        for clip in clips
        if plain(clip.label) in keywords
    ]
    others = [clip for clip in clips if plain(clip.label) not in keywords]
    return Selection(split, spoken, others, _trained(info, clips))
