"""How scores become events."""

from collections.abc import Sequence
from typing import Annotated

import msgspec

from harken.audio import SAMPLE_RATE

NEVER = 255

Probability = Annotated[float, msgspec.Meta(ge=0, le=1)]
Milliseconds = Annotated[int, msgspec.Meta(ge=0, le=60_000)]


def threshold_byte(threshold: float) -> int:
    """Rounded down, as ESPHome does. The margin returns n for n / 255 written to four places."""
    return int(threshold * 255 + 0.02)


class DetectorSettings(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    thresholds: dict[str, Probability]
    """A keyword fires when its mean score exceeds this. Labels that are left out never fire."""
    window: Annotated[int, msgspec.Meta(ge=1, le=255)] = 3
    """The steps of the network over which scores are averaged."""
    rearm_ms: Milliseconds = 300
    """The time with every keyword below its threshold that parts two events."""
    warm_up_ms: Milliseconds = 0
    """The same, before the first event."""
    peak_ms: Milliseconds = 0
    """The longest wait for a higher score, perhaps another keyword's, before firing."""

    def with_threshold(self, threshold: float) -> "DetectorSettings":
        return msgspec.structs.replace(self, thresholds=dict.fromkeys(self.thresholds, threshold))

    def threshold_bytes(self, labels: Sequence[str]) -> list[int]:
        return [threshold_byte(self.thresholds.get(label, 1)) for label in labels]

    def config(self, label_count: int, step_samples: int) -> list[int]:
        """The fields of harken_detector_config_t."""
        times = (self.warm_up_ms, self.rearm_ms, self.peak_ms)
        warm_up, rearm, peak = (round(ms * SAMPLE_RATE / 1000 / step_samples) for ms in times)
        return [label_count, self.window, warm_up, max(1, rearm), peak]
