"""Convolutions and dense layers."""

from dataclasses import replace

import numpy as np

from harken.compiler.fixed_point import rescale, single, split_rescaling
from harken.compiler.graph import Array, Operator, UnsupportedError, check
from harken.compiler.layers import Convolution, Depthwise, Scaling
from harken.compiler.lowering.builder import Builder
from harken.compiler.views import View


def _parameters(op: Operator, weights: Array) -> tuple[Array, Scaling]:
    """Weights [output channels, depth] and their scaling."""
    source, filters, output = *op.inputs[:2], op.output
    count = len(weights)
    if filters.dtype != "int8" or any(filters.zero_points):
        raise UnsupportedError("its weights are not symmetric int8; use full int8 quantisation")
    check(output.shape[-1] == count and len(filters.scales) in (1, count), "the channels differ")
    products = [source.scale * scale for scale in filters.scales]
    if op.kind == "FULLY_CONNECTED" and len(products) == 1:
        products = [single(products[0])]
    split = [split_rescaling(product / output.scale) for product in products]
    multiplier, shift = np.broadcast_to(split, (count, 2)).T
    bias = np.zeros(count, np.int64)
    if len(op.inputs) > 2:
        check(op.inputs[2].dtype == "int32", "the bias is not int32")
        bias += op.constant(2).reshape(count)
    wide = weights.astype(np.int64)
    bias -= source.zero_point * wide.sum(axis=1)

    # Training leaves dead channels, with extreme scales. Those whose output never changes are
    # given ordinary constants, so that they do not keep a layer from its fastest kernel.
    reach = 128 * np.abs(wide).sum(axis=1)
    low, high = (
        (rescale(bias + sign * reach, multiplier, shift) + output.zero_point).clip(-128, 127)
        for sign in (-1, 1)
    )
    wraps = (np.abs(bias) + reach) >> 31 - np.maximum(-shift, 0) > 0
    dead = (low == high) & ~wraps | (multiplier == 0)
    scaling = Scaling(
        np.where(dead, (low - output.zero_point) << 8, bias).astype(np.int32),
        np.where(dead, 1 << 30, multiplier).astype(np.int32),
        np.where(dead, 7, shift).astype(np.int8),
        output.zero_point,
    )
    return np.where(dead[:, None], 0, weights).astype(np.int8), scaling


def _convolve(builder: Builder, op: Operator, patches: View, weights: Array) -> None:
    """The last three axes of the patches are taps and channels, in groups if weights have fewer."""
    weights, scaling = _parameters(op, weights.reshape(len(weights), -1))
    pixels, (rows, columns, channels) = patches.shape[:-3], patches.shape[-3:]
    groups, spare = divmod(rows * columns * channels, weights.shape[1])
    fits = groups and not (spare or len(weights) % groups or channels % groups)
    check(fits, "the weights do not fit the input")
    output = builder.new((*pixels, len(weights)))
    inputs, outputs = channels // groups, len(weights) // groups
    for group in range(groups):
        own = slice(group * outputs, (group + 1) * outputs)
        share = Scaling(
            scaling.bias[own], scaling.multiplier[own], scaling.shift[own], scaling.zero_point
        )
        result = builder.new((*pixels, outputs))
        source = patches.part(-1, group * inputs, inputs)
        for views in builder.planes(source, len(pixels), result, merge_channels=True):
            builder.add(Convolution(*views, weights[own], share))
        builder.copy(output.part(-1, own.start, outputs), result)
    builder.define_activated(op, output)


def convolution(builder: Builder, op: Operator) -> None:
    source = op.inputs[0]
    patches = builder.patches(op, builder.view(source), source.zero_point)
    _convolve(builder, op, patches, op.constant(1))


def fully_connected(builder: Builder, op: Operator) -> None:
    if op.options.get("weightsFormat"):
        raise UnsupportedError("its weights are shuffled; convert with the default format")
    source, (_, depth) = op.inputs[0], op.inputs[1].shape
    rows = builder.reshaped(builder.view(source), (source.size // depth, 1, 1, depth))
    _convolve(builder, op, builder.with_adjacent_channels(rows), op.constant(1))


def depthwise(builder: Builder, op: Operator) -> None:
    source, filters = builder.view(op.inputs[0]), op.constant(1)
    channels, count = source.shape[-1], filters.shape[-1]
    check(len(filters) == 1 and count % channels == 0, "the weights do not fit the input")
    by_channel = filters.reshape(-1, count).T
    if channels == 1:
        _convolve(builder, op, builder.patches(op, source, op.inputs[0].zero_point), by_channel)
        return
    # A depth multiplier is a plain depthwise convolution of repeated channels.
    repeated = replace(
        source, shape=(*source.shape, count // channels), strides=(*source.strides, 0)
    )
    source = builder.reshaped(repeated, (*source.shape[:-1], count))
    patches = builder.patches(op, source, op.inputs[0].zero_point)
    weights, scaling = _parameters(op, by_channel)
    output = builder.new(op.output.shape)
    for views in builder.planes(patches, 3, output):
        builder.add(Depthwise(*views, weights.T, scaling))
    builder.define_activated(op, output)
