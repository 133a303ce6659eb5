"""Saving clips under names that are safe everywhere and replace nothing."""

import re
from itertools import count
from pathlib import Path

from harken.audio import Samples, write_wav


def file_name(text: str) -> str:
    return re.sub(r'[<>:"/\\|?*\x00-\x1f]', "_", text).strip(" .")[:60] or "_"


def save_numbered(folder: Path, stem: str, samples: Samples) -> Path:
    """Writes STEM_N.wav with the first N that is free, unless one has these samples already."""
    folder.mkdir(parents=True, exist_ok=True)
    for number in count():
        path = folder / f"{stem}_{number}.wav"
        try:
            path.touch(exist_ok=False)
        except FileExistsError:
            if path.read_bytes().endswith(samples.tobytes()):
                return path
            continue
        break
    write_wav(path, samples)
    return path
