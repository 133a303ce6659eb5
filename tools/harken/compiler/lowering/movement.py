"""Operators that only move bytes. Most become views, and cost nothing."""

import math

import numpy as np

from harken.compiler.graph import Operator, UnsupportedError, check
from harken.compiler.history import first_value
from harken.compiler.layers import Prime, Shift
from harken.compiler.lowering.builder import Builder
from harken.compiler.simplify import slice_ranges
from harken.compiler.views import Region, View


def reshape(builder: Builder, op: Operator) -> None:
    builder.define(op.output, builder.view(op.inputs[0]))


def strided_slice(builder: Builder, op: Operator) -> None:
    builder.define(op.output, builder.view(op.inputs[0]).cut(slice_ranges(op)))


def _define_exactly(builder: Builder, op: Operator, view: View) -> None:
    check(view.shape == op.output.shape, "the output has the wrong shape")
    builder.define(op.output, view)


def transpose(builder: Builder, op: Operator) -> None:
    source = builder.view(op.inputs[0])
    order = op.axes(1, len(source.shape))
    check(sorted(order) == list(range(len(source.shape))), "its order is no permutation")
    _define_exactly(builder, op, source.axes(order))


def pad(builder: Builder, op: Operator) -> None:
    value = op.constant(2).view(np.int8).item() if len(op.inputs) > 2 else op.output.zero_point
    padded = builder.padded(builder.view(op.inputs[0]), op.constant(1).tolist(), value)
    _define_exactly(builder, op, padded)


def concatenation(builder: Builder, op: Operator) -> None:
    if op.options.get("fusedActivationFunction"):
        raise UnsupportedError("it has a fused activation; apply that before joining")
    output, axis, start = builder.new(op.output.shape), op.options["axis"], 0
    for source in op.inputs:
        if source.size:
            builder.copy(output.part(axis, start, source.shape[axis]), builder.view(source))
            start += source.shape[axis]
    check(start == output.shape[axis], "the parts do not make up the whole")
    builder.define(op.output, output)


def history(builder: Builder, op: Operator) -> None:
    new, axis = builder.view(op.inputs[0]), op.options["axis"]
    output = builder.new(op.output.shape, Region.STATE)
    buffer, kept = output.buffer, output.size - new.size
    builder.copy(output.part(axis, output.shape[axis] - new.shape[axis], new.shape[axis]), new)
    old = View.of(buffer, [kept])
    buffer.contents = op.options["initial"]
    if buffer.contents is None:
        builder.add(Prime(old, View.of(buffer, [math.prod(new.shape[axis + 1 :])], kept)))
    builder.last_layers.append(Shift(old, View.of(buffer, [kept], new.size), place=op.place))
    builder.define(op.output, output)


def _variable(builder: Builder, op: Operator, size: int) -> View:
    return builder.variables.setdefault(op.options["variable"], builder.new([size], Region.STATE))


def read_variable(builder: Builder, op: Operator) -> None:
    variable = _variable(builder, op, op.output.size)
    variable.buffer.contents = first_value(builder.graph, op)
    builder.define(op.output, builder.copied(variable))


def assign_variable(builder: Builder, op: Operator) -> None:
    (value,) = op.inputs
    variable = builder.reshaped(_variable(builder, op, value.size), value.shape)
    builder.copy(variable, builder.view(value))
