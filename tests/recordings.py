"""Folders of recordings for the model in tests/tones.py."""

from harken import audio
from tests.tones import HIGH, LOW, scene

OTHER = 1500
"""A tone that is no keyword."""


def record(path, *hertz, seconds=1):
    """A file with each of the tones, a second apart."""
    path.parent.mkdir(parents=True, exist_ok=True)
    audio.write_wav(path, scene(seconds, *((0.3 + at, each) for at, each in enumerate(hertz))))
    return path


def record_speakers(folder, labels=("low", "high"), count=10):
    """Each speaker says both words and another; speaker 0's second word comes out as the first."""
    for speaker in range(count):
        name = f"s{speaker}_nohash_0.wav"
        record(folder / labels[0] / name, LOW)
        record(folder / labels[1] / name, HIGH if speaker else LOW)
        record(folder / "other" / name, OTHER)
    return folder
