"""What a front end computes. These settings are stored with every model."""

import msgspec

from harken.audio import SAMPLE_RATE
from harken.errors import HarkenError

MIN_WINDOW = 66
MAX_WINDOW = 1024
MAX_BANDS = 128


class FrontEndSettings(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A Hann window, triangular bands evenly spaced in HTK mel, and a map to int8.

    Without `pcan` a feature is a band's power in decibels against a full-scale sine, with
    `floor_db` to `ceiling_db` mapped onto -0.5 to 0.5. With `pcan` it is the logarithm of the
    band's level over its own recent average, 0 to 26, as in the TFLite Micro front end.
    """

    window: int = 480
    """Samples in a frame. They are padded with zeros to a power of two."""
    step: int = 160
    """Samples from the start of one frame to the start of the next."""
    bands: int = 40
    low_hz: float = 125.0
    high_hz: float = 7500.0
    noise_reduction: bool = False
    """Subtract each band's recent average."""
    pcan: bool = False
    """Divide each band by its recent average (per-channel amplitude normalisation)."""
    floor_db: float = -110.0
    ceiling_db: float = -10.0

    def __post_init__(self) -> None:
        rules = {
            f"window must be an even number of samples from {MIN_WINDOW} to {MAX_WINDOW},"
            f" not {self.window}": MIN_WINDOW <= self.window <= MAX_WINDOW and self.window % 2 == 0,
            f"step must be an even number of samples from 16 to the window's {self.window},"
            f" not {self.step}": 16 <= self.step <= self.window and self.step % 2 == 0,
            f"bands must be from 1 to {MAX_BANDS}, not {self.bands}": 1 <= self.bands <= MAX_BANDS,
            f"low_hz and high_hz must rise within 0 to {SAMPLE_RATE // 2}, not {self.low_hz} to"
            f" {self.high_hz}": 0 <= self.low_hz < self.high_hz <= SAMPLE_RATE / 2,
            f"floor_db and ceiling_db must be at least 20 apart within -140 to 20, not"
            f" {self.floor_db} to {self.ceiling_db}": (
                -140 <= self.floor_db <= self.ceiling_db - 20 <= 0
            ),
        }
        for rule, holds in rules.items():
            if not holds:
                raise HarkenError(f"The front end's {rule}.")

    @property
    def fft_size(self) -> int:
        return 1 << (self.window - 1).bit_length()

    @property
    def tracks_levels(self) -> bool:
        """Whether a frame's features depend on earlier frames, through the bands' averages."""
        return self.noise_reduction or self.pcan

    @property
    def scale(self) -> float:
        """A feature's real value is `(int8 - zero_point) * scale`."""
        return 26 / 255 if self.pcan else 1 / 256

    @property
    def zero_point(self) -> int:
        return -128 if self.pcan else 0

    def shares_with(self, other: "FrontEndSettings") -> bool:
        """Whether one front end can give both: the same bands, and memory for one at most."""
        if self.tracks_levels and other.tracks_levels:
            return self == other
        spectrum = ("window", "step", "bands", "low_hz", "high_hz")
        return all(getattr(self, field) == getattr(other, field) for field in spectrum)

    def frames(self, samples: int) -> int:
        """How many frames that many samples give. Frame k starts at sample `k * step`."""
        return max(0, (samples - self.window) // self.step + 1)

    def samples(self, frames: int) -> int:
        """The fewest samples that give that many frames."""
        return self.window + (frames - 1) * self.step if frames else 0


def micro(step_ms: int = 10) -> FrontEndSettings:
    """The feature space of the TFLite Micro front end, as microWakeWord and ESPHome set it up."""
    return FrontEndSettings(step=step_ms * SAMPLE_RATE // 1000, noise_reduction=True, pcan=True)


LOG_MEL = FrontEndSettings()
MICRO = micro()
