"""Endless mixtures of speech and noise, made in the spectrogram, where that is cheap."""

from collections.abc import Iterator, Sequence

import numpy as np

from harken.audio import SAMPLE_RATE
from harken.separation.features import BLOCK, Floats, features, sum_bands
from harken.separation.spectrogram import BINS, Spectrogram, analyse, power
from harken_training.augment import amplitude, change_speed, stretch_at_speed
from harken_training.bank import AudioBank
from harken_training.noises import NOISE_KINDS, Wave, generated_noise

BATCH = 8
POOL = 96
USES = 4
"""Each block goes into about this many mixtures, with other partners and colours."""

_OCTAVES = np.log2(np.arange(BINS) + 2) / np.log2(BINS)
_CURVES = np.cos(np.pi * np.arange(1, 7)[:, None] * _OCTAVES)


def _stretch(rng: np.random.Generator, banks: Sequence[AudioBank], spread: float) -> Wave:
    """A block from one of the banks, up to `spread` octaves faster or slower."""
    hours = np.array([bank.hours for bank in banks])
    bank = banks[rng.choice(len(banks), p=hours / hours.sum())]
    percent = round(100 * 2 ** rng.uniform(-spread, spread))
    return stretch_at_speed(rng, bank, BLOCK, percent)


def _coloured(rng: np.random.Generator, block: Spectrogram, decibels: float) -> Spectrogram:
    """Through a random smooth filter, and brought to a total power of 1."""
    block = block * (10 ** (rng.normal(0, decibels / 20, 6) @ _CURVES)).astype(np.float32)
    return block * np.float32((np.vdot(block, block).real + 1e-6) ** -0.5)


class Mixtures:
    def __init__(self, speech: Sequence[AudioBank], noise: Sequence[AudioBank], seed: int) -> None:
        self._rng = np.random.default_rng(seed)
        self._speech, self._noise = speech, noise
        self._generated = [
            generated_noise(self._rng, kind, 5 * SAMPLE_RATE)
            for kind in NOISE_KINDS
            for _ in range(8)
        ]
        self._voices = [self._voice() for _ in range(POOL)]
        self._sounds = [self._sound() for _ in range(POOL)]

    def _voice(self) -> Spectrogram:
        return analyse(_stretch(self._rng, self._speech, 0.17))

    def _sound(self) -> Spectrogram:
        rng = self._rng
        if rng.random() < 0.1:
            wave = self._generated[rng.integers(len(self._generated))]
            return analyse(change_speed(wave, int(rng.integers(90, 150)))[:BLOCK])
        return analyse(_stretch(rng, self._noise, 0.5))

    def _example(self) -> tuple[Floats, Floats, Floats, np.float32]:
        rng = self._rng
        if rng.random() < 1 / USES:
            self._voices[rng.integers(POOL)] = self._voice()
            self._sounds[rng.integers(POOL)] = self._sound()
        speech = _coloured(rng, self._voices[rng.integers(POOL)], 1.5)
        noise = _coloured(rng, self._sounds[rng.integers(POOL)], 3)
        if rng.random() < 0.2:
            second = _coloured(rng, self._sounds[rng.integers(POOL)], 3)
            noise += second * np.float32(amplitude(rng.uniform(-15, -3)))
        draw = rng.random()
        snr_db = rng.uniform(10, 40) if draw < 0.08 else rng.normal(0, 5)
        if draw > 0.98:
            speech *= np.float32(0)
        mixture = speech + noise * np.float32(amplitude(-snr_db))
        mixed = sum_bands(power(mixture))
        shared = sum_bands(mixture.real * speech.real + mixture.imag * speech.imag)
        return features(mixed), mixed, shared, np.float32(np.vdot(speech, speech).real + 1e-6)

    def batches(self) -> Iterator[Sequence[Floats]]:
        """The arguments of the loss."""
        while True:
            examples = [self._example() for _ in range(BATCH)]
            yield [np.stack(part) for part in zip(*examples, strict=True)]
