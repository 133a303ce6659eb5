"""One spelling for each way of moving data, and no operator that the outputs do not need.

Afterwards every reshape is RESHAPE, and every slice or split a STRIDED_SLICE that keeps its rank.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, pairwise

from harken.compiler.dilation import fold_dilations
from harken.compiler.graph import (
    RESHAPES,
    Graph,
    Operator,
    Tensor,
    UnsupportedError,
    blaming,
    check,
    integers,
    reshaping,
)

_SLICES = ("STRIDED_SLICE", "SLICE", "SPLIT", "SPLIT_V", "UNPACK")


def slicing(source: Tensor, ranges: Sequence[range], output: Tensor | None = None) -> Operator:
    bounds = [
        integers([each.start for each in ranges]),
        # A negative end counts from the back, so "through 0" has to be spelt as far before it.
        integers([each.stop if each.stop >= 0 else -(1 << 30) for each in ranges]),
        integers([each.step for each in ranges]),
    ]
    output = output or source.like([len(each) for each in ranges])
    return Operator("STRIDED_SLICE", [source, *bounds], [output])


def along(source: Tensor, axis: int, part: range) -> list[range]:
    ranges = [range(size) for size in source.shape]
    ranges[axis] = part
    return ranges


def slice_ranges(op: Operator) -> list[range]:
    """The indices that a STRIDED_SLICE takes on each axis of its input."""
    shape = op.inputs[0].shape
    begins, ends, steps = (op.constant(position).tolist() for position in (1, 2, 3))
    if op.options.get("offset"):
        raise UnsupportedError("its end is an offset; slice with constant bounds")
    ranges: list[range] = []
    for bit, (begin, end, step) in enumerate(zip(begins, ends, steps, strict=True)):
        masks = ("ellipsis", "newAxis", "shrinkAxis", "begin", "end")
        ellipsis, new_axis, shrink, from_start, to_end = (
            op.options.get(f"{mask}Mask", 0) >> bit & 1 for mask in masks
        )
        if ellipsis:
            later = (
                len(begins) - bit - 1 - (op.options.get("newAxisMask", 0) >> bit + 1).bit_count()
            )
            ranges += [range(size) for size in shape[len(ranges) : len(shape) - later]]
        elif not new_axis:
            part = slice(None if from_start else begin, None if to_end or shrink else end, step)
            ranges.append(range(shape[len(ranges)])[part][: 1 if shrink else None])
    return ranges + [range(size) for size in shape[len(ranges) :]]


def _parts(op: Operator) -> tuple[Tensor, list[list[range]]]:
    """The tensor that any kind of slice cuts, and the ranges of each output."""
    source = op.inputs[op.kind == "SPLIT"]
    if op.kind == "STRIDED_SLICE":
        return source, [slice_ranges(op)]
    if op.kind == "SLICE":
        bounds = zip(source.shape, op.constant(1).tolist(), op.constant(2).tolist(), strict=True)
        return source, [[range(size)[begin:][: size if n < 0 else n] for size, begin, n in bounds]]
    if op.kind == "UNPACK":
        axis, sizes = op.options["axis"], [1] * len(op.outputs)
    else:
        (axis,) = op.axes(0 if op.kind == "SPLIT" else 2, len(source.shape))
        sizes = [output.shape[axis] for output in op.outputs]
    check(sum(sizes) == source.shape[axis], "the parts do not make up the whole")
    edges = pairwise(accumulate(sizes, initial=0))
    return source, [along(source, axis, range(*edge)) for edge in edges]


def _respell(op: Operator) -> list[Operator]:
    if op.kind in RESHAPES:
        return [reshaping(op.inputs[0], op.output)]
    if op.kind in _SLICES:
        source, parts = _parts(op)
        result = []
        for ranges, output in zip(parts, op.outputs, strict=True):
            if output.shape == tuple(map(len, ranges)):
                result.append(slicing(source, ranges, output))
            else:
                cut = slicing(source, ranges)
                result += [cut, reshaping(cut.output, output)]
        return result
    if op.kind == "PACK":
        shape = list(op.output.shape)
        shape[op.options["axis"]] = 1
        planes = [reshaping(source, source.like(shape)) for source in op.inputs]
        sources = [plane.output for plane in planes]
        return [
            *planes,
            Operator("CONCATENATION", sources, op.outputs, {"axis": op.options["axis"]}),
        ]
    return [op]


def prune(graph: Graph) -> Graph:
    needed = set(graph.outputs)
    read = {op.options["variable"] for op in graph.operators if op.kind == "READ_VARIABLE"}
    kept = []
    for op in reversed(graph.operators):
        unread = op.kind == "ASSIGN_VARIABLE" and op.options["variable"] not in read
        if needed.intersection(op.outputs) or not (op.outputs or unread):
            # The output's shape is in the file, so whatever computes it (SHAPE, PACK) is dead.
            needed.update(op.inputs[:1] if op.kind in RESHAPES else op.inputs)
            kept.append(op)
    return replace(graph, operators=kept[::-1])


def simplify(graph: Graph) -> Graph:
    operators = []
    before_reshape: dict[Tensor, Tensor] = {}
    for original in prune(fold_dilations(graph)).operators:
        with blaming(graph, original):
            for op in _respell(original):
                if op.kind == "RESHAPE":
                    check(op.inputs[0].size == op.output.size, "the sizes differ")
                    op.inputs[0] = before_reshape.get(op.inputs[0], op.inputs[0])
                    before_reshape[op.output] = op.inputs[0]
                operators.append(replace(op, place=original.place))
    return prune(replace(graph, operators=operators))
