"""Reading a folder of clips: labels, speakers and splits."""

import os
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from harken.audio import audio_in
from harken.datasets.named import NAMED
from harken.datasets.splits import SPLITS, Split, split_by_count, split_by_hash
from harken.errors import HarkenError
from harken.text import plain, read_text

NOISE_FOLDER = "_background_noise_"
SPEAKER_MARK = "_nohash_"
SPEAKERS_FOR_HASH = 30
LISTS: dict[str, Split] = {"validation_list.txt": "validation", "testing_list.txt": "test"}
SPLIT_FOLDERS: dict[str, Split] = {
    **dict.fromkeys(["train", "training"], "training"),
    **dict.fromkeys(["val", "valid", "validation", "dev"], "validation"),
    **dict.fromkeys(["test", "testing"], "test"),
}
RESERVED = {"unknown": "unknown", "silence": "silence", "noise": "silence"}


@dataclass(frozen=True, slots=True)
class Clip:
    path: Path
    label: str
    speaker: str | None
    split: Split = "training"


@dataclass(frozen=True)
class Dataset:
    root: Path
    clips: list[Clip]
    noise: list[Path]
    """The recordings in `_background_noise_`."""
    empty: list[Path]
    """Label folders that hold no audio."""

    @property
    def labels(self) -> list[str]:
        return sorted({clip.label for clip in self.clips})

    def split(self, split: Split) -> list[Clip]:
        return [clip for clip in self.clips if clip.split == split]

    def words(self, wanted: Iterable[str] = ()) -> list[str]:
        """The labels to train on: those wanted, as the folders spell them, or else all."""
        known = {plain(label): label for label in self.labels if label not in RESERVED}
        empty = {plain(folder.name): folder for folder in self.empty}
        names = [plain(word) for word in wanted] or [*known, *empty]
        for name in names:
            if name in empty:
                raise HarkenError(f"{empty[name]} holds no audio; add clips or remove the folder")
            if name not in known:
                choices = ", ".join(known.values())
                raise HarkenError(f'{self.root} has no word "{name}"; it has: {choices}')
        if not names:
            raise HarkenError(f"{self.root} has no words; add a folder of clips for each")
        return [known[name] for name in dict.fromkeys(names)]


def _subfolders(folder: Path) -> list[Path]:
    hidden = (".", "__MACOSX")
    return sorted(p for p in folder.iterdir() if p.is_dir() and not p.name.startswith(hidden))


def speaker_of(path: Path, label_folder: Path) -> str | None:
    if SPEAKER_MARK in path.name:
        return path.name.partition(SPEAKER_MARK)[0]
    below = path.parts[len(label_folder.parts) :]
    return below[0] if len(below) > 1 else None


def _read_labels(root: Path) -> Dataset:
    found = Dataset(root, [], [], [])
    for folder in _subfolders(root):
        paths = audio_in(folder)
        if plain(folder.name) == plain(NOISE_FOLDER):
            found.noise.extend(paths)
        elif paths:
            label = RESERVED.get(plain(folder.name), unicodedata.normalize("NFC", folder.name))
            found.clips.extend(Clip(path, label, speaker_of(path, folder)) for path in paths)
        elif plain(folder.name) not in RESERVED:
            found.empty.append(folder)
    return found


def _list_key(name: str) -> str:
    """A clip's folder and name without the extension, which changes when a set is converted."""
    parts = plain(name).strip('"').replace("\\", "/").split("/")
    return "/".join(parts[-2:]).rpartition(".")[0]


def listed_splits(root: Path, paths: Iterable[Path]) -> dict[Path, Split]:
    """Those of the recordings that the lists in `root` hold out."""
    listed: dict[str, Split] = {}
    for path in sorted(root.iterdir()):
        if split := LISTS.get(path.name.lower()):
            listed |= dict.fromkeys(map(_list_key, read_text(path).splitlines()), split)
    keys = ((path, _list_key(str(path))) for path in paths if listed)
    return {path: listed[key] for path, key in keys if key in listed}


def _given_splits(clips: list[Clip], given: dict[Path, Split]) -> list[Split]:
    """A speaker with clips in several splits goes to the one that is held out the most."""
    splits: dict[str | Path, Split] = {}
    for clip in clips:
        group = clip.speaker or clip.path
        both = splits.get(group, "training"), given.get(clip.path, "training")
        splits[group] = max(both, key=SPLITS.index)
    return [splits[clip.speaker or clip.path] for clip in clips]


def _chosen_splits(clips: list[Clip]) -> list[Split]:
    # Without a name a clip is its own speaker, shared only with its copies in other formats.
    speakers = [clip.speaker or f"{clip.label}/{clip.path.stem}" for clip in clips]
    if len({clip.speaker for clip in clips}) >= SPEAKERS_FOR_HASH:
        return [split_by_hash(speaker) for speaker in speakers]
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for speaker, clip in zip(speakers, clips, strict=True):
        counts[speaker][clip.label] += 1
    splits = split_by_count(counts)
    return [splits[speaker] for speaker in speakers]


def _spelt_alike(clips: list[Clip]) -> list[Clip]:
    """Folders such as "Lights On" and "lights_on" hold one word."""
    labels = sorted({clip.label for clip in clips})
    chosen = {plain(label): label for label in labels}
    renamed = {label: chosen[plain(label)] for label in labels if chosen[plain(label)] != label}
    return [replace(c, label=renamed[c.label]) if c.label in renamed else c for c in clips]


def _read(root: Path) -> Dataset:
    folders = _subfolders(root)
    if folders and all(plain(f.name) in SPLIT_FOLDERS and _subfolders(f) for f in folders):
        found = Dataset(root, [], [], [])
        given: dict[Path, Split] = {}
        for folder in folders:
            part = _read_labels(folder)
            found.clips.extend(part.clips)
            found.noise.extend(part.noise)
            if SPLIT_FOLDERS[plain(folder.name)] == "training":
                found.empty.extend(part.empty)
            given |= {clip.path: SPLIT_FOLDERS[plain(folder.name)] for clip in part.clips}
    else:
        found = _read_labels(root)
        given = listed_splits(root, (clip.path for clip in found.clips))
    if not found.clips:
        raise HarkenError(f"{root} has no clips; it needs a sub-folder of audio for each label")
    clips = _spelt_alike(found.clips)
    splits = _given_splits(clips, given) if given else _chosen_splits(clips)
    pairs = zip(clips, splits, strict=True)
    return replace(found, clips=[replace(clip, split=split) for clip, split in pairs])


def open_dataset(source: str | os.PathLike[str]) -> Dataset:
    """The data set in a folder, or the one of that name, which is downloaded the first time."""
    if Path(source).is_dir():
        return _read(Path(source))
    if str(source) in NAMED:
        return _read(NAMED[str(source)].fetch())
    raise HarkenError(f"{source} is neither a folder nor a known data set ({', '.join(NAMED)})")
