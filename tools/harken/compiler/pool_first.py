"""Moves a max pool ahead of the rising functions before it, which then see fewer values.

ReLU before batch norm leaves a MUL and an ADD there, and they can cost half as much as the
convolution. The largest result of a rising function is its result for the largest input.
"""

from collections import Counter
from dataclasses import replace

import numpy as np

from harken.compiler.graph import Graph, Operator, Tensor, reshaping
from harken.compiler.lowering.builder import BYTE_VALUES
from harken.compiler.lowering.tables import UNARY

_LARGEST_GAIN = 1 << 14
"""Past this a rescaling may wrap."""


def _rises(op: Operator) -> bool:
    """Whether it is a function of its first input that never falls, the same in every pixel."""
    if op.kind not in (*UNARY, "RESHAPE", "ADD", "MUL"):
        return False
    source, output = op.inputs[0], op.output
    if source.dtype != "int8" or source.size != output.size:
        return False
    if op.kind == "RESHAPE":
        return source.shape[-1:] == output.shape[-1:]
    if op.kind in UNARY:
        return bool((np.diff(UNARY[op.kind](op)[np.argsort(BYTE_VALUES)]) >= 0).all())
    other = op.inputs[1]
    if other.data is None or other.shape not in ((), (other.size,)):
        return False
    if op.kind == "ADD":
        return max(source.scale, other.scale) < _LARGEST_GAIN * output.scale
    positive = bool(other.data.min() >= other.zero_point)
    return positive and source.scale * other.scale < _LARGEST_GAIN * output.scale


def _reordered(chain: list[Operator], pool: Operator) -> list[Operator]:
    source, shape = chain[0].inputs[0], pool.output.shape
    image = reshaping(source, source.like(pool.inputs[0].shape))
    result = [image, replace(pool, inputs=[image.output], outputs=[source.like(shape)])]
    for op in chain:
        if op.kind != "RESHAPE":
            first = op.inputs[0].like(shape)
            result.append(reshaping(result[-1].output, first))
            result.append(
                replace(op, inputs=[first, *op.inputs[1:]], outputs=[op.output.like(shape)])
            )
    return [*result, reshaping(result[-1].output, pool.output)]


def pool_first(graph: Graph) -> Graph:
    """The graph must be one that lowers. It is returned itself if nothing can move."""
    readers = Counter([*graph.outputs, *(each for op in graph.operators for each in op.inputs)])
    makers: dict[Tensor, Operator] = {out: op for op in graph.operators for out in op.outputs}
    changes: dict[Operator, list[Operator]] = {}
    for pool in graph.operators:
        if pool.kind != "MAX_POOL_2D" or pool.options.get("fusedActivationFunction"):
            continue
        chain: list[Operator] = []
        tensor = pool.inputs[0]
        while readers[tensor] == 1 and tensor in makers and _rises(makers[tensor]):
            chain.insert(0, makers[tensor])
            tensor = chain[0].inputs[0]
        if pool.output.size < tensor.size and any(op.kind != "RESHAPE" for op in chain):
            changes |= {op: [] for op in chain} | {pool: _reordered(chain, pool)}
    operators = [each for op in graph.operators for each in changes.get(op, [op])]
    return replace(graph, operators=operators) if changes else graph
