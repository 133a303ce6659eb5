"""ESPHome's micro_wake_word manifest, version 2."""

from pathlib import Path
from typing import Annotated, Literal

import msgspec

from harken.detection.settings import DetectorSettings, Probability
from harken.documents import read_json
from harken.frontend.settings import micro
from harken.model.info import Label, ModelInfo, Source

IGNORED_FRAMES = 100
"""ESPHome waits for this many frames below the cutoff after a detection.

It does so after loading too, which Harken leaves out: that would lose a word in a file's first
second, and stock models do not fire on a cold start.
"""


class Micro(msgspec.Struct, frozen=True, kw_only=True):
    probability_cutoff: Probability
    sliding_window_size: Annotated[int, msgspec.Meta(ge=1, le=255)]
    feature_step_size: Annotated[int, msgspec.Meta(ge=1, le=30)]
    tensor_arena_size: int
    minimum_esphome_version: str

    def detector(self, wake_word: str) -> DetectorSettings:
        """The settings under which Harken's detector acts as ESPHome's."""
        return DetectorSettings(
            thresholds={wake_word: self.probability_cutoff},
            window=self.sliding_window_size,
            rearm_ms=IGNORED_FRAMES * self.feature_step_size,
        )


class Manifest(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    type: Literal["micro"]
    version: Literal[2]
    wake_word: Label
    author: str
    website: str = ""
    model: str
    trained_languages: list[str]
    micro: Micro

    def info(self) -> ModelInfo:
        origin = f"microWakeWord model by {self.author}"
        return ModelInfo(
            labels=[self.wake_word],
            front_end=micro(self.micro.feature_step_size),
            detector=self.micro.detector(self.wake_word),
            sources=[Source(origin, "not stated in the manifest", False, self.website)],
        )


def read_manifest(path: Path) -> Manifest:
    return read_json(path, Manifest, "an ESPHome wake-word manifest of version 2")
