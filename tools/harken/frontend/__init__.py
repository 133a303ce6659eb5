"""The fixed-point mel front end: its settings, its generated C, and that C run from Python."""

from harken.frontend import reference
from harken.frontend.codegen import generate
from harken.frontend.runner import features, program_sources, real_values
from harken.frontend.settings import LOG_MEL, MICRO, FrontEndSettings, micro
from harken.frontend.stft import spectrogram

__all__ = [
    "LOG_MEL",
    "MICRO",
    "FrontEndSettings",
    "features",
    "generate",
    "micro",
    "program_sources",
    "real_values",
    "reference",
    "spectrogram",
]
