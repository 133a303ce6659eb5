"""Audio files in any common format, as 16 kHz mono int16."""

import math
import os
import wave
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

import av
import numpy as np
from numpy.typing import ArrayLike, NDArray

from harken.errors import HarkenError

SAMPLE_RATE = 16_000
FULL_SCALE = 32_768
LEVEL_FRAME = 512
EXTENSIONS = frozenset(
    {".wav", ".wave", ".flac", ".mp3", ".ogg", ".oga", ".opus", ".m4a", ".mp4", ".aac", ".webm"}
    | {".aif", ".aiff", ".aifc", ".caf", ".3gp", ".amr", ".wma", ".sph"}
)
# Left alone, FFmpeg spends longer searching a WAV's samples for other codecs than decoding them.
# It would also follow a playlist to other files and addresses.
_DEMUXER_OPTIONS = {"max_probe_packets": "1", "max_size": "16384", "protocol_whitelist": "none"}
_LARGEST_OVERSHOOT = 16
_PIECES_PER_BLOCK = 64

Samples = NDArray[np.int16]


class TooLongError(HarkenError):
    pass


def to_pcm(samples: ArrayLike) -> Samples:
    """Mono int16 from int16, or from floats on the scale -1 to 1, which are clipped to it."""
    array = np.asarray(samples)
    if array.dtype.kind in "UO":
        raise HarkenError("samples must be an array; read a file with harken.audio.read")
    if array.ndim != 1:
        raise HarkenError(f"samples must be mono, in one dimension; these have shape {array.shape}")
    if array.dtype.kind == "f":
        if not (peak := np.abs(array).max(initial=0)) <= _LARGEST_OVERSHOOT:
            raise HarkenError(f"float samples are from -1 to 1, but these reach {peak:g}")
        array = np.rint(array * FULL_SCALE).clip(-FULL_SCALE, FULL_SCALE - 1)
    elif array.dtype != np.int16:
        raise HarkenError(f"samples must be int16, or floats from -1 to 1; these are {array.dtype}")
    return np.ascontiguousarray(array, np.int16)


def frame_powers(samples: NDArray[np.floating], frame: int = LEVEL_FRAME) -> NDArray[Any]:
    """The mean power of each whole frame."""
    frames = samples[: len(samples) // frame * frame].reshape(-1, frame)
    return np.einsum("ij,ij->i", frames, frames) / frame


def _mix_down(planes: NDArray[Any]) -> Samples:
    if len(planes) == 1:
        return to_pcm(planes[0])
    # The mean of the channels, where an empty or inverted one must not weaken the loudest.
    products = planes @ planes.T
    power = products.diagonal()
    loudest = power.argmax()
    inverted = products[loudest] < -0.9 * np.sqrt(power * power[loudest])
    weights = np.where(inverted, -1, 1) * (power >= power[loudest] / 1000)
    return to_pcm(weights @ planes / max(1, np.count_nonzero(weights)))


def _decode(path: Path) -> Iterator[Samples]:
    with (
        path.open("rb") as file,
        av.open(file, "r", options=_DEMUXER_OPTIONS, metadata_errors="ignore") as container,
    ):
        if not container.streams.audio:
            raise HarkenError("it has no sound track")
        stream = container.streams.audio[0]
        # Asking for what a clean file already is lets its samples pass untouched.
        clean = stream.channels == 1 and stream.format and stream.format.name == "s16"
        kind = "s16" if clean and stream.rate == SAMPLE_RATE else "fltp"
        resampler = av.AudioResampler(kind, rate=SAMPLE_RATE)
        for frame in chain(container.decode(stream), [None]):
            yield from (_mix_down(part.to_ndarray()) for part in resampler.resample(frame))


def blocks(path: str | os.PathLike[str]) -> Iterator[Samples]:
    """The file some seconds at a time, so that any length takes the same memory."""
    try:
        pieces = _decode(Path(path))
        while batch := list(islice(pieces, _PIECES_PER_BLOCK)):
            yield np.concatenate(batch)
    except (av.FFmpegError, OSError, ValueError, HarkenError) as error:
        reason = getattr(error, "strerror", None) or error
        raise HarkenError(f"cannot read {path} as audio: {reason}") from error


def regrouped(pieces: Iterable[Samples], size: int) -> Iterator[Samples]:
    """The same samples, `size` at a time. The last piece may be shorter."""
    rest = np.empty(0, np.int16)
    for piece in pieces:
        rest = np.concatenate([rest, piece])
        whole = len(rest) - len(rest) % size
        yield from rest[:whole].reshape(-1, size)
        rest = rest[whole:]
    if len(rest):
        yield rest


def read(path: str | os.PathLike[str], *, longest_seconds: float = math.inf) -> Samples:
    parts, length = [np.empty(0, np.int16)], 0
    for block in blocks(path):
        parts.append(block)
        length += len(block)
        if length > longest_seconds * SAMPLE_RATE:
            raise TooLongError(f"{path} is longer than {longest_seconds:g} s; cut it into clips")
    return np.concatenate(parts)


def write_wav(path: str | os.PathLike[str], samples: ArrayLike) -> None:
    with Path(path).open("wb") as file, wave.open(file, "wb") as wav:
        wav.setparams((1, 2, SAMPLE_RATE, 0, "NONE", ""))
        wav.writeframes(to_pcm(samples).astype("<i2").tobytes())


def is_audio(path: Path) -> bool:
    return path.suffix.lower() in EXTENSIONS and not path.name.startswith(".")


def audio_in(folder: Path) -> list[Path]:
    """Every audio file below a folder, in order, leaving out hidden files and folders."""
    found: list[Path] = []
    for parent, folders, names in os.walk(folder, followlinks=True):
        folders[:] = [name for name in folders if not name.startswith((".", "__MACOSX"))]
        found += filter(is_audio, (Path(parent, name) for name in names))
    return sorted(found)


def find_audio(paths: Iterable[str | os.PathLike[str]]) -> list[Path]:
    """The files that are named, and the audio files below the folders that are."""
    files: list[Path] = []
    for path in map(Path, paths):
        if not path.exists():
            raise HarkenError(f"{path} does not exist")
        found = audio_in(path) if path.is_dir() else [path]
        if not found:
            raise HarkenError(f"{path} holds no audio files")
        files += found
    return files
