"""From a graph of a whole window to one of a single step, which computes only new rows.

A tensor *flows* if moving the window moves its rows along and changes none. Each step computes
the last rows of every flowing tensor, and a HISTORY keeps as many older ones as its readers need.
An operator that pads in time or mixes all rows ends the flow: it reads a whole history, and it and
all after it are computed afresh. If that is the first operator, the result is a sliding window.
Causal padding does not end the flow if the outputs never see it, as when only the last row is used.
"""

import math
from dataclasses import dataclass, replace

from harken.compiler.geometry import SLIDING, slides
from harken.compiler.graph import Graph, Operator, Tensor, integers, reshaping
from harken.compiler.lowering.binary import BINARY
from harken.compiler.lowering.pooling import REDUCTIONS
from harken.compiler.lowering.tables import UNARY
from harken.compiler.simplify import along, simplify, slice_ranges, slicing
from harken.errors import HarkenError

_PADS = ("PAD", "PADV2")


@dataclass(frozen=True)
class _Reach:
    """Output row i is made from `span` input rows, starting at first + i * stride."""

    first: int = 0
    stride: int = 1
    span: int = 1


def _time_axis(tensor: Tensor) -> int:
    return next((axis for axis, size in enumerate(tensor.shape) if size > 1), 0)


def _length(tensor: Tensor) -> int:
    return tensor.shape[_time_axis(tensor)] if tensor.shape else 1


def frame_count(graph: Graph, bands: int | None) -> int:
    """The frames in the input. A flat input is cut by `bands`, or else by its first reshape."""
    (source,) = graph.inputs
    if bands is not None:
        has_frames = len(source.shape) > 2 and source.shape[1] > 1
        if (
            bands < 1
            or source.size % bands
            or (has_frames and math.prod(source.shape[2:]) != bands)
        ):
            raise HarkenError(
                f"{graph.name} takes input of shape {source.shape}, not frames of {bands} bands "
                "with time as the first axis after the batch; use the features it was trained on"
            )
        return source.size // bands
    if len(source.shape) > 2:
        return source.shape[1] if source.shape[0] == 1 else 1
    reshapes = (op for op in graph.operators if op.kind == "RESHAPE" and source in op.inputs)
    shape = next((op.output.shape for op in reshapes), ())
    return shape[1] if len(shape) > 2 and shape[0] == 1 else 1


def _reach(op: Operator, flowing: dict[Tensor, int]) -> _Reach | None:
    """None if the operator needs whole windows."""
    moving = [tensor for tensor in op.inputs if tensor.data is None]
    if not moving or any(tensor not in flowing for tensor in moving):
        return None
    source, output = moving[0], op.output
    axis, rank, length = _time_axis(source), len(source.shape), _length(source)
    if any((flowing[each], _length(each)) != (flowing[source], length) for each in moving):
        return None
    if op.kind == "STRIDED_SLICE":
        rows = slice_ranges(op)[axis]
        return _Reach(rows.start, rows.step) if rows.step > 0 else None
    if op.kind in SLIDING and axis in (1, 2):
        slide = slides(op)[axis - 1]
        return None if slide.before or slide.after else _Reach(0, slide.stride, slide.span)
    if op.kind in _PADS and not op.constant(1)[:axis].any() and not op.constant(1)[axis, 1]:
        return _Reach(-int(op.constant(1)[axis, 0]))
    if output.size == 1 or _length(output) != length:
        return None
    if op.kind in BINARY:
        back = _time_axis(output) - len(output.shape)
        by_row = all(
            _time_axis(each) - len(each.shape) == back
            if each in moving
            else math.prod(each.shape[back:][:1] if len(each.shape) >= -back else ()) == 1
            for each in op.inputs
        )
    elif op.kind == "FULLY_CONNECTED":
        by_row = source.size // length % op.inputs[1].shape[1] == 0
    elif op.kind == "CONCATENATION":
        by_row = op.options["axis"] % rank > axis and moving == op.inputs
    elif op.kind in REDUCTIONS:
        by_row = axis not in op.axes(1, rank)
    elif op.kind == "TRANSPOSE":
        by_row = op.axes(1, rank)[_time_axis(output)] == axis
    elif op.kind == "SOFTMAX":
        by_row = axis < rank - 1
    else:
        by_row = op.kind in UNARY or op.kind == "RESHAPE"
    return _Reach() if by_row else None


def _with_rows(tensor: Tensor, axis: int, count: int) -> Tensor:
    return tensor.like((*tensor.shape[:axis], count, *tensor.shape[axis + 1 :]))


