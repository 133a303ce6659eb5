"""The converter often spells a dilated convolution as an ordinary one between SPACE_TO_BATCH_ND and
BATCH_TO_SPACE_ND. This puts the dilation back, which saves two copies and lets it stream."""

import math
from dataclasses import replace

from harken.compiler.geometry import VALID, slides
from harken.compiler.graph import (
    RESHAPES,
    Graph,
    Operator,
    Tensor,
    UnsupportedError,
    blaming,
    reshaping,
)

_CONVOLUTIONS = ("CONV_2D", "DEPTHWISE_CONV_2D")
_CURE = (
    "TFLite Micro gets such a SPACE_TO_BATCH_ND wrong too; convert with a fixed batch size of 1, "
    "and pad a dilated convolution 'valid' or 'causal', or with a ZeroPadding layer"
)


def _chain(last: Operator, makers: dict[Tensor, Operator]) -> list[Operator]:
    """SPACE_TO_BATCH_ND and the convolutions that lead from it to `last`, without the reshapes."""
    chain, op = [], last
    while op.kind != "SPACE_TO_BATCH_ND":
        source = op.inputs[0]
        op = makers.pop(source, last)
        if op.kind in (*_CONVOLUTIONS, "SPACE_TO_BATCH_ND"):
            chain.append(op)
        elif op.kind not in RESHAPES or _long_axes(source) != _long_axes(op.inputs[0]):
            raise UnsupportedError(_CURE)
    return chain[::-1]


def _long_axes(tensor: Tensor) -> list[int]:
    return [size for size in tensor.shape if size > 1]


def _dilated(last: Operator, makers: dict[Tensor, Operator]) -> list[Operator]:
    first, *convolutions = _chain(last, makers)
    blocks, padding = first.constant(1).tolist(), first.constant(2).tolist()
    # TFLite Micro pads with arbitrary values, so padding must be cropped off again; and it trusts
    # the batch size in the file, which is wrong if the model's was left open.
    same_ends = [blocks, padding] == [last.constant(1).tolist(), last.constant(2).tolist()]
    cropped = same_ends and not any(before for before, _ in padding)
    if not convolutions or not cropped or first.output.shape[0] != math.prod(blocks):
        raise UnsupportedError(_CURE)
    source = first.inputs[0]
    shape = list(source.shape)
    if len(shape) == 3:
        unit_axis = 1 if convolutions[0].inputs[0].shape[1] == 1 else 2
        shape.insert(unit_axis, 1)
        blocks.insert(unit_axis - 1, 1)
    result = [reshaping(source, source.like(shape))]
    for op in convolutions:
        if any(s.stride > 1 or s.dilation > 1 or s.before or s.after for s in slides(op)):
            raise UnsupportedError(_CURE)
        options = {"padding": VALID, "dilationHFactor": blocks[0], "dilationWFactor": blocks[1]}
        op = replace(op, inputs=[result[-1].output, *op.inputs[1:]], options=op.options | options)
        y, x = slides(op)
        op.outputs = [op.output.like((shape[0], y.outputs, x.outputs, op.output.shape[-1]))]
        result.append(op)
    return [*result, reshaping(result[-1].output, last.output)]


def fold_dilations(graph: Graph) -> Graph:
    """What it replaces stays in the graph, unused."""
    operators: list[Operator] = []
    for op in graph.operators:
        if op.kind == "BATCH_TO_SPACE_ND":
            with blaming(graph, op):
                operators += _dilated(op, {out: each for each in operators for out in each.outputs})
        else:
            operators.append(op)
    return replace(graph, operators=operators)
