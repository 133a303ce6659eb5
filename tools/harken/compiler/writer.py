"""From a Graph to the bytes of a .tflite file."""

from typing import Any

import flatbuffers
from ai_edge_litert import schema_py_generated as schema

from harken.compiler.graph import Graph, Operator, Tensor

_OPTIONS = {
    "ADD": "AddOptions",
    "AVERAGE_POOL_2D": "Pool2DOptions",
    "CALL_ONCE": "CallOnceOptions",
    "CONCATENATION": "ConcatenationOptions",
    "CONV_2D": "Conv2DOptions",
    "DEPTHWISE_CONV_2D": "DepthwiseConv2DOptions",
    "FULLY_CONNECTED": "FullyConnectedOptions",
    "LEAKY_RELU": "LeakyReluOptions",
    "MAX_POOL_2D": "Pool2DOptions",
    "MEAN": "ReducerOptions",
    "MUL": "MulOptions",
    "PACK": "PackOptions",
    "REDUCE_MAX": "ReducerOptions",
    "RESHAPE": "ReshapeOptions",
    "SOFTMAX": "SoftmaxOptions",
    "SPLIT": "SplitOptions",
    "SPLIT_V": "SplitVOptions",
    "SQUEEZE": "SqueezeOptions",
    "STRIDED_SLICE": "StridedSliceOptions",
    "SUB": "SubOptions",
    "SUM": "ReducerOptions",
    "UNPACK": "UnpackOptions",
    "VAR_HANDLE": "VarHandleOptions",
}


class _AlignedBuffer(schema.BufferT):
    def Pack(self, builder: flatbuffers.Builder) -> int:
        # Interpreters use constants where they lie, and the schema promises them 16 bytes.
        builder.Prep(16, len(self.data))
        return super().Pack(builder)


def write_graph(graph: Graph) -> bytes:
    model = schema.ModelT()
    model.version, model.buffers, model.operatorCodes = 3, [schema.BufferT()], []
    if graph.variables:
        call = Operator("CALL_ONCE", [], [], {"initSubgraphIndex": 1})
        assignments = [
            Operator("ASSIGN_VARIABLE", [value], [], {"variable": name})
            for name, value in graph.variables.items()
        ]
        graphs = [
            Graph(graph.inputs, graph.outputs, [call, *graph.operators]),
            Graph([], [], assignments),
        ]
    else:
        graphs = [graph]
    model.subgraphs = [_subgraph(model, each) for each in graphs]
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), b"TFL3")
    return bytes(builder.Output())


def _with_handles(operators: list[Operator]) -> list[Operator]:
    handles: dict[str, Tensor] = {}
    result = []
    for op in operators:
        if (name := op.options.get("variable")) is not None:
            if name not in handles:
                handles[name] = Tensor((), "resource")
                options = {"container": "", "sharedName": name}
                result.append(Operator("VAR_HANDLE", [], [handles[name]], options))
            op = Operator(op.kind, [handles[name], *op.inputs], op.outputs)
        result.append(op)
    return result


def _subgraph(model: Any, graph: Graph) -> Any:
    numbers: dict[Tensor, int] = {}

    def numbered(tensors: list[Tensor]) -> list[int]:
        return [numbers.setdefault(tensor, len(numbers)) for tensor in tensors]

    subgraph = schema.SubGraphT()
    subgraph.inputs, subgraph.operators = numbered(graph.inputs), []
    for op in _with_handles(graph.operators):
        table = schema.OperatorT()
        table.opcodeIndex = _code_index(model, op.kind)
        table.inputs, table.outputs = numbered(op.inputs), numbered(op.outputs)
        if op.kind == "FULLY_CONNECTED" and len(op.inputs) == 2:
            table.inputs.append(-1)
        if op.kind in _OPTIONS:
            table.builtinOptionsType = getattr(schema.BuiltinOptions, _OPTIONS[op.kind])
            table.builtinOptions = getattr(schema, _OPTIONS[op.kind] + "T")()
            vars(table.builtinOptions).update(op.options)
        subgraph.operators.append(table)
    subgraph.outputs = numbered(graph.outputs)
    subgraph.tensors = [_tensor(model, tensor) for tensor in numbers]
    return subgraph


def _code_index(model: Any, kind: str) -> int:
    number = getattr(schema.BuiltinOperator, kind)
    known = [code.builtinCode for code in model.operatorCodes]
    if number in known:
        return known.index(number)
    code = schema.OperatorCodeT()
    code.builtinCode, code.deprecatedBuiltinCode = number, min(number, 127)
    model.operatorCodes.append(code)
    return len(known)


def _tensor(model: Any, tensor: Tensor) -> Any:
    table = schema.TensorT()
    table.shape, table.name = list(tensor.shape), tensor.name or None
    table.type = getattr(schema.TensorType, tensor.dtype.upper())
    if tensor.scales:
        table.quantization = schema.QuantizationParametersT()
        table.quantization.scale = list(tensor.scales)
        table.quantization.zeroPoint = list(tensor.zero_points)
        table.quantization.quantizedDimension = tensor.scale_axis
    if tensor.data is not None:
        table.buffer = len(model.buffers)
        model.buffers.append(_AlignedBuffer())
        model.buffers[-1].data = tensor.data.astype(tensor.dtype).ravel().view("uint8")
    return table
