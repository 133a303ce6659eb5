"""Turns scripts into trimmed, checked 16 kHz clips, on all cores, and never the same one twice."""

import hashlib
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.signal import resample_poly

from harken.audio import SAMPLE_RATE
from harken.errors import HarkenError
from harken.parallel import CORES
from harken.paths import cache_dir
from harken.progress import track
from harken_training.synthesis import ipa
from harken_training.synthesis.engine import Engine
from harken_training.synthesis.phrase import Phrase

Clip = NDArray[np.int16]

_FRAME = SAMPLE_RATE // 100
_PEAK = 16_000
_SHORTEST_SPEECH = SAMPLE_RATE // 10
_LONGEST_PAUSE = 4 * SAMPLE_RATE // 10
_TOLERATED_FAILURES = 0.05


@dataclass(frozen=True)
class Utterance:
    """What an engine is to say: IPA or text, as it reads. The seed picks speaker and delivery."""

    engine: Engine
    script: str
    seed: int


def seeded(*parts: object) -> np.random.Generator:
    """A generator that depends on nothing but the text of `parts`."""
    return np.random.default_rng(list(hashlib.sha256(repr(parts).encode()).digest()))


def utterance(engine: Engine, phrase: Phrase, rng: np.random.Generator) -> Utterance:
    """One of the ways in which `engine` may say `phrase`."""
    seed = int(rng.integers(1 << 62))
    if not engine.reads_ipa:
        return Utterance(engine, phrase.text, seed)
    spoken = phrase.ipa(str(rng.choice(engine.accents)), rng)
    return Utterance(engine, ipa.vary(spoken, rng, english=phrase.english), seed)


def utterances(engine: Engine, phrase: Phrase, count: int, seed: int = 0) -> list[Utterance]:
    """`count` ways to say `phrase`. A larger count begins with those of a smaller one."""
    rng = seeded(engine.name, phrase.label, seed)
    return [utterance(engine, phrase, rng) for _ in range(count)]


def speak(wanted: Sequence[Utterance], description: str = "Synthesizing") -> list[Clip]:
    """A clip for each utterance. Rare duds are said again; more than that stop the run."""
    clips: list[Clip] = []
    failures = 0
    pool = ThreadPoolExecutor(CORES)
    try:
        # eSpeak NG carries state from call to call, so it repeats only if it speaks in order.
        jobs = [each.engine.fingerprint and pool.submit(_cached, each) for each in wanted]
        for each, job in zip(track(wanted, description), jobs, strict=True):
            clip = job.result() if job else _render(each)
            while clip is None:
                failures += 1
                if failures > 3 + _TOLERATED_FAILURES * len(clips):
                    raise HarkenError(
                        f"the voice {each.engine.name} gives no speech for {each.script!r}; check "
                        "its files, or give the pronunciation with --say"
                    )
                clip = _cached(Utterance(each.engine, each.script, each.seed + failures))
            clips.append(clip)
    finally:
        pool.shutdown(cancel_futures=True)
    return clips


def trim(samples: NDArray[np.number], below_peak_db: float = 38) -> slice:
    """The span from the first to the last 10 ms that is near the loudest in level."""
    frames = samples[: len(samples) // _FRAME * _FRAME].reshape(-1, _FRAME).astype(np.float32)
    power = frames.var(axis=1)
    loud = np.flatnonzero(power >= power.max() * 10 ** (-below_peak_db / 10))
    return slice(max(loud[0] - 1, 0) * _FRAME, (loud[-1] + 2) * _FRAME)


def _cached(wanted: Utterance) -> Clip | None:
    if wanted.engine.fingerprint is None:
        return _render(wanted)
    key = f"{wanted.engine.fingerprint} {wanted.seed} {wanted.script}"
    digest = hashlib.sha256(key.encode()).hexdigest()
    file = cache_dir() / "speech" / digest[:2] / f"{digest[2:32]}.pcm"
    if file.exists():
        return np.fromfile(file, "<i2")
    clip = _render(wanted)
    if clip is not None:
        file.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=file.parent, delete=False) as partial:
            partial.write(clip.astype("<i2").tobytes())
        Path(partial.name).replace(file)
    return clip


def _render(wanted: Utterance) -> Clip | None:
    # Engines make no pause at a comma, or one of a second. With one seed, the parts have one voice.
    parts = []
    for script in wanted.script.split(ipa.PAUSE):
        if (part := _say(wanted.engine, script, wanted.seed)) is None:
            return None
        parts += [np.zeros(seeded(wanted.seed).integers(_LONGEST_PAUSE), np.int16), part]
    return np.concatenate(parts[1:])


def _say(engine: Engine, script: str, seed: int) -> Clip | None:
    wave, rate = engine.say(script, np.random.default_rng(seed))
    if len(wave) <= rate // 10 or not np.isfinite(wave).all() or wave.std() < 1e-3:
        return None
    wave = resample_poly(wave, SAMPLE_RATE, rate)
    wave = wave[trim(wave)]
    if len(wave) < _SHORTEST_SPEECH:
        return None
    return np.array(np.round(wave * (_PEAK / np.abs(wave).max())), np.int16)
