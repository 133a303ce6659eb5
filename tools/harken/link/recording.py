"""Saves what a board's microphone hears."""

import wave
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from harken.audio import SAMPLE_RATE
from harken.errors import HarkenError
from harken.link.messages import Audio
from harken.progress import console

_MAX_HOURS = 36
"""A WAV file ends at 4 GB."""
_MAX_GAP = 10 * SAMPLE_RATE


class _Recorder:
    def __init__(self, path: Path, files: ExitStack) -> None:
        self.samples = self.missing = 0
        self._path, self._files = path, files
        self._wav: wave.Wave_write | None = None
        self._expected: int | None = None

    def __call__(self, audio: Audio) -> None:
        if not self._wav:
            file = self._files.enter_context(self._path.open("xb"))
            self._wav = self._files.enter_context(wave.Wave_write(file))
            self._wav.setparams((1, 2, SAMPLE_RATE, 0, "NONE", ""))
        # Silence stands in for what was lost, so that times stay true.
        gap = 0 if self._expected is None else min(max(0, audio.clock - self._expected), _MAX_GAP)
        self._wav.writeframes(bytes(2 * gap) + audio.pcm)  # also brings the header up to date
        self._expected = audio.clock + len(audio.pcm) // 2
        self.samples += gap + len(audio.pcm) // 2
        self.missing += gap
        if self.samples > _MAX_HOURS * 3600 * SAMPLE_RATE:
            raise HarkenError(f"{self._path} is full: a WAV file holds {_MAX_HOURS} hours")


@contextmanager
def wav_recorder(path: Path) -> Iterator[Callable[[Audio], None]]:
    """The file is made when the first audio arrives, and is valid from then on."""
    if path.exists():
        raise HarkenError(f"{path} exists already; name a new file to record to")
    if not path.parent.is_dir():
        raise HarkenError(f"cannot record to {path}: there is no folder {path.parent}")
    with ExitStack() as files:
        recorder = _Recorder(path, files)
        yield recorder
    if not recorder.samples:
        raise HarkenError(f"the board sent no audio, so {path} was not written")
    lost = ""
    if recorder.missing:
        lost = (
            f"; {recorder.missing / SAMPLE_RATE:.2f} s did not reach this computer and are silent"
        )
    console.print(f"recorded {recorder.samples / SAMPLE_RATE:.1f} s to {path}{lost}")
