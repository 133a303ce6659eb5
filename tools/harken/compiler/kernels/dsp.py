"""Cortex-M4, M7 and M33: which kernel of harken_kernel_dsp.h does each layer."""

import math
import textwrap
from functools import singledispatch

import numpy as np

from harken.compiler import layers
from harken.compiler.graph import Array
from harken.compiler.kernels import dsp_packing as packing
from harken.compiler.kernels import plain
from harken.compiler.kernels.site import Site, c_struct, window_members
from harken.compiler.views import View

_MANY_PIXELS = 4
"""From here on, a depthwise layer's faster form is worth twice the flash."""
_BUSY_MACS = 200_000
"""From here on, a convolution is worth 2 KB of unrolled code."""
_WORTH_A_KERNEL = 2_000
"""The MACs that one more kernel must save."""
_MOST_UNROLLED_TAPS = 256
_MOST_TILED_OUTPUTS = 2047
"""Twice this is the largest offset of a store."""


@singledispatch
def choose(layer: layers.Layer, site: Site) -> str | None:
    return None


def _widening(
    layer: layers.Convolution, site: Site, calls: list[str], packed: Array, wide_bytes: int
) -> str:
    """Completes and makes the calls, in a function that layers of the same shape share."""
    lines = [c_struct("harken_window_t", "window", **window_members(layer))]
    lines += [f"{call}, input, packed, output, wide);" for call in calls]
    function = site.shared(
        "HARKEN_NOINLINE void $name(const int8_t *input, const int32_t *packed, int8_t *output,\n"
        "    int32_t *wide) {\n" + textwrap.indent("\n".join(lines), "    ") + "\n}"
    )
    source, output = site.pointer(layer.patches), site.pointer(layer.output)
    return (
        f"{function}({source}, {site.table('packed', packed)}, {output}, {site.work(wide_bytes)});"
    )


def _instance(site: Site, macro: str, *constants: int) -> str:
    """The name of the kernel that a macro defines for these constants."""
    return site.shared(f"{macro}($name, {', '.join(str(int(each)) for each in constants)})")


def _by_one_pixel(layer: layers.Convolution, site: Site) -> str:
    words, weights = packing.widened_order(layer)
    packed = packing.for_one_pixel(weights, layer.scaling)
    wide_bytes = 16 * math.ceil(weights.shape[1] / 8)
    return _widening(layer, site, [f"harken_dsp_convolve(&window, {words}"], packed, wide_bytes)


def _tiling(layer: layers.Convolution) -> dict[int, range]:
    """The pixels for tiles of three and of two. Twos are left out where overlap wastes little."""
    pixels = math.prod(layer.patches.shape[:2])
    twos = -pixels % 3
    if twos * layer.weights.size < _WORTH_A_KERNEL or pixels > 40 * twos:
        twos = 0
    parts = {3: range(pixels - 2 * twos), 2: range(pixels - 2 * twos, pixels)}
    return {size: part for size, part in parts.items() if part}


def _by_tiles(layer: layers.Convolution, site: Site) -> str:
    words, weights = packing.widened_order(layer)
    pairs, untipped = math.ceil(weights.shape[1] / 2), packing.is_untipped(layer.scaling)
    calls = []
    for size, part in _tiling(layer).items():
        unrolled = 8 if len(part) * weights.size >= _BUSY_MACS else size + 1
        tile = _instance(site, "HARKEN_DSP_TILE", size, pairs, unrolled, len(weights), untipped)
        calls.append(
            f"harken_dsp_convolve_tiles(&window, {words}, {tile}, {size}, {part.start}, {part.stop}"
        )
    return _widening(layer, site, calls, packing.for_tiles(weights, layer.scaling), 12 * pairs)


def _in_pieces(layer: layers.Convolution, site: Site) -> str:
    piece, packed = packing.in_pieces(layer.weights)
    filters = plain.filters(layer, packed.view(np.int8), site)
    sums = site.work(16 * math.ceil(len(layer.weights) / 4))
    memory = sums, plain.gathered(layer, site), piece, site.work(2 * piece)
    return plain.sliding("harken_dsp_convolve_deep", layer, site, filters, *memory)


@choose.register
def _convolution(layer: layers.Convolution, site: Site) -> str | None:
    (count, depth), pixels = layer.weights.shape, math.prod(layer.patches.shape[:2])
    can_share_halfwords = layer.weights.min() > -128
    in_one_piece = can_share_halfwords and packing.fits_24_bits(layer.weights)
    least_shift = layer.scaling.shift.min()
    # Instructions for a filter, as measured. Tiles take more flash, so they must clearly win.
    singly = pixels * (0.86 * (depth + -depth % 8) + 11 + 45 / count)
    tiled = sum(
        (len(part) + -len(part) % size) * ({3: 0.7, 2: 0.8}[size] * depth + 7 + 15 / count)
        for size, part in _tiling(layer).items()
    )
    can_tile = pixels >= 3 and 2 <= count <= _MOST_TILED_OUTPUTS and least_shift >= 2
    if in_one_piece and can_tile and (tiled < 0.92 * singly or count < 4):
        return _by_tiles(layer, site)
    if count < 4:
        filters = plain.filters(layer, packing.interleaved(layer.weights), site)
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
    shape = (rows, columns, channels, *layer.patches.strides[1:4])
    kernel = _instance(site, "HARKEN_DSP_DEPTHWISE", *shape, fast, untipped)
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
    return plain.sliding("harken_dsp_sum_pool", layer, site, "NULL", plain.divisors(layer, site))


@choose.register
def _sum_pool(layer: layers.SumPool, site: Site) -> str | None:
    if layer.output.shape[-1] < 4:
        return None
    return plain.sliding("harken_dsp_sum_pool", layer, site, site.scale(layer.scaling), "NULL")


@choose.register
def _linear_add(layer: layers.LinearAdd, site: Site) -> str:
    rows, count = (1, *layer.output.shape)[-2:]
    steps = [step for view in (layer.a, layer.b) for step in (0, *view.strides)[-2:]]
    kernel = _instance(site, "HARKEN_DSP_LINEAR_ADD", rows, count, *steps, layer.shift)
    linear = site.table("linear", np.array([*layer.factors, layer.offset], np.int32))
    return site.loops(
        [layer.a, layer.b, layer.output],
        lambda a, b, to: f"{kernel}({a}, {linear}, {to}, {b});",
        inner_axes=2,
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
