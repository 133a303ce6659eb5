"""Reading files, with errors that name them, and writing JSON."""

import json
from pathlib import Path
from typing import TypeVar

import msgspec

from harken.errors import HarkenError

Document = TypeVar("Document")


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise HarkenError(f"cannot read {path}: {error.strerror}") from error


def json_bytes(document: object) -> bytes:
    """Laid out for people to read and edit."""
    return msgspec.json.format(msgspec.json.encode(document)) + b"\n"


def read_json(path: Path, kind: type[Document], description: str) -> Document:
    content = read_bytes(path)
    try:
        # The standard library's reader also takes the encodings that Windows editors save.
        return msgspec.convert(json.loads(content), kind, strict=False)
    except (ValueError, msgspec.ValidationError, HarkenError) as error:
        raise HarkenError(f"{path} is not {description}: {error}") from error