class _Stepper:
    def __init__(self, graph: Graph, hop: int) -> None:
        self.graph = graph
        self.operators: list[Operator] = []
        self.strides: dict[Tensor, int] = {}
        """The frames between two rows of each flowing tensor."""
        self.reaches: dict[Operator, _Reach] = {}
        ends: set[Operator] = set()
        while seen := self._follow_flow(ends):
            ends |= seen
        self.step = math.lcm(hop, *self.strides.values())
        self.oldest = {tensor: _length(tensor) - self._new(tensor) for tensor in self.strides}
        """The first row of each flowing tensor that a step reads."""
        reads = [(each, self._reads(op, each)) for op in graph.operators for each in op.inputs]
        for tensor, rows in reads + [(each, range(_length(each))) for each in graph.outputs]:
            if tensor in self.oldest:
                self.oldest[tensor] = min(self.oldest[tensor], rows.start)
        self.kept: dict[Tensor, Tensor] = {}

    def _follow_flow(self, ends: set[Operator]) -> set[Operator]:
        """Follow it up to `ends`, and return the pads in it whose padding reaches an output."""
        self.strides, self.reaches = {self.graph.inputs[0]: 1}, {}
        for op in self.graph.operators:
            if op not in ends and (reach := _reach(op, self.strides)):
                self.reaches[op] = reach
                if op.kind not in (*SLIDING, "STRIDED_SLICE") or self._rows_out(op) > 1:
                    self.strides[op.output] = self.strides[self._source(op)] * reach.stride
        first_used, seen = dict.fromkeys(self.graph.outputs, 0), set()
        for op in reversed(self.graph.operators):
            reach, used = self.reaches.get(op), first_used.get(op.output, 0)
            first = reach.first + reach.stride * used * (op.output in self.strides) if reach else 0
            if first < 0:
                seen.add(op)
            for tensor in op.inputs:
                first_used[tensor] = min(first_used.get(tensor, _length(tensor)), max(first, 0))
        return seen

    def _source(self, op: Operator) -> Tensor:
        return next(tensor for tensor in op.inputs if tensor in self.strides)

    def _rows_out(self, op: Operator) -> int:
        return op.output.shape[_time_axis(self._source(op))]

    def _new(self, tensor: Tensor) -> int:
        return self.step // self.strides[tensor]

    def _reads(self, op: Operator, tensor: Tensor) -> range:
        """Rows by their number in the window; older ones than that are negative."""
        if not (reach := self.reaches.get(op)):
            return range(_length(tensor))
        flows = op.output in self.strides
        length, count = (_length(op.output), self._new(op.output)) if flows else (1, 1)
        last = reach.first + (length - 1) * reach.stride
        return range(last - (count - 1) * reach.stride, last + reach.span)

    def _add(self, op: Operator) -> Tensor:
        self.operators.append(op)
        return op.output

    def _remember(self, tensor: Tensor, new: Tensor) -> None:
        axis, count = _time_axis(tensor), _length(tensor) - self.oldest[tensor]
        if count > self._new(tensor):
            options = {"axis": axis, "initial": None}
            new = self._add(Operator("HISTORY", [new], [_with_rows(tensor, axis, count)], options))
        self.kept[tensor] = new

    def _rows(self, tensor: Tensor, rows: range) -> Tensor:
        if tensor not in self.kept:
            return tensor
        kept, axis, oldest = self.kept[tensor], _time_axis(tensor), self.oldest[tensor]
        if len(rows) == kept.shape[axis]:
            return kept
        part = range(rows.start - oldest, rows.stop - oldest)
        return self._add(slicing(kept, along(kept, axis, part)))

    def _step_of(self, op: Operator) -> None:
        inputs = [self._rows(each, self._reads(op, each)) for each in op.inputs]
        output = op.output
        if output in self.strides:
            output = _with_rows(output, _time_axis(output), self._new(output))
        if op.kind == "RESHAPE":
            step = reshaping(inputs[0], output)
        elif op.kind == "STRIDED_SLICE" and op in self.reaches:
            ranges, axis = slice_ranges(op), _time_axis(op.inputs[0])
            ranges[axis] = range(0, inputs[0].shape[axis], ranges[axis].step)
            step = slicing(inputs[0], ranges, output)
        else:
            if op.kind in _PADS and op in self.reaches:
                padding = op.constant(1).copy()
                padding[_time_axis(op.inputs[0])] = 0
                inputs[1] = integers(padding)
            step = replace(op, inputs=inputs, outputs=[output])
        self._add(replace(step, place=op.place))
        if op.output in self.strides:
            self._remember(op.output, output)

    def step_graph(self) -> Graph:
        (window,) = self.graph.inputs
        frames = _with_rows(window, 1, self.step)
        self._remember(window, frames)
        for op in self.graph.operators:
            self._step_of(op)
        outputs = [self._rows(each, range(_length(each))) for each in self.graph.outputs]
        return replace(self.graph, inputs=[frames], outputs=outputs, operators=self.operators)


def step_graph(graph: Graph, frames: int, hop: int = 1) -> Graph:
    """One step of a stateless graph whose input is `frames` long: input [1, step frames, bands].

    A step is the total stride, or the least multiple of both it and `hop`. Its output is that of
    the window which ends with the newest frame.
    """
    (source,) = graph.inputs
    window = source.like((1, frames, source.size // frames))
    operators = [reshaping(window, source), *graph.operators]
    graph = simplify(replace(graph, inputs=[window], operators=operators))
    return graph if frames == 1 else _Stepper(graph, hop).step_graph()
