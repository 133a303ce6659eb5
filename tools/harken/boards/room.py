"""What the emulated board's microphone hears, and when."""

import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from harken import audio
from harken.audio import SAMPLE_RATE, Samples
from harken.boards.firmware import BLOCK_SAMPLES

DEMO_AUDIO = Path(__file__).parent / "demo.flac"
"""The eight words of the model `commands`, spoken by Kokoro's voices (Apache-2.0)."""

_CHUNK = 2 * BLOCK_SAMPLES


def _sound(files: Sequence[Path], repeat: bool) -> Iterator[Samples]:
    """The files in turn, each followed by a second in which its last word can be detected."""
    while True:
        for file in files:
            yield from audio.blocks(file)
            yield np.zeros(SAMPLE_RATE, np.int16)
        if not repeat:
            return


def play(files: Sequence[Path], *, repeat: bool, real_time: bool) -> Iterator[Samples]:
    """Yields a few whole blocks at a time; in real time, each when it is due."""
    due = time.monotonic()
    for chunk in audio.regrouped(_sound(files, repeat), _CHUNK):
        if real_time:
            due += _CHUNK / SAMPLE_RATE
            time.sleep(max(0, due - time.monotonic()))
        if len(chunk) == _CHUNK:
            yield chunk
