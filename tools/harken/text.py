"""Text files, in whatever encoding they were saved."""

from pathlib import Path

from charset_normalizer import from_path

from harken.errors import HarkenError


def read_text(path: Path) -> str:
    text = from_path(path).best()
    if text is None:
        raise HarkenError(f"{path} is not a text file")
    return str(text)
