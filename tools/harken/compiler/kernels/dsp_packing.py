"""Constants in the order that the DSP kernels read them. Their headers describe each layout."""

import math

import numpy as np

from harken.compiler.graph import Array
from harken.compiler.kernels.site import as_words, padded
from harken.compiler.layers import Convolution, Scaling

LARGEST_PIECE = 512
"""So many products of any int8 inputs with weights above -128 fit 24 bits."""
_MOST_LEFT_OVER = 24
"""What harken_dsp_widen unrolls."""


def fits_24_bits(weights: Array) -> bool:
    return bool(128 * np.abs(weights.astype(np.int64)).sum(axis=1).max() < 1 << 23)


def is_untipped(scaling: Scaling) -> bool:
    return scaling.zero_point > -128 and bool(scaling.shift.max() > 11)


def _doubled(scaling: Scaling) -> Array:
    return scaling.multiplier << 1


def _factors(scaling: Scaling) -> Array:
    tips = scaling.zero_point > -128 and not is_untipped(scaling)
    return (1 << 32 - scaling.shift.astype(np.int32)) + np.int32(tips)


def _groups(count: int, size: int) -> Array:
    """The channels of each group; the last steps back to end with the last channel."""
    return np.minimum(np.arange(0, count, size), count - size)[:, None] + np.arange(size)


def _evens_first(weights: Array) -> Array:
    """Each four of the last axis in the order that widening leaves a word in."""
    return weights.reshape(*weights.shape[:-1], -1, 4)[..., [0, 2, 1, 3]].reshape(weights.shape)


def _sharing_halfwords(weights: Array) -> Array:
    """From [..., filters, depth] to [..., filters / 2, depth]."""
    return 256 * weights[..., 0::2, :].astype(np.int16) + weights[..., 1::2, :]


def _rows_of_words(*parts: Array) -> Array:
    """The bytes of each part's first row, then of their second rows, and so on."""
    rows = [np.ascontiguousarray(part).reshape(len(part), -1).view(np.int32) for part in parts]
    return np.hstack(rows)


def widened_order(layer: Convolution) -> tuple[int, Array]:
    """The words to widen of each tap, and the weights in the order of the widened patch."""
    count, channels = len(layer.weights), layer.patches.shape[-1]
    weights = layer.weights.reshape(count, -1, channels)
    taps, left = weights.shape[1], channels % 4
    # A byte alone costs two instructions. A word costs four, and products with its spare bytes.
    as_word = 2 * left > 4 + 0.7 * count * (4 - left) or taps * left > _MOST_LEFT_OVER
    words = channels // 4 + (left > 0 and as_word)
    whole = _evens_first(padded(weights, 4))[..., : 4 * words]
    return words, np.hstack(
        [whole.reshape(count, -1), weights[..., 4 * words :].reshape(count, -1)]
    )


def _blocks(groups: Array) -> Array:
    """[groups, 4, depth]: for each eight inputs, two filters and then the other two."""
    return _sharing_halfwords(groups).reshape(len(groups), 2, -1, 8).swapaxes(1, 2)


def for_one_pixel(weights: Array, scaling: Scaling) -> Array:
    weights, count = padded(weights, 8), len(weights)
    groups = _groups(count, 4)
    rows = _rows_of_words(
        _blocks(weights[groups]),
        scaling.bias[groups],
        _doubled(scaling)[groups],
        scaling.shift[groups],
    )
    head = [weights.shape[1] // 8, scaling.zero_point, rows[: count // 4].nbytes, -count % 4]
    return as_words(np.array(head, np.int32), rows)


def in_pieces(weights: Array) -> tuple[int, Array]:
    depth = weights.shape[1]
    piece = 8 * math.ceil(depth / math.ceil(depth / LARGEST_PIECE) / 8)
    weights = _evens_first(padded(weights, 4, piece))
    parts = []
    for start in range(0, depth, piece):
        blocks = _blocks(weights[:, start : start + piece].reshape(-1, 4, piece))
        parts += [np.array([piece // 8, 0, blocks.nbytes, 0], np.int32), blocks]
    return piece, as_words(*parts)


def for_tiles(weights: Array, scaling: Scaling) -> Array:
    groups = _groups(len(weights), 2)
    scales = np.stack([scaling.bias, _doubled(scaling), _factors(scaling)], axis=1)
    rows = _rows_of_words(_sharing_halfwords(padded(weights, 2)[groups]), scales[groups])
    return as_words(np.array([scaling.zero_point], np.int32), rows)


def interleaved(weights: Array) -> Array:
    return padded(weights, 4).reshape(len(weights), -1, 4).swapaxes(0, 1)


def for_depthwise(weights: Array, scaling: Scaling, fast: bool) -> Array:
    taps, count = weights.shape
    groups = _groups(count, 4)
    by_group = weights[:, groups].swapaxes(0, 1)
    pairs = by_group[:, : taps // 2 * 2].reshape(len(groups), taps // 2, 2, 4)
    odd = by_group[:, taps // 2 * 2 :]
    if fast:
        parts = [pairs.swapaxes(2, 3).astype(np.int16), odd[..., [0, 2, 1, 3]].astype(np.int16)]
        parts.append(np.stack([_doubled(scaling), _factors(scaling)], axis=1)[groups])
    else:
        # A word is two channels of one tap, then of the next.
        parts = [pairs.reshape(len(groups), taps // 2, 2, 2, 2).swapaxes(2, 3), odd]
        parts += [_doubled(scaling)[groups], scaling.shift[groups]]
    rows = _rows_of_words(scaling.bias[groups], *(part for part in parts if part.size))
    return as_words(np.array([scaling.zero_point, rows[: count // 4].nbytes], np.int32), rows)
