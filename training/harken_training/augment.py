"""Waveform augmentation, fast enough to keep up with training.

Waves are float32 on the scale of int16. Only `change_speed` moves a sample in time.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy import fft, signal

from harken import audio
from harken.audio import FULL_SCALE, SAMPLE_RATE, Samples, frame_powers
from harken.errors import HarkenError
from harken_training.noises import NOISE_KINDS, Wave, generated_noise, generated_room

MS = SAMPLE_RATE // 1000
ROOM_SAMPLES = 6144
DIRECT_SAMPLES = 40
GENERATED_ROOMS = 24
GENERATED_NOISE_SAMPLES = 1 << 18
NOISE_SPEED_PERCENT = (70, 85, 100, 100, 120, 140)
EMPHASIS_BLOCK, EMPHASIS_SAMPLES = 16, (1000, 3000)
CROSSOVERS = [
    signal.butter(2, hertz, fs=SAMPLE_RATE, output="sos").astype(np.float32)
    for hertz in (800, 3000)
]
TELEPHONE = signal.ellip(4, 1, 50, [300, 3500], "bandpass", fs=SAMPLE_RATE, output="sos")
NARROW_BAND = signal.ellip(8, 0.5, 70, 3700, fs=SAMPLE_RATE, output="sos")


Item = TypeVar("Item")


def any_of(rng: np.random.Generator, items: Sequence[Item]) -> Item:
    return items[int(rng.integers(len(items)))]


def hidden_runs(rng: np.random.Generator, rows: int, size: int, widest: int) -> NDArray[np.bool_]:
    """For each row, a run of up to `widest` of its `size` places; half the rows have none."""
    offsets = np.arange(size) - rng.integers(-1, size, (rows, 1))
    return (offsets >= 0) & (offsets < rng.integers(-widest, widest + 1, (rows, 1)))


def amplitude(decibels: float) -> float:
    return float(10 ** (decibels / 20))


def clipped_pcm(wave: Wave) -> Samples:
    return np.rint(wave).clip(-FULL_SCALE, FULL_SCALE - 1).astype(np.int16)


def loudness(wave: Wave) -> float:
    """The RMS of the loudest 512 samples, which silence around a word does not change."""
    return float(np.sqrt(frame_powers(wave).max(initial=1e-6)))


def mix(wave: Wave, noise: Wave, snr_db: float) -> Wave:
    """Add noise whose loudest frame is `snr_db` below the wave's."""
    return wave + noise * np.float32(loudness(wave) / loudness(noise) / amplitude(snr_db))


def place(wave: Wave, start: int, count: int) -> Wave:
    """`count` samples of silence with the wave at `start`; whatever falls outside is cut."""
    canvas = np.zeros(count, np.float32)
    part = wave[max(-start, 0) : max(count - start, 0)]
    canvas[max(start, 0) :][: len(part)] = part
    return canvas


@lru_cache(maxsize=256)
def _resampling_grid(percent: int, count: int) -> tuple[NDArray[np.intp], Wave]:
    whole, hundredths = np.divmod(np.arange(count) * percent, 100)
    return whole, (hundredths / 100).astype(np.float32)


def change_speed(wave: Wave, percent: int) -> Wave:
    """Play at `percent` of the speed, pitch and all: sample n moves to n * 100 / percent."""
    count = max(len(wave) - 1, 0) * 100 // percent
    whole, fraction = _resampling_grid(percent, 1 << count.bit_length())
    return wave.take(whole[:count]) + np.diff(wave).take(whole[:count]) * fraction[:count]


