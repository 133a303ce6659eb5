"""Portable C for every layer: see harken_kernel.h."""

from functools import singledispatch

import numpy as np

from harken.compiler import layers
from harken.compiler.graph import Array
from harken.compiler.kernels.assembly import sums_fit
from harken.compiler.kernels.site import Site

_RECIPROCAL_TAPS = 181
"""As in harken_kernel_sliding.h."""


@singledispatch
def choose(layer: layers.Layer, site: Site) -> str:
    raise NotImplementedError(type(layer))


def sliding(function: str, layer: layers.Sliding, site: Site, *more: object) -> str:
    """function(window, input, output, *more)"""
    ends = site.window(layer), site.pointer(layer.patches), site.pointer(layer.output)
    return f"{function}({', '.join(map(str, (*ends, *more)))});"


def _has_headroom(layer: layers.Convolution | layers.Depthwise) -> bool:
    scaling, taps = layer.scaling, layer.weights.size // layer.output.shape[-1]
    return 0 < scaling.shift.min() <= scaling.shift.max() < 30 and sums_fit(scaling, 128 * taps, 29)


def filters(layer: layers.Convolution | layers.Depthwise, weights: Array, site: Site) -> str:
    """The address of a harken_filters_t."""
    scaling = layer.scaling
    return site.struct(
        "harken_filters_t",
        "filters",
        weights=site.table("weights", weights),
        bias=site.table("bias", scaling.bias),
        multiplier=site.table("multiplier", scaling.multiplier),
        shift=site.table("shift", scaling.shift),
        zero_point=scaling.zero_point,
        shifts_right=int(scaling.shift.min() > 0),
        has_headroom=int(_has_headroom(layer)),
    )


def gathered(layer: layers.Convolution, site: Site) -> str:
    """Room for a patch in one piece, unless it is."""
    depth = layer.weights.shape[1]
    return site.work(depth) if depth > layer.patches.shape[-1] else "NULL"


def divisors(layer: layers.AveragePool, site: Site) -> str:
    few = layer.patches.shape[2] * layer.patches.shape[3] <= _RECIPROCAL_TAPS
    values = (1 << 23) // layer.counts + 1 if few else layer.counts
    return site.table("divisors", values.astype(np.int32))


def _sums(layer: layers.Sliding, site: Site) -> str:
    return site.work(4 * layer.output.shape[-1])


@choose.register
def _convolution(layer: layers.Convolution, site: Site) -> str:
    constants = filters(layer, layer.weights, site)
    pixels = layer.output.size // layer.output.shape[-1]
    tiled = _has_headroom(layer) and -pixels % 3 < pixels / 4
    function = "harken_convolve_tiles" if tiled else "harken_convolve"
    return sliding(function, layer, site, constants, _sums(layer, site), gathered(layer, site))


@choose.register
def _depthwise(layer: layers.Depthwise, site: Site) -> str:
    return sliding(
        "harken_depthwise",
        layer,
        site,
        filters(layer, layer.weights, site),
        _sums(layer, site),
    )


@choose.register
def _max_pool(layer: layers.MaxPool, site: Site) -> str:
    return sliding("harken_max_pool", layer, site)


@choose.register
def _average_pool(layer: layers.AveragePool, site: Site) -> str:
    return sliding("harken_average_pool", layer, site, divisors(layer, site), _sums(layer, site))


@choose.register
def _sum_pool(layer: layers.SumPool, site: Site) -> str:
    return sliding("harken_sum_pool", layer, site, site.scale(layer.scaling), _sums(layer, site))


def binary(function: str, layer: layers.Binary, site: Site, constants: str) -> str:
    """Loops about function(constants, a, a_step, b, b_step, output, count)."""
    a_step, b_step, count = layer.a.strides[-1], layer.b.strides[-1], layer.output.shape[-1]
    return site.loops(
        [layer.a, layer.b, layer.output],
        lambda a, b, to: f"{function}({constants}, {a}, {a_step}, {b}, {b_step}, {to}, {count});",
    )


@choose.register
def _add(layer: layers.Add, site: Site) -> str:
    a, b = (f"{{{each.zero_point}, {each.multiplier}, {each.shift}}}" for each in layer.addends)
    scale = site.scale(layer.scaling)
    constants = site.struct("harken_add_t", "add", a=a, b=b, sign=layer.sign, scale=scale)
    return binary("harken_add", layer, site, constants)


@choose.register
def _linear_add(layer: layers.LinearAdd, site: Site) -> str:
    a, b = layer.factors
    constants = site.struct(
        "harken_linear_t", "linear", a=a, b=b, offset=layer.offset, shift=layer.shift
    )
    return binary("harken_linear_add", layer, site, constants)


@choose.register
def _multiply(layer: layers.Multiply, site: Site) -> str:
    a, b = layer.zero_points
    constants = site.struct(
        "harken_multiply_t", "multiply", a_zero=a, b_zero=b, scale=site.scale(layer.scaling)
    )
    return binary("harken_multiply", layer, site, constants)


@choose.register
def _lookup(layer: layers.Lookup, site: Site) -> str:
    if np.array_equal(layer.table.view(np.uint8), np.arange(256) ^ 0x80):
        return f"harken_flip_sign({site.ends(layer)}, {layer.output.size});"
    table = site.table("table", layer.table)
    return f"harken_look_up({table}, {site.ends(layer)}, {layer.output.size});"


@choose.register
def _softmax(layer: layers.Softmax, site: Site) -> str:
    table = f"{site.table('exponentials', layer.exponentials)}, {len(layer.exponentials)}"
    classes = layer.source.shape[-1]
    return site.loops(
        [layer.source, layer.output],
        lambda source, to: f"harken_softmax({table}, {source}, {to}, {classes});",
    )


@choose.register
def _copy(layer: layers.Copy, site: Site) -> str:
    count, steps = layer.output.shape[-1], (layer.source.strides[-1], layer.output.strides[-1])

    def statement(source: str, to: str) -> str:
        if steps == (1, 1):
            return f"harken_memcpy({to}, {source}, {count});"
        return f"harken_copy_spaced({source}, {steps[0]}, {to}, {steps[1]}, {count});"

    return site.loops([layer.source, layer.output], statement)


@choose.register
def _fill(layer: layers.Fill, site: Site) -> str:
    return f"harken_memset({site.pointer(layer.output)}, {layer.value}, {layer.output.size});"


@choose.register
def _shift(layer: layers.Shift, site: Site) -> str:
    aligned = int(layer.source.alignment == 4)
    return f"harken_shift_down({site.ends(layer)}, {layer.output.size}, {aligned});"


@choose.register
def _prime(layer: layers.Prime, site: Site) -> str:
    sizes = f"{layer.output.size}, {layer.source.size}"
    return f"harken_repeat_row({site.pointer(layer.output)}, {sizes});"
