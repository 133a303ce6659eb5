"""Telling synthetic recordings from real ones."""

from pathlib import Path

SYNTHETIC_PREFIX = "synthetic-"
"""Starts a synthetic clip's file name, which survives copying and conversion."""


def is_synthetic(recording: Path) -> bool:
    return recording.name.casefold().startswith(SYNTHETIC_PREFIX)
