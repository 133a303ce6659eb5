"""Cortex-M4, M7 and M33: which kernel of harken_kernel_dsp.h does each layer."""

import math
import textwrap
from functools import singledispatch

import numpy as np

from harken.compiler import layers
from harken.compiler.kernels import dsp_packing as packing
from harken.compiler.kernels import plain
from harken.compiler.kernels.site import Site, c_struct, window_members
from harken.compiler.views import View

_MANY_PIXELS = 4
"""From here on, a depthwise layer's faster form is worth twice the flash."""
_BUSY_MACS = 50_000
"""From here on, a convolution is worth 2 KB of unrolled code."""
_MOST_UNROLLED_TAPS = 256
_MOST_TILED_OUTPUTS = 2047
"""Twice this is the largest offset of a store."""


@singledispatch
def choose(layer: layers.Layer, site: Site) -> str | None:
    return None


def _widening(layer: layers.Convolution, site: Site, call: str, packed: str, wide: int) -> str:
    """Runs `call`, through a function that layers of the same shape share."""
    window = c_struct("harken_window_t", "window", **window_members(layer))
    body = textwrap.indent(f"{window}\n{call}, input, packed, output, wide);", "    ")
    function = site.shared(
        "HARKEN_NOINLINE void $name(const int8_t *input, const int32_t *packed, int8_t *output,\n"
        f"                           int32_t *wide) {{\n{body}\n}}"
    )
    source, output = site.pointer(layer.patches), site.pointer(layer.output)
    return f"{function}({source}, {packed}, {output}, {site.work(wide)});"


def _by_one_pixel(layer: layers.Convolution, site: Site) -> str:
    words, weights = packing.widened_order(layer)
    packed = site.table("packed", packing.for_one_pixel(weights, layer.scaling))
    wide = 16 * math.ceil(weights.shape[1] / 8)
    return _widening(layer, site, f"harken_dsp_convolve(&window, {words}", packed, wide)


def _by_three_pixels(layer: layers.Convolution, site: Site, pixels: int) -> str:
    words, weights = packing.widened_order(layer)
    pairs = math.ceil(weights.shape[1] / 2)
    unrolled = 8 if pixels * weights.size >= _BUSY_MACS else 3
    constants = (pairs, unrolled, len(weights), int(packing.is_untipped(layer.scaling)))
    tile = site.shared(f"HARKEN_DSP_THREE_PIXELS($name, {', '.join(map(str, constants))})")
    packed = site.table("packed", packing.for_three_pixels(weights, layer.scaling))
    call = f"harken_dsp_convolve_threes(&window, {words}, {tile}"
    return _widening(layer, site, call, packed, 12 * pairs)


def _in_pieces(layer: layers.Convolution, site: Site) -> str:
    piece, packed = packing.in_pieces(layer.weights)
    filters = plain.filters(packed.view(np.int8), layer.scaling, site)
    sums = site.work(16 * math.ceil(len(layer.weights) / 4))
    memory = sums, plain.gathered(layer, site), piece, site.work(2 * piece)
    return plain.sliding("harken_dsp_convolve_deep", layer, site, filters, *memory)


@choose.register
def _convolution(layer: layers.Convolution, site: Site) -> str | None:
    (count, depth), pixels = layer.weights.shape, math.prod(layer.patches.shape[:2])
    can_share_halfwords = layer.weights.min() > -128
    in_one_piece = can_share_halfwords and packing.fits_24_bits(layer.weights)
    least_shift = layer.scaling.shift.min()
    # Instructions for a filter, as measured. Tiles take more flash, so they must win by a tenth.
    singly = pixels * (0.86 * (depth + -depth % 8) + 11 + 45 / count)
    tiled = (pixels + -pixels % 3) * (0.7 * depth + 7 + 15 / count)
    can_tile = pixels >= 3 and 2 <= count <= _MOST_TILED_OUTPUTS and least_shift >= 2
    if in_one_piece and can_tile and (tiled < 0.9 * singly or count < 4):
        return _by_three_pixels(layer, site, pixels)
    if count < 4:
        filters = plain.filters(packing.interleaved(layer.weights), layer.scaling, site)
        return plain.sliding(
            "harken_dsp_convolve_few", layer, site, filters, plain.gathered(layer, site)
        )
    if in_one_piece and least_shift >= 1 and depth <= packing.LARGEST_PIECE * 2:
        return _by_one_pixel(layer, site)
    return _in_pieces(layer, site) if can_share_halfwords else None


