"""What the choosers of assembly kernels share: see harken_kernel_assembly.h."""

import textwrap

import numpy as np

from harken.compiler import layers
from harken.compiler.graph import Array
from harken.compiler.kernels.site import Site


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
    """Whether every step along a line of pixels fits the 20 bits that the kernels allow."""
    axes = list(zip(layer.patches.shape, layer.patches.strides, strict=True))[1:]
    return sum(size * abs(stride) for size, stride in axes if size > 1) + 32 < 1 << 20


def rounding(scaling: layers.Scaling) -> dict[str, int]:
    """The settings for scaling. Empty unless all channels shift right, or none shifts at all."""
    shifts = scaling.shift.min() > 0
    if not shifts and scaling.shift.any():
        return {}
    return {"zero_point": scaling.zero_point, "symmetric": shifts and scaling.zero_point > -128}


def sums_fit(scaling: layers.Scaling, total_weight: Array | int, bits: int) -> bool:
    """Whether no input can take a sum, with its bias, past `bits` bits and a sign."""
    return bool((np.abs(scaling.bias.astype(np.int64)) + 128 * total_weight).max() < 1 << bits)


def padded(values: Array, multiple: int) -> Array:
    """With zeros that make the last axis a multiple."""
    return np.pad(values, [(0, 0)] * (values.ndim - 1) + [(0, -values.shape[-1] % multiple)])


def average_scaling(layer: layers.AveragePool) -> layers.Scaling | None:
    """The division as a multiplication, if every pixel has the same divisor.

    The multiplier is a little large, so halves round away from zero, but too little to move a
    quotient across any other rounding boundary: 128 count / 2^31 < 1 / (2 count).
    """
    count = int(layer.counts.max())
    if count != layer.counts.min() or not 2 <= count < 2896:
        return None
    bias, multiplier, shift = np.array([[0], [(1 << 31) // count + 1], [0]], np.int32)
    return layers.Scaling(bias, multiplier, shift, 0)
