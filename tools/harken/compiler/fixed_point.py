"""TFLite Micro's integer arithmetic, for working out constants and tables at compile time."""

import math

import numpy as np
from numpy.typing import ArrayLike

from harken.compiler.graph import Array, check

_ONE = (1 << 31) - 1


def nearest(value: float) -> int:
    """Halves round away from zero."""
    return int(math.copysign(math.floor(abs(value) + 0.5), value))


def single(value: float) -> float:
    """Rounded as a C float is: some scales are multiplied in single precision."""
    with np.errstate(over="ignore"):
        return float(np.float32(value))


def split_scale(scale: float) -> tuple[int, int]:
    """(multiplier, shift) with scale = multiplier / 2^31 / 2^shift: a positive shift is right."""
    fraction, exponent = math.frexp(scale)
    multiplier = nearest(fraction * (1 << 31))
    if multiplier == 1 << 31:
        multiplier, exponent = multiplier // 2, exponent + 1
    return (0, 0) if exponent < -31 else (multiplier, -exponent)


def split_rescaling(scale: float) -> tuple[int, int]:
    """The same for a scale that an int32 will be multiplied by, shifting left first if need be."""
    multiplier, shift = split_scale(scale)
    check(shift > -31, "a scale is too large")
    return multiplier, shift


def multiply_q31(a: ArrayLike, b: ArrayLike) -> Array:
    """Halves round up."""
    return (np.multiply(a, b, dtype=np.int64) + (1 << 30)) >> 31


def shift_right(values: Array, shift: Array | int) -> Array:
    """Halves round away from zero."""
    return np.sign(values) * ((np.abs(values) + (np.int64(1) << shift >> 1)) >> shift)


def rescale(values: Array, multiplier: Array | int, shift: Array | int) -> Array:
    """Multiply by a split scale, rounding twice."""
    widened = (values.astype(np.int64) << np.maximum(-shift, 0)).astype(np.int32)
    return shift_right(multiply_q31(widened, multiplier), np.maximum(shift, 0))


def _q31(value: float) -> int:
    return nearest(value * (1 << 31))


def exp_q31(negative: Array, integer_bits: int) -> Array:
    """exp(x) for x <= 0: a Taylor series about -1/8, times a factor for each higher bit of x."""
    fraction_bits = 31 - integer_bits
    quarter = 1 << fraction_bits - 2
    within_quarter = (negative & quarter - 1) - quarter
    x = (within_quarter << integer_bits) + (1 << 28)
    square = multiply_q31(x, x)
    high_terms = shift_right(multiply_q31(square, square), 2) + multiply_q31(square, x)
    series = x + shift_right(multiply_q31(high_terms, _q31(1 / 3)) + square, 1)
    result = _q31(math.exp(-1 / 8)) + multiply_q31(_q31(math.exp(-1 / 8)), series)
    rest = within_quarter - negative
    for bit in range(-2, integer_bits):
        factor = _q31(math.exp(-(2.0**bit)))
        result = np.where(rest >> fraction_bits + bit & 1, multiply_q31(result, factor), result)
    return np.where(negative == 0, _ONE, result)


def _two_over_one_plus_q29(fraction: Array) -> Array:
    """Three Newton steps, as harken_reciprocal takes them."""
    half = (fraction + _ONE + 1) >> 1
    estimate = nearest(48 / 17 * (1 << 29)) + multiply_q31(half, nearest(-32 / 17 * (1 << 29)))
    for _ in range(3):
        estimate += multiply_q31(estimate, (1 << 29) - multiply_q31(half, estimate)) << 2
    return estimate


def logistic_q31(x_q27: Array) -> Array:
    positive = np.minimum(_two_over_one_plus_q29(exp_q31(-np.abs(x_q27), 4)) << 1, _ONE)
    return np.select([x_q27 > 0, x_q27 < 0], [positive, _ONE - positive], 1 << 30)


def tanh_q31(x_q27: Array) -> Array:
    # Read with five integer bits, the same integer is 2x.
    doubled = _two_over_one_plus_q29(exp_q31(-np.abs(x_q27), 5))
    return np.sign(x_q27) * np.minimum((doubled - (1 << 29)) << 2, _ONE)


def input_radius(integer_bits: int, left_shift: int) -> int:
    """The largest input that still fits when shifted into a number with `integer_bits`."""
    return math.floor((((1 << integer_bits) - 1) << 31 - integer_bits) / 2.0**left_shift)
