"""Functions of two elements."""

from itertools import product
from typing import Literal

import numpy as np

from harken.compiler import fixed_point as fixed
from harken.compiler.graph import Array, Operator, Tensor, check
from harken.compiler.layers import Add, Addend, LinearAdd, Multiply, Scaling
from harken.compiler.lowering.builder import Builder
from harken.compiler.views import View, merged

BINARY = ("ADD", "SUB", "MUL")


def _operands(builder: Builder, op: Operator) -> tuple[View, View, View]:
    a, b = (builder.view(each) for each in op.inputs)
    shape = op.output.shape
    check(shape == np.broadcast_shapes(a.shape, b.shape), "the output has the wrong shape")
    output = builder.new(shape)
    views = merged(output, a.broadcast(shape), b.broadcast(shape))
    if any(view.strides[-1] not in (0, 1) for view in views):
        a, b = builder.contiguous(a), builder.contiguous(b)
        views = merged(output, a.broadcast(shape), b.broadcast(shape))
    return views[0], views[1], views[2]


def _scaling(scale: float, output: Tensor) -> Scaling:
    multiplier, shift = fixed.split_rescaling(scale)
    return Scaling(np.array([0]), np.array([multiplier]), np.array([shift]), output.zero_point)


def multiply(builder: Builder, op: Operator) -> None:
    a, b = op.inputs
    scaling = _scaling(a.scale * b.scale / op.output.scale, op.output)
    layer = Multiply(*_operands(builder, op), (a.zero_point, b.zero_point), scaling)
    builder.define_activated(op, builder.add(layer))


def add(builder: Builder, op: Operator) -> None:
    a, b = op.inputs
    common = 2 * max(a.scale, b.scale)
    first, second = (Addend(x.zero_point, *fixed.split_scale(x.scale / common)) for x in (a, b))
    sign: Literal[1, -1] = 1 if op.kind == "ADD" else -1
    scaling = _scaling(common / ((1 << 20) * op.output.scale), op.output)
    layer = Add(*_operands(builder, op), (first, second), sign, scaling)
    slopes = (a.scale / op.output.scale, sign * b.scale / op.output.scale)
    builder.define_activated(op, builder.add(_linear(layer, slopes) or layer))


def _linear(layer: Add, slopes: tuple[float, float]) -> LinearAdd | None:
    """Two multiplications and a shift that agree with three rescalings on all 65,536 inputs."""
    values = np.arange(-128, 128)
    first, second = (
        fixed.rescale(values - each.zero_point << 20, each.multiplier, each.shift)
        for each in layer.addends
    )
    scaling = layer.scaling
    sums = first[:, None] + layer.sign * second
    exact = fixed.rescale(sums, scaling.multiplier, scaling.shift) + scaling.zero_point
    zero_a, zero_b = (each.zero_point for each in layer.addends)
    largest = 128 * sum(map(abs, slopes)) + abs(
        scaling.zero_point - np.dot(slopes, (zero_a, zero_b))
    )
    shift = 31 - int(largest + 2).bit_length()
    if shift < 1:
        return None
    exact = exact.clip(-128, 127)
    centre = [fixed.nearest(slope * (1 << shift)) for slope in slopes]
    # Each input allows offsets from `least` to `least` + 2^shift - 1, but saturation opens one end.
    least = (exact << shift) - values[:, None] * centre[0] - values * centre[1]
    nudges = sorted(product(range(-4, 5), repeat=2), key=lambda pair: np.abs(pair).sum())

    def tightest(bounds: Array, applies: Array) -> tuple[Array, Array]:
        """The lower bounds that a nudge could make the highest, and their inputs."""
        near = applies & (bounds >= bounds[applies].max() - 4096)
        return bounds[near], np.argwhere(near) - 128

    if exact.min() == exact.max():
        return None
    floors, floor_inputs = tightest(least, exact > -128)
    ceilings, ceiling_inputs = tightest(-(least + (1 << shift) - 1), exact < 127)
    for nudge in nudges:
        offset = int((floors - floor_inputs @ nudge).max())
        factors = (centre[0] + nudge[0], centre[1] + nudge[1])
        fits = 128 * sum(map(abs, factors)) + abs(offset) < 1 << 31
        if fits and offset <= (-ceilings - ceiling_inputs @ nudge).min():
            return LinearAdd(layer.output, layer.a, layer.b, factors, offset, shift)
    return None
