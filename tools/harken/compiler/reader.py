"""From the bytes of a .tflite file to a Graph."""

import math
import struct
from typing import Any

from ai_edge_litert import schema_py_generated as schema

from harken.compiler.graph import MALFORMED, Graph, Operator, Tensor, check
from harken.errors import HarkenError

MAX_BYTES = 16 << 20
"""The limit on a file and on each tensor: several times the flash of any microcontroller."""
MAX_OPERATORS = 4096


def _names(enumeration: type) -> dict[int, str]:
    return {code: name for name, code in vars(enumeration).items() if name.isupper()}


_OPERATORS = _names(schema.BuiltinOperator)
_TYPES = _names(schema.TensorType)


def read_graph(data: bytes, name: str = "model") -> Graph:
    if data[4:8] != b"TFL3":
        raise HarkenError(f"{name} is not a .tflite model; give the TFLite converter's output")
    if len(data) > MAX_BYTES:
        raise HarkenError(f"{name} is over {MAX_BYTES >> 20} MB, too large for a microcontroller")
    try:
        return _graph(schema.Model.GetRootAs(data), 0, name)
    except (*MALFORMED, struct.error) as error:
        raise HarkenError(f"{name} is cut short or corrupt; copy or convert it again") from error


def _graph(model: Any, number: int, name: str) -> Graph:
    check(number < model.SubgraphsLength(), "no such subgraph")
    subgraph = model.Subgraphs(number)
    count = max(subgraph.OperatorsLength(), subgraph.TensorsLength() // 4)
    if MAX_OPERATORS < count < MAX_BYTES // 16:  # any more cannot be in the file
        raise HarkenError(f"{name} has over {MAX_OPERATORS} operators; convert a smaller model")
    check(count <= MAX_OPERATORS, "impossible count")
    tensors = {i: _tensor(model, subgraph.Tensors(i), i) for i in range(subgraph.TensorsLength())}

    def ends(table: Any) -> tuple[list[Tensor], list[Tensor]]:
        check(max(table.InputsLength(), table.OutputsLength()) <= 1024, "impossible count")
        inputs = [table.Inputs(i) for i in range(table.InputsLength())]
        outputs = [table.Outputs(i) for i in range(table.OutputsLength())]
        while inputs and inputs[-1] == -1:  # an optional input, left out
            inputs.pop()
        return [tensors[i] for i in inputs if i != -1], [tensors[i] for i in outputs]

    graph = Graph(*ends(subgraph), [], name=name)
    handles: dict[Tensor, str] = {}
    for position in range(subgraph.OperatorsLength()):
        table = subgraph.Operators(position)
        op = Operator(_kind(model, table.OpcodeIndex()), *ends(table), _options(table))
        op.place = f"operator {position} ({op.kind}{_layer_name(op)})"
        if op.kind == "VAR_HANDLE":
            parts = (op.options["container"], op.options["sharedName"])
            handles[op.output] = b"/".join(filter(None, parts)).decode(errors="replace")
        elif op.kind == "CALL_ONCE" and number == 0:
            check(op.options["initSubgraphIndex"] > 0, "the graph is its own initialiser")
            graph.variables |= _first_values(_graph(model, op.options["initSubgraphIndex"], name))
        else:
            if op.kind in ("READ_VARIABLE", "ASSIGN_VARIABLE"):
                op.options = {"variable": handles[op.inputs.pop(0)]}
            graph.operators.append(op)
    return graph


def _first_values(initialiser: Graph) -> dict[str, Tensor]:
    for op in initialiser.operators:
        if op.kind != "ASSIGN_VARIABLE" or op.inputs[0].data is None:
            raise HarkenError(
                f"{initialiser.name}: {op.place} of the initialiser is not supported: "
                "start each variable from an int8 constant"
            )
    return {op.options["variable"]: op.inputs[0] for op in initialiser.operators}


def _layer_name(op: Operator) -> str:
    name = op.outputs[0].name.split(";")[0][:80] if op.outputs else ""
    return f", making {name!r}" if name else ""


def _kind(model: Any, index: int) -> str:
    check(index < model.OperatorCodesLength(), "no such operator code")
    code = model.OperatorCodes(index)
    number = max(code.BuiltinCode(), code.DeprecatedBuiltinCode())
    if number == schema.BuiltinOperator.CUSTOM:
        return f"CUSTOM {code.CustomCode().decode(errors='replace')[:80]!r}"
    return _OPERATORS.get(number, f"BUILTIN_{number}")


def _options(table: Any) -> dict[str, Any]:
    options = schema.BuiltinOptionsCreator(table.BuiltinOptionsType(), table.BuiltinOptions())
    return {} if options is None else dict(vars(options))


def _tensor(model: Any, table: Any, index: int) -> Tensor:
    shape = tuple(table.ShapeAsNumpy().tolist()) if table.ShapeLength() else ()
    check(len(shape) <= 8 and min(shape, default=0) >= 0, "impossible shape")
    check(math.prod(shape) <= MAX_BYTES, "tensor too large")
    name = (table.Name() or b"").decode(errors="replace")
    tensor = Tensor(shape, _TYPES[table.Type()].lower(), name=name, index=index)
    if (quantisation := table.Quantization()) and quantisation.ScaleLength():
        tensor.scales = tuple(quantisation.ScaleAsNumpy().tolist())
        tensor.zero_points = tuple(quantisation.ZeroPointAsNumpy().tolist())
        tensor.scale_axis = quantisation.QuantizedDimension()
        check(tensor.zero_points, "no zero point")
    check(table.Buffer() < model.BuffersLength(), "no such buffer")
    buffer = model.Buffers(table.Buffer())
    if table.Sparsity():
        tensor.dtype = f"sparse {tensor.dtype}"
    elif buffer.DataLength() and tensor.dtype in ("int8", "uint8", "int32", "int64", "float32"):
        tensor.data = buffer.DataAsNumpy().view(tensor.dtype).reshape(shape)
    return tensor
