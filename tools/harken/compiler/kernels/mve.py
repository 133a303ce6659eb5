"""Helium (Cortex-M55): the headers harken_kernel_mve_*.h give each kernel's order of constants."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import singledispatch

import numpy as np

from harken.compiler import layers
from harken.compiler.graph import Array
from harken.compiler.kernels.assembly import (
    kernel,
    linear_add,
    multiply,
    rounding,
    sums_fit,
    tap_settings,
    within_reach,
)
from harken.compiler.kernels.site import Site, padded
from harken.compiler.views import View

_VECTOR = 16
_LANES = np.arange(_VECTOR).reshape(4, 4).T[[0, 2, 1, 3]]
"""The channels in each of a depthwise kernel's four vectors of sums."""


@singledispatch
def choose(layer: layers.Layer, site: Site) -> str | None:
    return None


def _channel_constants(scaling: layers.Scaling, count: int, multiple: int) -> list[Array]:
    """Biases, multipliers and left shifts, repeated up to `count`."""
    parts = scaling.bias, scaling.multiplier, -scaling.shift.astype(np.int8)
    return [padded(np.resize(part, count), multiple) for part in parts]


def _table(site: Site, parts: list[Array]) -> str:
    data = b"".join(part.tobytes() for part in parts)
    return site.table("constants", np.frombuffer(data + bytes(-len(data) % 4), np.int32))


def _lines(
    parts: Sequence[layers.Sliding], site: Site, code: str, arguments: str, settings: dict[str, int]
) -> str:
    """`parts` lie side by side, and each line is finished before the next begins."""
    names, views = [], []
    for part in parts:
        width = part.patches.shape[1]
        line = {"width": width, "x_step": part.patches.strides[1] if width > 1 else 0}
        names.append(kernel(site, code, **line, **tap_settings(part), **settings))
        views += [part.patches.axes([0, 1]), part.output.axes([0, 1])]

    def calls(*pointers: str) -> str:
        ends = zip(names, pointers[::2], pointers[1::2], strict=True)
        return "\n".join(f"{name}({source}, {to}, {arguments});" for name, source, to in ends)

    return site.loops(views, calls)


@choose.register
def _convolution(layer: layers.Convolution, site: Site) -> str | None:
    settings = rounding(layer.scaling)
    if not settings or not within_reach(layer):
        return None
    count, depth = layer.weights.shape
    bias, multiplier, shift = _channel_constants(layer.scaling, count, 4)
    parts = []
    for first in range(0, count, 4):
        four = slice(first, first + 4)
        turns = np.split(layer.weights[four], range(_VECTOR, depth, _VECTOR), axis=1)
        parts += [bias[four], *turns, multiplier[four], shift[four]]
    work = site.work(depth + _VECTOR) if depth > layer.patches.shape[-1] else "NULL"
    arguments = f"{_table(site, parts)}, {work}"
    return _lines([layer], site, "HARKEN_MVE_CONVOLVE", arguments, settings | {"outputs": count})


def _pixels_together(layer: layers.Sliding) -> int:
    """Adjacent pixels can pass for more channels of one, and fill lanes that would be idle."""
    _, width, _, _, channels = layer.patches.shape
    if layer.patches.strides[1] != channels:
        return 1

    def vectors(count: int) -> int:
        groups, rest = divmod(width, count)
        return groups * math.ceil(count * channels / _VECTOR) + math.ceil(rest * channels / _VECTOR)

    return min(range(1, max(min(width, 4 * _VECTOR // channels), 1) + 1), key=vectors)


def _joined_lines(
    layer: layers.Sliding, site: Site, code: str, table: str, settings: dict[str, int]
) -> str:
    """A kernel for the groups of `_pixels_together`, and another for those left over."""

    def joined(view: View, first: int, groups: int, count: int) -> View:
        view = view.part(1, first, groups * count)
        shape = (view.shape[0], groups, *view.shape[2:-1], count * view.shape[-1])
        strides = (view.strides[0], count * view.strides[1], *view.strides[2:])
        return replace(view, shape=shape, strides=strides)

    width, count = layer.patches.shape[1], _pixels_together(layer)
    spans = [(0, width // count, count), (width - width % count, 1, width % count)]
    parts = [
        replace(layer, patches=joined(layer.patches, *span), output=joined(layer.output, *span))
        for span in spans
        if span[-1]
    ]
    return _lines(parts, site, code, f"{table}, NULL", settings)


def _sum_channels(
    layer: layers.Sliding, site: Site, scaling: layers.Scaling, weights: Array | None = None
) -> str | None:
    _, _, rows, columns, channels = layer.patches.shape
    settings = rounding(scaling)
    if not settings or not within_reach(layer):
        return None
    if not sums_fit(scaling, 127 * rows * columns, 31):  # the kernel saturates where C would wrap
        return None
    repeats = _pixels_together(layer)
    bias, multiplier, shift = _channel_constants(scaling, repeats * channels, _VECTOR)
    parts = []
    for first in range(0, len(bias), _VECTOR):
        parts.append(bias[first + _LANES])
        if weights is not None:
            parts.append(padded(np.tile(weights, repeats)[:, first : first + _VECTOR], _VECTOR))
        parts += [values[lanes] for lanes in first + _LANES for values in (multiplier, shift)]
    settings |= {"weighted": weights is not None}
    return _joined_lines(layer, site, "HARKEN_MVE_DEPTHWISE", _table(site, parts), settings)


@choose.register
def _depthwise(layer: layers.Depthwise, site: Site) -> str | None:
    if layer.weights.min() == -128:
        return None
    return _sum_channels(layer, site, layer.scaling, layer.weights)


@choose.register
def _sum_pool(layer: layers.SumPool, site: Site) -> str | None:
    return _sum_channels(layer, site, layer.scaling)


@choose.register
def _max_pool(layer: layers.MaxPool, site: Site) -> str | None:
    if not within_reach(layer):
        return None
    return _joined_lines(layer, site, "HARKEN_MVE_MAX_POOL", "NULL", {})


@choose.register
def _linear_add(layer: layers.LinearAdd, site: Site) -> str | None:
    return linear_add(layer, site, "HARKEN_MVE_LINEAR_ADD")


@choose.register
def _multiply(layer: layers.Multiply, site: Site) -> str | None:
    return multiply(layer, site, "HARKEN_MVE_PRODUCT")


@choose.register
def _lookup(layer: layers.Lookup, site: Site) -> str | None:
    if layer.output.size < 4:
        return None
    ends = site.ends(layer)
    return f"harken_mve_look_up({site.table('table', layer.table)}, {ends}, {layer.output.size});"


@choose.register
def _copy(layer: layers.Copy, site: Site) -> str | None:
    if (layer.source.strides[-1], layer.output.strides[-1]) != (1, 1):
        return None
    count = layer.output.shape[-1]
    views = [layer.source, layer.output]
    return site.loops(views, lambda source, to: f"harken_mve_copy({source}, {to}, {count});")


@choose.register
def _shift(layer: layers.Shift, site: Site) -> str:
    return f"harken_mve_copy({site.ends(layer)}, {layer.output.size});"


@choose.register
def _fill(layer: layers.Fill, site: Site) -> str:
    return f"harken_mve_fill({layer.value}, {site.pointer(layer.output)}, {layer.output.size});"
