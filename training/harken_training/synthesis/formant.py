"""eSpeak NG as a voice: robotic, but instant and fluent in a hundred languages."""

import numpy as np

from harken.model.info import Source
from harken.phonetics import espeak
from harken_training.synthesis.engine import Wave


class Espeak:
    """Every accent of a language, in every timbre that sounds like a person."""

    name = "espeak"
    source = Source("eSpeak NG speech", "GPL-3.0 program; its output is free", commercial=True)
    fingerprint: str | None = None
    reads_ipa = False

    def __init__(self, language: str) -> None:
        self.accents = espeak.voices(language)
        unhuman = ("robo", "demonic", "fast", "whisper", "announcer", "klatt6", "anikarobot")
        self._variants = [
            name for name in espeak.variants() if not any(word in name.lower() for word in unhuman)
        ]

    def say(self, script: str, rng: np.random.Generator) -> tuple[Wave, int]:
        samples, rate = espeak.speak(
            script + rng.choice([".", "!", "?", ","]),
            f"{rng.choice(self.accents)}+{rng.choice(self._variants)}",
            rate=int(rng.integers(110, 200)),
            pitch=int(rng.integers(20, 85)),
            pitch_range=int(rng.integers(20, 100)),
        )
        return (samples / 32768).astype(np.float32), rate
