"""From a simplified graph to a list of layers. Whatever a graph gets wrong is refused here."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from harken.compiler.graph import Graph, Operator, Tensor, UnsupportedError, blaming, check
from harken.compiler.history import fold_variables
from harken.compiler.layers import Layer
from harken.compiler.lowering import binary, convolution, movement, pooling, tables
from harken.compiler.lowering.builder import Builder
from harken.compiler.views import Region, View

_LOWERINGS: dict[str, Callable[[Builder, Operator], None]] = {
    "ADD": binary.add,
    "ASSIGN_VARIABLE": movement.assign_variable,
    "AVERAGE_POOL_2D": pooling.pool,
    "CONCATENATION": movement.concatenation,
    "CONV_2D": convolution.convolution,
    "DEPTHWISE_CONV_2D": convolution.depthwise,
    "FULLY_CONNECTED": convolution.fully_connected,
    "HISTORY": movement.history,
    "MAX_POOL_2D": pooling.pool,
    "MUL": binary.multiply,
    "PAD": movement.pad,
    "PADV2": movement.pad,
    "READ_VARIABLE": movement.read_variable,
    "RESHAPE": movement.reshape,
    "SOFTMAX": tables.softmax,
    "STRIDED_SLICE": movement.strided_slice,
    "SUB": binary.add,
    "TRANSPOSE": movement.transpose,
    **dict.fromkeys(tables.UNARY, tables.unary),
    **dict.fromkeys(pooling.REDUCTIONS, pooling.reduction),
}

_QUANTISE = (
    "convert with full int8 quantisation: a representative_dataset, TFLITE_BUILTINS_INT8, and "
    "inference_input_type and inference_output_type set to tf.int8"
)
_NO_RECURRENCE = "replace the recurrent layer by convolutions in time"
_CURES = {
    "SHAPE": "convert with a fixed batch size of 1",
    **dict.fromkeys(("WHILE", "UNIDIRECTIONAL_SEQUENCE_LSTM", "LSTM", "SVDF"), _NO_RECURRENCE),
    "DEQUANTIZE": _QUANTISE,
    "PRELU": "use ReLU or LeakyReLU in its place",
}
_ANY_CURE = "build the layer from convolution, dense, pooling, add, multiply and ReLU layers"


@dataclass
class Schedule:
    input: View
    outputs: list[View]
    """Contiguous, and valid between `layers` and `last_layers`."""
    layers: list[Layer]
    last_layers: list[Layer]


def _activations(op: Operator) -> list[Tensor]:
    several = op.kind in (*binary.BINARY, "CONCATENATION")
    return [*op.inputs[: None if several else 1], *op.outputs]


def _check_types(op: Operator) -> None:
    if op.kind not in _LOWERINGS:
        raise UnsupportedError(_CURES.get(op.kind, _ANY_CURE))
    allowed = ("int8", "uint8") if op.kind in ("QUANTIZE", "RESHAPE", "HISTORY") else ("int8",)
    for tensor in _activations(op):
        if tensor.dtype not in allowed:
            raise UnsupportedError(f"it works on {tensor.dtype}; {_QUANTISE}")
        if tensor.scales:
            limits = np.iinfo(tensor.dtype)
            check(0 < tensor.scale < math.inf, "a scale is not a positive number")
            check(limits.min <= tensor.zero_point <= limits.max, "a zero point is out of range")
    for tensor in op.inputs[1:2]:
        if tensor.dtype not in ("int8", "int32", "int64"):
            raise UnsupportedError(f"it has {tensor.dtype} constants; {_QUANTISE}")
        check(all(0 <= scale < math.inf for scale in tensor.scales), "a scale is out of range")


def lower(graph: Graph, input_region: Region = Region.STATE) -> Schedule:
    for op in graph.operators:
        with blaming(graph, op):
            _check_types(op)
    graph = fold_variables(graph)
    builder, (source,) = Builder(graph), graph.inputs
    with blaming(graph, Operator("the input", [], [])):
        frames = builder.new(source.shape, input_region)
        builder.define(source, frames)
    for op in graph.operators:
        with blaming(graph, op):
            builder.place = op.place
            _LOWERINGS[op.kind](builder, op)
    with blaming(graph, Operator("the output", [], [])):
        outputs = [builder.contiguous(builder.view(each)) for each in graph.outputs]
    return Schedule(frames, outputs, builder.layers, builder.last_layers)
