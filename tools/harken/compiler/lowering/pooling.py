"""Pools, and reductions over axes."""

import math
from dataclasses import replace

import numpy as np

from harken.compiler.fixed_point import split_rescaling
from harken.compiler.geometry import Slide, slides
from harken.compiler.graph import Array, Operator
from harken.compiler.layers import AveragePool, MaxPool, Scaling, SumPool
from harken.compiler.lowering.builder import Builder

REDUCTIONS = ("MEAN", "SUM", "REDUCE_MAX")
_LARGEST_EXACT_DIVISOR = 2895
"""The excess of such a quotient, 128 count / 2^31, stays below 1 / (2 count)."""


def _taps_inside(slide: Slide, size: int) -> Array:
    starts = np.arange(slide.outputs) * slide.stride - slide.before
    return np.minimum(starts + slide.taps, size) - np.maximum(starts, 0)


def _dividing(count: int) -> Scaling:
    """A multiplier just over 1 / count tips halves away from zero, and moves nothing else."""
    bias, multiplier, shift = np.array([[0], [(1 << 31) // count + 1], [0]], np.int32)
    return Scaling(bias, multiplier, shift, 0)


def pool(builder: Builder, op: Operator) -> None:
    source, is_max = op.inputs[0], op.kind == "MAX_POOL_2D"
    patches = builder.patches(op, builder.view(source), -128 if is_max else 0)
    output = builder.new((*patches.shape[:3], patches.shape[-1]))
    y, x = slides(op)
    counts = np.outer(_taps_inside(y, source.shape[1]), _taps_inside(x, source.shape[2]))
    for part, plane in builder.planes(patches, 3, output):
        if is_max:
            builder.add(MaxPool(part, plane))
        elif counts.min() == counts.max() and 2 <= counts.max() <= _LARGEST_EXACT_DIVISOR:
            builder.add(SumPool(part, plane, _dividing(int(counts.max()))))
        else:
            builder.add(AveragePool(part, plane, np.resize(counts, plane.shape[:2])))
    builder.define_activated(op, output)


def _sum_scaling(op: Operator, count: int) -> Scaling:
    source, output = op.inputs[0], op.output
    multiplier, shift = split_rescaling(source.scale / output.scale)
    if op.kind == "MEAN":
        headroom = min(count.bit_length() - 1, 31 - shift)
        multiplier, shift = (multiplier << headroom) // count, shift + headroom
    constants = np.array([[-source.zero_point * count], [multiplier], [shift]]).astype(np.int32)
    return Scaling(constants[0], constants[1], constants[2], output.zero_point)


def reduction(builder: Builder, op: Operator) -> None:
    source = builder.contiguous(builder.view(op.inputs[0]))
    rank = len(source.shape)
    reduced = sorted(set(op.axes(1, rank)))
    # All that follows the last reduced axis is adjacent in memory, and serves as channels.
    first_channel = max(reduced, default=-1) + 1
    kept = [axis for axis in range(first_channel) if axis not in reduced]
    outer = source.axes(kept + reduced)
    channels = math.prod(source.shape[first_channel:])
    patches = replace(outer, shape=(*outer.shape, channels), strides=(*outer.strides, 1))
    count = source.axes(reduced).size
    output = builder.new([source.size // count])
    for views in builder.planes(patches, len(kept), output):
        if op.kind == "REDUCE_MAX":
            builder.add(MaxPool(*views))
        else:
            builder.add(SumPool(*views, _sum_scaling(op, count)))
    builder.define(op.output, output)