@choose.register
def _depthwise(layer: layers.Depthwise, site: Site) -> str | None:
    height, width, rows, columns, channels = layer.patches.shape
    least_shift = layer.scaling.shift.min()
    if channels < 4 or rows * columns > _MOST_UNROLLED_TAPS or least_shift < 1:
        return None
    fast = height * width >= _MANY_PIXELS and least_shift >= 2
    untipped = fast and packing.is_untipped(layer.scaling)
    constants = (rows, columns, channels, *layer.patches.strides[1:4], int(fast), int(untipped))
    kernel = site.shared(f"HARKEN_DSP_DEPTHWISE($name, {', '.join(map(str, constants))})")
    packed = site.table("packed", packing.for_depthwise(layer.weights, layer.scaling, fast))
    return site.loops(
        [layer.patches.axes([0, 4]), layer.output.axes([0, 2])],
        lambda source, to: f"{kernel}({source}, {packed}, {to}, {width * channels});",
    )


@choose.register
def _max_pool(layer: layers.MaxPool, site: Site) -> str | None:
    return (
        plain.sliding("harken_dsp_max_pool", layer, site) if layer.output.shape[-1] >= 4 else None
    )


@choose.register
def _average_pool(layer: layers.AveragePool, site: Site) -> str | None:
    if layer.output.shape[-1] < 4:
        return None
    return plain.sliding("harken_dsp_sum_pool", layer, site, "NULL", plain.counts(layer, site))


@choose.register
def _sum_pool(layer: layers.SumPool, site: Site) -> str | None:
    if layer.output.shape[-1] < 4:
        return None
    return plain.sliding("harken_dsp_sum_pool", layer, site, site.scale(layer.scaling), "NULL")


@choose.register
def _linear_add(layer: layers.LinearAdd, site: Site) -> str:
    constants = (layer.a.strides[-1], layer.b.strides[-1], layer.output.shape[-1], layer.shift)
    kernel = site.shared(f"HARKEN_DSP_LINEAR_ADD($name, {', '.join(map(str, constants))})")
    linear = site.table("linear", np.array([*layer.factors, layer.offset], np.int32))
    return site.loops(
        [layer.a, layer.b, layer.output], lambda a, b, to: f"{kernel}({linear}, {a}, {b}, {to});"
    )


def _copy_runs(source: View, output: View, site: Site) -> str:
    aligned = int(source.alignment == output.alignment == 4)
    count = output.shape[-1]
    if count < 64:
        return site.loops([source, output], lambda a, b: f"harken_dsp_copy({a}, {b}, {count}, 0);")
    kernel = site.shared(
        "HARKEN_NOINLINE void $name(const int8_t *from, int8_t *to) {\n"
        f"    harken_dsp_copy(from, to, {count}, {aligned});\n}}"
    )
    return site.loops([source, output], lambda a, b: f"{kernel}({a}, {b});")


@choose.register
def _copy(layer: layers.Copy, site: Site) -> str | None:
    adjacent = layer.source.strides[-1] == layer.output.strides[-1] == 1
    return _copy_runs(layer.source, layer.output, site) if adjacent else None


@choose.register
def _shift(layer: layers.Shift, site: Site) -> str:
    return _copy_runs(layer.source, layer.output, site)


@choose.register
def _fill(layer: layers.Fill, site: Site) -> str | None:
    if layer.output.alignment < 4:
        return None
    return f"harken_dsp_fill({site.pointer(layer.output)}, {layer.value}, {layer.output.size});"
