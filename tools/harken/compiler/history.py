"""Between HISTORY and the resource variables that spell it in a .tflite file:

joined = CONCATENATION(READ_VARIABLE(v), new)
ASSIGN_VARIABLE(v, the last rows of joined)
"""

from dataclasses import replace

import numpy as np

from harken.compiler.graph import Array, Graph, Operator, Tensor, blaming, check
from harken.compiler.simplify import along, prune, slice_ranges, slicing


def first_value(graph: Graph, read: Operator) -> Array:
    value = graph.variables.get(read.options["variable"])
    if value is None or value.data is None:
        return np.full(read.output.shape, read.output.zero_point).astype(read.output.dtype)
    check(value.dtype == read.output.dtype, "the variable starts with another type")
    return value.data.reshape(read.output.shape)


def _last_rows(joined: Tensor, axis: int, count: int) -> list[range]:
    return along(joined, axis, range(joined.shape[axis] - count, joined.shape[axis]))


def fold_variables(graph: Graph) -> Graph:
    """Replace each variable that only remembers rows by a HISTORY. The graph is simplified."""
    makers = {output: op for op in graph.operators for output in op.outputs}
    uses: dict[str, list[Operator]] = {}
    for op in graph.operators:
        if "variable" in op.options:
            uses.setdefault(op.options["variable"], []).append(op)
    changes: dict[Operator, Operator | None] = {}
    for ops in uses.values():
        if [op.kind for op in ops] != ["READ_VARIABLE", "ASSIGN_VARIABLE"]:
            continue
        read, assign = ops
        with blaming(graph, assign):
            cut = makers.get(assign.inputs[0])
            join = makers.get(cut.inputs[0]) if cut and cut.kind == "STRIDED_SLICE" else None
            if not cut or not join or join.kind != "CONCATENATION":
                continue
            old, axis = read.output, range(len(join.output.shape))[join.options["axis"]]
            if (
                join.inputs[:-1] == [old]
                and old.size == np.prod(old.shape[axis:])
                and slice_ranges(cut) == _last_rows(join.output, axis, old.shape[axis])
                and old not in graph.outputs
                and sum(op.inputs.count(old) for op in graph.operators) == 1
            ):
                options = {"axis": axis, "initial": first_value(graph, read)}
                changes[join] = Operator(
                    "HISTORY", join.inputs[1:], join.outputs, options, join.place
                )
                changes[assign] = None
    operators = [kept for op in graph.operators if (kept := changes.get(op, op))]
    return prune(replace(graph, operators=operators))


def unfold_histories(graph: Graph, initial: dict[Tensor, Array]) -> Graph:
    """Spell each HISTORY with a variable, which starts as `initial[its output]` ends."""
    operators, variables = [], dict(graph.variables)
    for op in graph.operators:
        if op.kind != "HISTORY":
            operators.append(op)
            continue
        axis, name = op.options["axis"], f"history_{len(variables)}"
        rows = _last_rows(op.output, axis, op.output.shape[axis] - op.inputs[0].shape[axis])
        cut = slicing(op.output, rows)
        old = cut.output.like(cut.output.shape)
        variables[name] = old.holding(initial[op.output].take(rows[axis], axis))
        operators += [
            Operator("READ_VARIABLE", [], [old], {"variable": name}),
            Operator("CONCATENATION", [old, *op.inputs], op.outputs, {"axis": axis}),
            cut,
            Operator("ASSIGN_VARIABLE", cut.outputs, [], {"variable": name}),
        ]
    return replace(graph, operators=operators, variables=variables)
