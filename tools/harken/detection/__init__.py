"""The settings of the C detector, and a way to run it on stored scores."""

from harken.detection.replaying import replay
from harken.detection.settings import NEVER, DetectorSettings, threshold_byte

__all__ = ["NEVER", "DetectorSettings", "replay", "threshold_byte"]
