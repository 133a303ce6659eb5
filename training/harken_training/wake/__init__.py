"""Wake words from text: the phoneme model, fine-tuned on synthetic and background speech."""

from harken.frontend import MICRO

FRONT_END = MICRO
"""The only one that ESPHome has."""
