"""The choice of engines for a language."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from harken.errors import HarkenError
from harken_training.synthesis import piper
from harken_training.synthesis.engine import Engine
from harken_training.synthesis.formant import Espeak
from harken_training.synthesis.kokoro import Kokoro
from harken_training.synthesis.mbrola import Mbrola
from harken_training.synthesis.phrase import Phrase

DEFAULT_ENGINES = ("kokoro", "piper", "espeak")

# Loading a network takes longer than saying a word.
_kokoro, _piper = functools.lru_cache(1)(Kokoro), functools.lru_cache(8)(piper.Piper)


@dataclass(frozen=True)
class VoiceChoice:
    """What a user may say about voices."""

    kokoro_folder: Path | None = None
    piper_voices: Sequence[str] = ()
    engines: Sequence[str] = DEFAULT_ENGINES

    def open(self, phrase: Phrase) -> dict[str, list[Engine]]:
        """The engines of each kind that speak the language of `phrase`."""
        voices = [*(piper.ENGLISH if phrase.english else ()), *self.piper_voices]
        makers: dict[str, Callable[[], list[Engine]]] = {
            "kokoro": lambda: [_kokoro(phrase.accent, self.kokoro_folder)],
            "piper": lambda: [_piper(voice) for voice in dict.fromkeys(voices)],
            "espeak": lambda: [Espeak(phrase.language)],
            "mbrola": lambda: [Mbrola(phrase.language)],
        }
        if unknown := set(self.engines) - makers.keys():
            raise HarkenError(f"there is no engine {min(unknown)!r}; use {', '.join(makers)}")
        # eSpeak NG and MBROLA read the spelling, which an override says is misleading.
        kinds = [k for k in self.engines if k in ("kokoro", "piper") or not phrase.overrides]
        opened = {kind: engines for kind in kinds if (engines := makers[kind]())}
        if not opened:
            raise HarkenError("none of these engines can say that; add kokoro, or a --piper voice")
        return opened
