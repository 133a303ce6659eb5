"""The contents of model.json."""

from typing import Annotated, Any

import msgspec

from harken.detection.settings import DetectorSettings
from harken.frontend.settings import FrontEndSettings
from harken.phonetics.settings import DecoderSettings

FORMAT = 1
MAX_LABELS = 250
UNKNOWN = "unknown"
SILENCE = "silence"

Label = Annotated[str, msgspec.Meta(min_length=1, max_length=200)]


class Source(msgspec.Struct, frozen=True, omit_defaults=True):
    """A corpus, voice or model that went into a model."""

    name: str
    licence: str
    commercial: bool
    """Whether the licence is known to allow commercial use."""
    url: str = ""


class ModelInfo(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    format: int = FORMAT
    labels: list[Label]
    """In the order of the network's outputs, or of the decoder's if there is one."""
    front_end: FrontEndSettings
    detector: DetectorSettings
    decoder: DecoderSettings | None = None
    quality: dict[str, Any] = {}
    sources: list[Source] = []
    recipe: dict[str, Any] = {}
    checksums: dict[str, str] = {}
    """The SHA-256 of each other file in the folder; filled in on saving."""

    def __post_init__(self) -> None:
        if not 1 <= len(self.labels) <= MAX_LABELS:
            raise ValueError(f"a model has 1 to {MAX_LABELS} labels, not {len(self.labels)}")
        if len(set(self.labels)) < len(self.labels):
            raise ValueError("a label is listed twice")
        if strays := self.detector.thresholds.keys() - self.labels:
            raise ValueError(f"{min(strays)!r} has a threshold but is not among the labels")

    @property
    def keywords(self) -> list[str]:
        """The labels that can fire."""
        return [label for label in self.labels if label in self.detector.thresholds]
