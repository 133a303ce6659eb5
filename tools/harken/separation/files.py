"""From recordings on disk to a folder of their parts."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from harken import audio
from harken.audio import FULL_SCALE, SAMPLE_RATE, Samples
from harken.documents import json_bytes
from harken.errors import HarkenError
from harken.paths import check_replaceable, staged_folder
from harken.separation import masks, separate, si_sdr

MARKER = "parts.json"
LONGEST_SECONDS = 3 * 3600

_FIXED_MASKS = {"soft": masks.ideal_soft, "binary": masks.ideal_binary, "ones": masks.ones}


class Part(NamedTuple):
    file: str
    si_sdr: float | None = None
    """Against its source, if that was given."""
    gain: float | None = None
    """Over the mixture's."""


def _read(path: Path) -> Samples:
    samples = audio.read(path, longest_seconds=LONGEST_SECONDS)
    if not len(samples):
        raise HarkenError(f"{path} holds no sound")
    return samples


def _inputs(mixture: Path | None, paths: Sequence[Path]) -> tuple[Samples, list[Samples]]:
    """The mixture and its sources, all of one length. A lone source is joined by the rest."""
    sources = [_read(path) for path in paths]
    given = _read(mixture) if mixture else None
    length = max(map(len, sources)) if given is None else len(given)
    for path, source in zip(paths, sources, strict=True):
        if len(source) > length + SAMPLE_RATE // 10:
            raise HarkenError(f"{path} is longer than {mixture}; a source must be part of it")
    sources = [np.pad(source[:length], (0, max(length - len(source), 0))) for source in sources]
    if given is None:
        total = np.sum(sources, axis=0, dtype=np.float32)
        # Turned down together if need be, so that the sources still add up to the mixture.
        peak = max(FULL_SCALE, np.abs(total).max())
        return audio.to_pcm(total / peak), [audio.to_pcm(source / peak) for source in sources]
    if len(sources) == 1:
        sources.append(audio.to_pcm((given - sources[0].astype(np.float32)) / FULL_SCALE))
    return given, sources


def _names(mask: str, sources: Sequence[Path]) -> list[str]:
    if mask in ("trained", "ones"):
        return ["speech", "noise"] if mask == "trained" else ["everything"]
    names = [path.stem for path in sources] + ["rest"] * (len(sources) == 1)
    if len({"mixture", *map(str.casefold, names)}) <= len(names):
        return [f"{number}_{name}" for number, name in enumerate(names, 1)]
    return names


def separate_files(
    mixture: Path | None,
    sources: Sequence[Path],
    mask: str,
    output: Path,
    network: Path | None = None,
) -> list[Part]:
    check_replaceable(output, MARKER)
    files = [output / f"{name}.wav" for name in _names(mask, sources)]
    written = {path.resolve() for path in (*files, *([] if mixture else [output / "mixture.wav"]))}
    for path in filter(None, (mixture, *sources)):
        if path.resolve() in written:
            raise HarkenError(f"{path} would be overwritten; name another folder to write to")
    mixed, alone = _inputs(mixture, sources)
    separated = separate(mixed, _FIXED_MASKS.get(mask) or masks.Trained(network), alone)
    parts = [Part(str(file)) for file in files]
    for at, (samples, source) in enumerate(zip(separated, alone, strict=False)):
        ratio = si_sdr(samples, source)
        parts[at] = Part(parts[at].file, round(ratio, 2), round(ratio - si_sdr(mixed, source), 2))
    with staged_folder(output, marker=MARKER) as stage:
        for file, samples in zip(files, separated, strict=True):
            audio.write_wav(stage / file.name, samples)
        if not mixture:
            audio.write_wav(stage / "mixture.wav", mixed)
        listed = [part._replace(file=Path(part.file).name)._asdict() for part in parts]
        (stage / MARKER).write_bytes(json_bytes(listed))
    return parts