def vary_emphasis(rng: np.random.Generator, wave: Wave) -> Wave:
    """Another speaker's habits: each syllable, and its bass, middle and treble, louder or softer.

    Synthetic speech gives every sound its due. People swallow some, and gain control hides those.
    """
    blocks = -(-len(wave) // EMPHASIS_BLOCK)
    knots = int(len(wave) / rng.uniform(*EMPHASIS_SAMPLES)) + 2
    decibels = rng.uniform(0, 2) * (rng.normal(0, 5, knots) + rng.normal(0, 3, (3, knots)))
    places = np.linspace(0, knots - 1, blocks)
    bass, lower = (signal.sosfilt(each, wave + np.float32(1e-3)) for each in CROSSOVERS)
    varied = np.zeros_like(wave)
    for part, gains in zip((bass, lower - bass, wave - lower), 10 ** (decibels / 20), strict=True):
        curve = np.interp(places, np.arange(knots), gains).astype(np.float32)
        varied += part * curve.repeat(EMPHASIS_BLOCK)[: len(wave)]
    return varied


def colour(rng: np.random.Generator, wave: Wave) -> Wave:
    """Another microphone: a random, stable second-order filter."""
    b1, b2, a1, a2 = rng.uniform(-0.4, 0.4, 4)
    return signal.lfilter([1, b1, b2], [1, a1, a2], wave).astype(np.float32)


def narrow_band(rng: np.random.Generator, wave: Wave) -> Wave:
    """A telephone line, or a recording at 8 kHz."""
    sections = TELEPHONE if rng.random() < 0.5 else NARROW_BAND
    # The offset keeps the filter out of denormal numbers, which are slow, during digital silence.
    return signal.sosfilt(sections, wave + 1e-3).astype(np.float32)


class Rooms:
    """Generated rooms and any measured ones, heard from a random distance."""

    def __init__(self, paths: Sequence[Path] = ()) -> None:
        rng = np.random.default_rng(0)
        responses = [generated_room(rng, ROOM_SAMPLES) for _ in range(GENERATED_ROOMS)]
        for path in paths:
            responses.append(audio.read(path).astype(np.float32))
            if not responses[-1].any():
                raise HarkenError(f"{path} is silent; a room needs an impulse response")
        self._tails = np.stack([self._tail(response) for response in responses])
        self._spectra = lru_cache(maxsize=8)(lambda size: fft.rfft(self._tails, size))

    @staticmethod
    def _tail(response: Wave) -> Wave:
        tail = place(response, -int(np.abs(response).argmax()), ROOM_SAMPLES)
        tail[:DIRECT_SAMPLES] = 0
        tail *= np.linspace(1, 0, ROOM_SAMPLES, dtype=np.float32)
        return tail / max(np.linalg.norm(tail), np.float32(1e-6))

    def reverberate(self, rng: np.random.Generator, wave: Wave, direct_db: float) -> Wave:
        """Add reverberation that is `direct_db` weaker than the direct sound."""
        # Few sizes, so that the rooms' spectra are reused.
        size = fft.next_fast_len(-(-(len(wave) + ROOM_SAMPLES) // 4096) * 4096, real=True)
        spectrum = self._spectra(size)[rng.integers(len(self._tails))]
        tail = fft.irfft(fft.rfft(wave, size) * spectrum, size)[: len(wave)]
        return wave + tail * np.float32(amplitude(-direct_db))


@dataclass(frozen=True, kw_only=True)
class Conditions:
    """How often each kind of damage is done, and the ranges that its strength is drawn from."""

    emphasis: float = 0.0
    room: float = 0.3
    direct_db: tuple[float, float] = (-3, 15)
    noise: float = 0.7
    snr_db: tuple[float, float] = (3, 35)
    white_share: float = 0.2
    """Of all noise. Recorded noise and speech, if there are any, take their shares next."""
    recorded_share: float = 0.45
    speech_share: float = 0.1
    colour: float = 0.5
    narrow_band: float = 0.03
    level_db: tuple[float, float] = (-55, -8)
    """The loudest frame's RMS against full scale."""
    overload: float = 0.04
    overload_db: tuple[float, float] = (-8, 10)


class Recordings(Protocol):
    def stretch(self, rng: np.random.Generator, count: int) -> Samples: ...


def stretch_at_speed(
    rng: np.random.Generator, recordings: Recordings, count: int, percent: int
) -> Wave:
    """`count` samples from anywhere in the recordings, played at `percent` of their speed."""
    samples = recordings.stretch(rng, count * percent // 100 + 3)
    return change_speed(samples.astype(np.float32), percent)[:count]


class Augmenter:
    """Puts a wave in a room, in noise, through a microphone and at some level."""

    def __init__(
        self,
        conditions: Conditions | None = None,
        *,
        noise: Recordings | None = None,
        speech: Recordings | None = None,
        rooms: Sequence[Path] = (),
    ) -> None:
        self.conditions = conditions or Conditions()
        self.rooms = Rooms(rooms)
        self._recorded = noise
        self._speech = speech
        rng = np.random.default_rng(0)
        self._generated = {
            kind: generated_noise(rng, kind, GENERATED_NOISE_SAMPLES) for kind in NOISE_KINDS
        }

    def noise(self, rng: np.random.Generator, count: int) -> Wave:
        """Recorded or generated noise without speech, at no particular level."""
        draw = rng.random() - self.conditions.white_share
        if self._recorded and 0 <= draw < self.conditions.recorded_share:
            # At other speeds a few recordings stand for many.
            percent = int(rng.choice(NOISE_SPEED_PERCENT))
            return stretch_at_speed(rng, self._recorded, count, percent)
        source = self._generated["white" if draw < 0 else NOISE_KINDS[rng.integers(1, 5)]]
        if count >= len(source):
            return np.resize(source, count)
        return source[rng.integers(len(source) - count) :][:count]

    def babble(self, rng: np.random.Generator, count: int) -> Wave:
        """Several people talking at once; noise if there is no speech to make it of."""
        if not self._speech:
            return self.noise(rng, count)
        voices = [self._speech.stretch(rng, count) for _ in range(rng.integers(2, 5))]
        return np.sum(voices, axis=0, dtype=np.float32)

    def __call__(self, rng: np.random.Generator, wave: Wave | Samples) -> Samples:
        """The wave under random conditions, with every sample where it was."""
        conditions = self.conditions
        heard = wave.astype(np.float32, copy=False)
        if conditions.emphasis and rng.random() < conditions.emphasis:
            heard = vary_emphasis(rng, heard)
        if rng.random() < conditions.room:
            heard = self.rooms.reverberate(rng, heard, rng.uniform(*conditions.direct_db))
        if rng.random() < conditions.noise:
            snr_db = rng.uniform(*conditions.snr_db)
            if self._speech and rng.random() < conditions.speech_share:
                # Any louder, and it would be unclear who is to be listened to.
                heard = mix(heard, self.babble(rng, len(heard)), max(snr_db, 10))
            else:
                heard = mix(heard, self.noise(rng, len(heard)), snr_db)
        if rng.random() < conditions.colour:
            heard = colour(rng, heard + np.float32(1e-3))
        if rng.random() < conditions.narrow_band:
            heard = narrow_band(rng, heard)
        overloaded = rng.random() < conditions.overload
        level_db = rng.uniform(*(conditions.overload_db if overloaded else conditions.level_db))
        gain = FULL_SCALE * amplitude(level_db) / max(loudness(heard), 1)
        return clipped_pcm(heard * np.float32(gain))
