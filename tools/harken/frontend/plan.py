"""The integer tables and constants that the C front end runs on."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from harken.frontend import definition
from harken.frontend.definition import Floats
from harken.frontend.settings import FrontEndSettings

Integers = NDArray[np.int64]

WEIGHT_BITS = 12
LOG_OCTAVES = 31
"""The C takes the logarithm of a value over 2^31."""
LEVELS_PER_DECIBEL = 256 / (10 * math.log10(2))
LEVEL_ZERO_POWER = (definition.AMPLITUDE_STEP / 2) ** 2
"""The power whose level is 0, in the units of a plain DFT."""


@dataclass(frozen=True)
class Plan:
    """The fields of harken_frontend_plan_t. Complex factors are rows of (real, imaginary)."""

    window_q16: Integers
    twiddles_q15: Integers
    mirror_factors_q15: Integers
    first_bin: int
    run_lengths: Integers
    weights: Integers
    level_offset: int
    log_table: Integers
    map_tables: dict[str, tuple[str, Integers]]
    map_numbers: dict[str, int]


def make_plan(settings: FrontEndSettings) -> Plan:
    size = settings.fft_size // 2
    scale = window_scale(settings)
    turns = np.outer(np.arange(size // 4), [1, 2, 3]).ravel() / size
    mirror_turns = np.arange(1, size // 2 + 1) / settings.fft_size

    used = np.flatnonzero(definition.filterbank(settings)[1:size].any(axis=1)) + 1
    runs, rises = np.divmod(definition.bin_positions(settings)[used], 1)
    power_gain = (scale * fft_gain(settings)) ** 2 * 2**WEIGHT_BITS
    return Plan(
        window_q16=np.pad(
            _round(definition.hann(settings) * scale * 2**16), (0, -settings.window % 8)
        ),
        twiddles_q15=_complex_q15(np.exp(-2j * np.pi * turns) / 4),
        mirror_factors_q15=_complex_q15((1 - 1j * np.exp(-2j * np.pi * mirror_turns)) / 2),
        first_bin=int(used[0]),
        run_lengths=np.bincount(runs.astype(int), minlength=settings.bands + 1),
        weights=_round(rises * 2**WEIGHT_BITS),
        level_offset=round(-256 * (math.log2(power_gain * LEVEL_ZERO_POWER) + LOG_OCTAVES)),
        log_table=_round(256 * np.log2(1 + np.arange(256) / 256)),
        map_tables=_map_tables(settings),
        map_numbers=_map_numbers(settings),
    )


def fft_gain(settings: FrontEndSettings) -> float:
    """Every pass but the last divides by four."""
    return 4.0 ** -((settings.fft_size.bit_length() - 3) // 2)


def window_scale(settings: FrontEndSettings) -> float:
    """The largest scale of the window at which no input can overflow 16 bits in the FFT.

    The first pass adds four samples a quarter of a frame apart into each part of a complex value,
    and the later passes that divide by four cannot enlarge it. A finished bin is at most the sum
    of the whole frame. Half a percent is left for rounding.
    """
    window = np.pad(definition.hann(settings), (0, settings.fft_size - settings.window))
    first_pass = math.sqrt(2) * window.reshape(4, -1).sum(axis=0).max()
    finished = fft_gain(settings) * window.sum()
    return float(0.995 / max(2, first_pass, finished))


def level_decibels(settings: FrontEndSettings, levels: Floats) -> Floats:
    zero = 10 * math.log10(LEVEL_ZERO_POWER / definition.full_scale_power(settings))
    return levels / LEVELS_PER_DECIBEL + zero


_PCAN_STEPS_PER_OCTAVE = 64
_PCAN_FIRST_OCTAVE = -2 - 1 / _PCAN_STEPS_PER_OCTAVE
"""A ratio under 1/4 gives the lowest feature, and one of 2^6 the highest."""


def _map_tables(settings: FrontEndSettings) -> dict[str, tuple[str, Integers]]:
    tables = {}
    if settings.tracks_levels:
        # Both the level and its half were rounded down, which the 0.6 makes up for.
        powers = 256 * (2 ** ((np.arange(256) + 0.6) / 256) - 1)
        tables["exp_table"] = ("uint8_t", np.minimum(_round(powers), 255))
    if settings.pcan:
        ratios = 2 ** (_PCAN_FIRST_OCTAVE + (np.arange(512) + 0.5) / _PCAN_STEPS_PER_OCTAVE)
        tables["pcan_table"] = ("int8_t", np.minimum(_round(definition.pcan_features(ratios)), 127))
    return tables


def _map_numbers(settings: FrontEndSettings) -> dict[str, int]:
    numbers = {"noise_reduction": int(settings.noise_reduction), "pcan": int(settings.pcan)}
    if settings.tracks_levels:
        numbers["even_smoothing_q11"] = round(definition.SMOOTHING[0] * 2**11)
        numbers["odd_smoothing_q11"] = round(definition.SMOOTHING[1] * 2**11)
        numbers["remainder_q14"] = round(definition.REMAINDER * 2**14)
    if settings.pcan:
        strength_q10 = round(definition.PCAN_STRENGTH * 2**10)
        unit_octaves = math.log2(definition.AMPLITUDE_STEP / 2**8) + LOG_OCTAVES
        origin = unit_octaves * (1 - strength_q10 / 2**10) - _PCAN_FIRST_OCTAVE
        numbers["pcan_offset_q8"] = round(definition.PCAN_OFFSET / definition.AMPLITUDE_STEP * 2**8)
        numbers["pcan_strength_q10"] = strength_q10
        numbers["pcan_origin_q18"] = round(origin * 2**18)
    else:
        at_zero, at_one = definition.decibel_features(
            settings, level_decibels(settings, np.array([0.0, 1.0]))
        )
        numbers["slope_q16"] = round((at_one - at_zero) * 2**16)
        numbers["intercept_q16"] = round((at_zero + 0.5) * 2**16)
    return numbers


def _round(values: Floats) -> Integers:
    return np.round(values).astype(np.int64)


def _complex_q15(values: NDArray[np.complex128]) -> Integers:
    return _round(np.stack([values.real, values.imag], axis=1) * 2**15)
