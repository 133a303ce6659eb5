"""Cortex-M0+: harken_kernel_v6m_sums.h gives each kernel's order of constants."""

from collections.abc import Callable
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

_PAIRS_FROM = 4
"""Pixels. With fewer, a weight is used too seldom to earn a second byte of flash."""


@singledispatch
def choose(layer: layers.Layer, site: Site) -> str | None:
    return None


def _can_scale(layer: layers.Sliding, scaling: layers.Scaling, total_weight: Array | int) -> bool:
    return bool(rounding(scaling)) and sums_fit(scaling, total_weight, 30) and within_reach(layer)


def _pixels(
    layer: layers.Sliding, site: Site, scaling: layers.Scaling, add_up: Callable[[str, str], str]
) -> str:
    """Loops about add_up(patch, sums) and the scaling of those sums."""
    count = layer.output.shape[-1]
    parts = np.broadcast_arrays(scaling.bias, scaling.multiplier, scaling.shift, np.empty(count))
    table = site.table("scales", np.stack(parts[:3], axis=1).astype(np.int32))
    scale = kernel(site, "HARKEN_V6M_SCALE", **rounding(scaling), shifted=bool(scaling.shift.any()))
    sums = site.work(4 * (count + -count % 8))
    return site.loops(
        [layer.patches.axes([0, 1, 4]), layer.output],
        lambda patch, to: f"{add_up(patch, sums)}\n{scale}({sums}, {to}, {table}, {to} + {count});",
    )


def _by_pairs(layer: layers.Convolution, site: Site) -> str:
    runs = padded(layer.weights.reshape(len(layer.weights), -1, layer.patches.shape[-1]), 2)
    weights = padded(runs.reshape(len(runs), -1), 2, 4).astype(np.int32)
    pairs = (weights[:, 0::2] << 16) + weights[:, 1::2]
    turns = pairs.reshape(len(pairs) // 2, 2, -1, 2).transpose(0, 2, 1, 3)
    table, window = site.table("weights", turns), site.window(layer)
    name = kernel(site, "HARKEN_V6M_PAIRS", couples=turns.shape[0], steps=turns.shape[1])
    inputs = site.work(4 * pairs.shape[1])
    return _pixels(
        layer,
        site,
        layer.scaling,
        lambda patch, sums: (
            f"harken_v6m_gather_pairs({window}, {patch}, {inputs});\n"
            f"{name}({inputs}, {sums}, {table}, NULL);"
        ),
    )


def _by_bytes(layer: layers.Convolution, site: Site) -> str:
    eights, left = divmod(len(layer.weights), 8)
    last = left and 1 << (left - 1).bit_length()
    unsigned = np.pad(padded(layer.weights.view(np.uint8) ^ 0x80, 4), ((0, last - left), (0, 0)))
    groups = np.split(unsigned, range(8, len(unsigned), 8))
    table = site.table("weights", np.concatenate([group.T.ravel() for group in groups]))
    name = kernel(site, "HARKEN_V6M_BYTES", eights=eights, last=last, steps=unsigned.shape[1] // 4)
    depth, inputs = layer.weights.shape[1], site.work(16 + unsigned.shape[1])
    if depth == layer.patches.shape[-1] and depth % 4 == 0 and layer.patches.alignment == 4:
        gather = f"harken_v6m_gather_words({{}}, {depth // 4}, {inputs});"
    else:
        gather = f"harken_v6m_gather_bytes({site.window(layer)}, {{}}, {inputs});"
    bias = layer.scaling.bias - 128 * layer.weights.sum(axis=1)
    return _pixels(
        layer,
        site,
        replace(layer.scaling, bias=bias),
        lambda patch, sums: f"{gather.format(patch)}\n{name}({inputs}, {sums}, {table}, NULL);",
    )


@choose.register
def _convolution(layer: layers.Convolution, site: Site) -> str | None:
    if not _can_scale(layer, layer.scaling, np.abs(layer.weights.astype(np.int64)).sum(axis=1)):
        return None
    # Two products overflow a halfword only if all four factors are -128.
    if np.prod(layer.output.shape[:2]) >= _PAIRS_FROM and layer.weights.min() > -128:
        return _by_pairs(layer, site)
    return _by_bytes(layer, site)


def _sum_channels(
    layer: layers.Sliding, site: Site, scaling: layers.Scaling, weights: Array | None = None
) -> str | None:
    settings = tap_settings(layer)
    taps = settings["rows"] * settings["columns"]
    if not _can_scale(layer, scaling, 128 * taps) or (taps > 1 and not settings["column_step"]):
        return None
    table = "NULL"
    if weights is not None:
        table = site.table("weights", padded(weights, 4).reshape(taps, -1, 4).transpose(1, 0, 2))
    name = kernel(site, "HARKEN_V6M_DEPTHWISE", **settings, weighted=weights is not None)
    return _pixels(
        layer, site, scaling, lambda patch, sums: f"{name}({patch}, {sums}, {table}, NULL);"
    )


@choose.register
def _depthwise(layer: layers.Depthwise, site: Site) -> str | None:
    return _sum_channels(layer, site, layer.scaling, layer.weights)


@choose.register
def _sum_pool(layer: layers.SumPool, site: Site) -> str | None:
    return _sum_channels(layer, site, layer.scaling)


@choose.register
def _linear_add(layer: layers.LinearAdd, site: Site) -> str | None:
    return linear_add(layer, site, "HARKEN_V6M_LINEAR_ADD")


@choose.register
def _multiply(layer: layers.Multiply, site: Site) -> str | None:
    return multiply(layer, site, "HARKEN_V6M_PRODUCT")


@choose.register
def _copy(layer: layers.Copy | layers.Shift, site: Site) -> str | None:
    views = [layer.source, layer.output]
    words, spare = divmod(layer.output.shape[-1], 4)
    if spare or any(view.alignment < 4 or view.strides[-1] != 1 for view in views):
        return None
    name = kernel(site, "HARKEN_V6M_COPY", words=words)
    return site.loops(views, lambda source, to: f"{name}({source}, {to}, NULL, NULL);")
