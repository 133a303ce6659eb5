"""A synthetic data set in the layout of Speech Commands."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np

from harken import audio
from harken.audio import FULL_SCALE, SAMPLE_RATE
from harken.documents import json_bytes, read_json
from harken.evaluation.origin import SYNTHETIC_PREFIX
from harken.paths import check_replaceable, digest, staged_folder
from harken.progress import track
from harken_training.augment import amplitude, change_speed, clipped_pcm, loudness, mix, place
from harken_training.bank import AudioBank
from harken_training.noises import SLOPES, Wave, generated_noise
from harken_training.provenance import SYNTHESIS_MANIFEST, Credits, sources_of
from harken_training.synthesis.engine import Engine
from harken_training.synthesis.formant import Espeak
from harken_training.synthesis.negatives import decoys
from harken_training.synthesis.phrase import Phrase
from harken_training.synthesis.speaking import seeded, speak, utterances
from harken_training.synthesis.voices import VoiceChoice

VERSIONS = {"clean": None, "normal": (10, 30), "noisy": (0, 10)}
"""The range of each version's signal-to-noise ratio, in dB."""

_SHARES = {"kokoro": 5, "piper": 4, "espeak": 3, "mbrola": 2}
# A neural clip serves again as a larger and a smaller speaker, which takes no synthesis.
_NEURAL_SPEEDS = (100, 91, 110)
_MOST_SQUEEZE = 1.3


class ClipRecord(msgspec.Struct):
    engine: str
    said: str
    version: str
    noise: str | None


class Manifest(Credits):
    clips: dict[str, ClipRecord]


@dataclass(frozen=True)
class _Example:
    engine: Engine
    script: str
    speaker: str
    wave: Wave


class _Noises:
    """Generated noise, babble of synthetic voices, and any recordings."""

    def __init__(self, phrases: Sequence[Phrase], background: Sequence[Path]) -> None:
        rng = seeded("noises")
        self._recorded = AudioBank.from_files(audio.find_audio(background)) if background else None
        self._made = {kind: generated_noise(rng, kind, 30 * SAMPLE_RATE) for kind in SLOPES}
        talk = np.concatenate(speak(decoys(Espeak(phrases[0].language), phrases, 100)))
        crowd = [np.roll(talk, rng.integers(len(talk))) for _ in range(6)]
        self._made["babble"] = np.sum(crowd, axis=0, dtype=np.float32)

    def draw(self, rng: np.random.Generator, count: int) -> tuple[str, Wave]:
        if self._recorded and rng.random() < 0.5:
            return "recorded", self._recorded.stretch(rng, count).astype(np.float32)
        kind = str(rng.choice(list(self._made)))
        start = rng.integers(len(self._made[kind]))
        return kind, self._made[kind].take(np.arange(start, start + count), mode="wrap")


def write_dataset(
    phrases: Sequence[Phrase],
    folder: Path,
    *,
    voices: VoiceChoice,
    count: int,
    versions: Sequence[str] = tuple(VERSIONS),
    background: Sequence[Path] = (),
    seed: int = 0,
) -> None:
    """Writes `count` examples of each phrase in each version. Other words in `folder` stay."""
    check_replaceable(folder, SYNTHESIS_MANIFEST)
    earlier = Manifest([], {})
    if (folder / SYNTHESIS_MANIFEST).exists():
        earlier = read_json(folder / SYNTHESIS_MANIFEST, Manifest, "a list of synthetic clips")
    noises = _Noises(phrases, background)
    written = Manifest([*earlier.sources, *sources_of(background)], {})
    with staged_folder(folder, marker=SYNTHESIS_MANIFEST) as stage:
        for phrase in phrases:
            examples = list(_examples(phrase, voices, count, seed))
            written.sources += [example.engine.source for example in examples]
            written.clips |= _write_word(stage / phrase.label, examples, versions, noises, seed)
        labels = {phrase.label for phrase in phrases}
        kept = {k: v for k, v in earlier.clips.items() if k.partition("/")[0] not in labels}
        manifest = Manifest(list(dict.fromkeys(written.sources)), kept | written.clips)
        (stage / SYNTHESIS_MANIFEST).write_bytes(json_bytes(manifest))
    stale = earlier.clips.keys() - manifest.clips.keys()
    for path in audio.audio_in(folder):
        if path.relative_to(folder).as_posix() in stale:
            path.unlink()


def _examples(phrase: Phrase, voices: VoiceChoice, count: int, seed: int) -> Iterator[_Example]:
    kinds = voices.open(phrase)
    shares = {one: _SHARES[kind] / len(kinds[kind]) for kind in kinds for one in kinds[kind]}
    bounds = np.round(np.cumsum([0, *shares.values()]) * count / sum(shares.values())).astype(int)
    for engine, wanted in zip(shares, np.diff(bounds), strict=True):
        speeds = _NEURAL_SPEEDS if engine.reads_ipa else (100,)
        said = utterances(engine, phrase, -(-wanted // len(speeds)), seed)
        clips = speak(said, f"Synthesizing {phrase.text} with {engine.name}")
        for number in range(wanted):
            index, variant = divmod(number, len(speeds))
            wave = change_speed(clips[index].astype(np.float32), speeds[variant])
            # Variants of one clip share a speaker, which keeps them in one split.
            speaker = SYNTHETIC_PREFIX + digest([engine.name, str(index)])[:8]
            yield _Example(engine, said[index].script, speaker, wave)


def _clip_length(examples: Sequence[_Example]) -> int:
    """One second, or as many half seconds more as it takes to cut no word short."""
    lengths = [len(example.wave) for example in examples]
    needed = max(np.percentile(lengths, 90), max(lengths) / _MOST_SQUEEZE)
    return max(2, int(np.ceil(2 * needed / SAMPLE_RATE))) * SAMPLE_RATE // 2


def _write_word(
    folder: Path, examples: Sequence[_Example], versions: Sequence[str], noises: _Noises, seed: int
) -> dict[str, ClipRecord]:
    folder.mkdir()
    length, takes, records = _clip_length(examples), Counter[str](), {}
    for example in track(examples, f"Writing {folder.name}"):
        word = example.wave
        if len(word) > length:
            word = change_speed(word, -(-100 * len(word) // length))
        for version, snr_db in VERSIONS.items():
            name = f"{example.speaker}_nohash_{takes[example.speaker]}.wav"
            takes[example.speaker] += 1
            if version not in versions:
                continue
            rng = seeded(folder.name, name, seed)
            wave, kind = place(word, int(rng.integers(length - len(word) + 1)), length), None
            if snr_db:
                kind, noise = noises.draw(rng, length)
                wave = mix(wave, noise, rng.uniform(*snr_db))
            gain = FULL_SCALE * amplitude(rng.uniform(-35, -12)) / loudness(wave)
            gain = min(gain, (FULL_SCALE - 1) / np.abs(wave).max())
            audio.write_wav(folder / name, clipped_pcm(wave * np.float32(gain)))
            record = ClipRecord(example.engine.name, example.script, version, kind)
            records[f"{folder.name}/{name}"] = record
    return records
