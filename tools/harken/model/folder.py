"""The model folder: model.json, model.tflite and what else training left there."""

import hashlib
from collections.abc import Mapping
from pathlib import Path

import msgspec

from harken.documents import json_bytes, read_bytes, read_json
from harken.errors import HarkenError
from harken.model.info import FORMAT, ModelInfo
from harken.paths import check_replaceable, finish_replacing, staged_folder

INFO = "model.json"
NETWORK = "model.tflite"
FLOAT_NETWORK = "float.tflite"
KERAS = "model.keras"


class _Version(msgspec.Struct):
    format: int


def check_destination(folder: Path) -> None:
    """Fail now, before a long run, if `save` would refuse this folder."""
    check_replaceable(folder, INFO)


def save(
    folder: Path, info: ModelInfo, tflite: bytes, extra: Mapping[str, bytes] | None = None
) -> None:
    """Write a model. An earlier one in that folder stays whole until the new one is."""
    files = {NETWORK: tflite, **(extra or {})}
    checksums = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    files[INFO] = json_bytes(msgspec.structs.replace(info, checksums=checksums))
    with staged_folder(folder, marker=INFO) as stage:
        for name, content in files.items():
            (stage / name).write_bytes(content)
    for stale in {FLOAT_NETWORK, KERAS} - files.keys():
        (folder / stale).unlink(missing_ok=True)


def read_info(folder: Path) -> ModelInfo:
    finish_replacing(folder)
    path, description = folder / INFO, "a Harken model description"
    if (version := read_json(path, _Version, description).format) > FORMAT:
        raise HarkenError(f"{path} has format {version}, from a later Harken; upgrade to read it")
    return read_json(path, ModelInfo, description)


def read_file(folder: Path, info: ModelInfo, name: str) -> bytes:
    content = read_bytes(folder / name)
    if name in info.checksums and hashlib.sha256(content).hexdigest() != info.checksums[name]:
        raise HarkenError(
            f"{folder / name} is damaged or belongs to another model: its checksum is not the one "
            f"in {INFO}. Restore it or, if you replaced it on purpose, delete that checksum"
        )
    return content
