"""MBROLA's diphone voices, through the `espeak-ng` and `mbrola` programs."""

import shutil
import subprocess

import numpy as np

from harken.errors import HarkenError
from harken.model.info import Source
from harken_training.synthesis.engine import Wave

_CURE = "install espeak-ng, mbrola and a voice such as mbrola-us2, or leave mbrola out of --engines"


class Mbrola:
    """The installed voices of a language."""

    name = "mbrola"
    source = Source("MBROLA voices", "each its own; most forbid commercial use", commercial=False)
    fingerprint: str | None = None
    reads_ipa = False

    def __init__(self, language: str) -> None:
        if not (shutil.which("espeak-ng") and shutil.which("mbrola")):
            raise HarkenError(f"MBROLA is not installed; {_CURE}")
        self.accents = [language]
        listing = _espeak(f"--voices={language.partition('-')[0]}").decode(errors="replace")
        known = sorted({word for word in listing.split() if word.startswith(("mb/", "mb\\"))})
        self._voices = [voice for voice in known if _espeak("--stdout", "-v", voice, text="1")]
        if not self._voices:
            raise HarkenError(f"MBROLA has no voice for {language!r}; {_CURE}")

    def say(self, script: str, rng: np.random.Generator) -> tuple[Wave, int]:
        voice, speed, pitch = rng.choice(self._voices), rng.integers(110, 190), rng.integers(25, 80)
        wav = _espeak("--stdout", "-v", voice, f"-s{speed}", f"-p{pitch}", text=script)
        # A piped WAV has no true length in its header, only the rate.
        samples = np.frombuffer(wav[44:], "<i2")
        return (samples / 32768).astype(np.float32), int.from_bytes(wav[24:28], "little")


def _espeak(*arguments: str, text: str = "") -> bytes:
    command = ["espeak-ng", "-b1", *arguments]
    return subprocess.run(command, input=text.encode(), capture_output=True, check=False).stdout
