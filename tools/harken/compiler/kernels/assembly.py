"""What the choosers of assembly kernels share: see harken_kernel_assembly.h."""

import textwrap

import numpy as np

from harken.compiler import layers
from harken.compiler.graph import Array
from harken.compiler.kernels.site import Site

_REACH = (1 << 20) - 32
"""The longest step, in bytes, that the kernels can add to a pointer."""


def kernel(site: Site, code: str, **settings: int) -> str:
    """The name of a function made from the macro `code`, with these symbols set."""
    text = " ".join(f"{name.upper()}={int(value)};" for name, value in settings.items())
    strings = "".join(f'\n    "{line}"' for line in textwrap.wrap(text, 92))
    return site.shared(f"HARKEN_ASSEMBLY($name, {code},{strings})")


def tap_settings(layer: layers.Sliding) -> dict[str, int]:
    """A patch's shape, with steps that keep walking straight where an axis has one element."""
    _, _, rows, columns, channels = layer.patches.shape
    column_step = layer.patches.strides[3] if columns > 1 else 0
    row_step = layer.patches.strides[2] if rows > 1 else columns * column_step
    shape = {"rows": rows, "columns": columns, "channels": channels}
    return shape | {"row_step": row_step, "column_step": column_step}


def within_reach(layer: layers.Sliding) -> bool:
    """Whether every step along a line of pixels is one that the kernels can take."""
    axes = list(zip(layer.patches.shape, layer.patches.strides, strict=True))[1:]
    return sum(size * abs(stride) for size, stride in axes if size > 1) < _REACH


def rounding(scaling: layers.Scaling) -> dict[str, int]:
    """The settings for scaling. Empty unless all channels shift right, or none shifts at all."""
    shifts = scaling.shift.min() > 0
    if not shifts and scaling.shift.any():
        return {}
    return {"zero_point": scaling.zero_point, "symmetric": shifts and scaling.zero_point > -128}


def sums_fit(scaling: layers.Scaling, total_weight: Array | int, bits: int) -> bool:
    """Whether no input can take a sum, with its bias, past `bits` bits and a sign."""
    return bool((np.abs(scaling.bias.astype(np.int64)) + 128 * total_weight).max() < 1 << bits)


def _binary(
    layer: layers.Binary, site: Site, code: str, role: str, pair: tuple[int, int], **settings: int
) -> str | None:
    """`pair` is a setting of each operand. The kernels broadcast only their second."""
    operands = sorted(zip((layer.a, layer.b), pair, strict=True), key=lambda x: -x[0].strides[-1])
    (a, of_a), (b, of_b) = operands
    views = {"a": a, "output": layer.output, "b": b}
    rows, count = (1, *a.shape)[-2:]
    steps = {f"{name}_step": view.strides[-2] if rows > 1 else 0 for name, view in views.items()}
    if not a.strides[-1] or count + max(map(abs, steps.values())) >= _REACH:
        return None
    settings |= {f"a_{role}": of_a, f"b_{role}": of_b, "broadcast": not b.strides[-1]}
    name = kernel(site, code, rows=rows, count=count, **steps, **settings)
    return site.loops([*views.values()], lambda *ends: f"{name}({', '.join(ends)}, NULL);", 2)


def linear_add(layer: layers.LinearAdd, site: Site, code: str) -> str | None:
    settings = {"offset": layer.offset, "shift": layer.shift}
    return _binary(layer, site, code, "factor", layer.factors, **settings)


def multiply(layer: layers.Multiply, site: Site, code: str) -> str | None:
    scaling, settings = layer.scaling, rounding(layer.scaling)
    if not settings or scaling.bias.any():
        return None
    settings |= {"multiplier": scaling.multiplier.item(), "shift": scaling.shift.item()}
    return _binary(layer, site, code, "zero", layer.zero_points, **settings)
