"""A .tflite model as users hold it: run it, stream it, or turn it into C."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from harken.compiler.generate import SILENCE, GeneratedNetwork, generate
from harken.compiler.graph import Array, Graph, Operator, Tensor, blaming, check
from harken.compiler.history import unfold_histories
from harken.compiler.lowering import lower
from harken.compiler.memory import plan_memory
from harken.compiler.pool_first import pool_first
from harken.compiler.reader import read_graph
from harken.compiler.simplify import simplify
from harken.compiler.streaming import frame_count, step_graph
from harken.compiler.views import Region
from harken.csource import Sources, render
from harken.documents import read_bytes
from harken.errors import HarkenError
from harken.parallel import ordered_map
from harken.toolchain import Program

_CALL_BYTES = 1 << 18
"""About the most that one call of a program takes or gives, so that an emulator has room."""
_THREAD_MACS = 100_000_000
"""A few milliseconds of work."""


class Network:
    """An int8 graph with one input. Making one refuses whatever cannot be compiled."""

    def __init__(self, graph: Graph) -> None:
        if len(graph.inputs) != 1 or not graph.outputs:
            raise HarkenError(
                f"{graph.name} has {len(graph.inputs)} inputs and {len(graph.outputs)} outputs; "
                "convert a model with one of each, which keeps any state in resource variables"
            )
        self.graph = simplify(graph)
        # With nothing to remember, the input's memory is free once it has been read.
        region = Region.STATE if self.stateful else Region.SCRATCH
        self._schedule = lower(self.graph, region)
        self._reordered = pool_first(self.graph)
        if self._reordered is not self.graph:
            self._schedule = lower(self._reordered, region)
        with blaming(graph, Operator("the input or output", [], [])):
            ends = (*graph.inputs, *graph.outputs)
            check(all(end.scales and end.dtype in ("int8", "uint8") for end in ends), "not int8")
        self._programs: dict[tuple[object, ...], tuple[GeneratedNetwork, Program]] = {}

    @classmethod
    def from_bytes(cls, data: bytes, name: str = "model") -> "Network":
        graph = read_graph(data, name)
        if len(graph.outputs) > 1:
            raise HarkenError(
                f"{name} has {len(graph.outputs)} outputs; convert a model with one, "
                "which keeps any state in resource variables"
            )
        return cls(graph)

    @classmethod
    def from_tflite(cls, path: str | Path) -> "Network":
        return cls.from_bytes(read_bytes(Path(path)), str(path))

    @property
    def input(self) -> Tensor:
        return self.graph.inputs[0]

    @property
    def output(self) -> Tensor:
        return self.graph.outputs[0]

    @property
    def stateful(self) -> bool:
        """Whether the graph keeps its own state, as microWakeWord's do."""
        return self.graph.stateful

    def generate(
        self, name: str, stream: bool = True, bands: int | None = None, hop: int = 1
    ) -> GeneratedNetwork:
        """NAME_network.h and .c. Without `stream`, a step is a whole window.

        `bands` is the size of a frame: it is checked, and says how to cut a flat input.
        A step takes a multiple of `hop` frames, which makes a sliding window cheaper.
        """
        window = frame_count(self.graph, bands)
        schedule, step = self._schedule, window
        if stream and not self.stateful:
            graph = step_graph(self._reordered, window, hop)
            schedule, step = lower(graph), graph.inputs[0].shape[1]
        return generate(plan_memory(schedule), name, self.graph, (step, window))

    def run(self, inputs: ArrayLike, on: str = "host", compiler: str = "zig") -> Array:
        """The output for each of a stack of inputs, taken in order from a fresh state."""
        return self._outputs(self._execute(self._stack(inputs), on, compiler, stream=False))

    def stream(self, frames: ArrayLike, on: str = "host", compiler: str = "zig") -> Array:
        """The output of the window at each multiple of the total stride, computed step by step."""
        frames = self._checked(frames)
        if frames.ndim < 2:
            raise HarkenError(f"frames are an array [count, bands], not of shape {frames.shape}")
        bands = int(np.prod(frames.shape[1:]))
        generated, _ = self._program(on, compiler, True, bands)
        step, window = generated.step_frames, generated.window_frames
        # Silence in front makes a step end where the first window does.
        lead = np.full(-window % step * bands, SILENCE, np.int8)
        values = np.concatenate([lead, frames.view(np.int8).ravel()])
        steps = values[: values.size - values.size % (step * bands)].reshape(-1, step * bands)
        return self._outputs(
            self._execute(steps, on, compiler, True, bands)[(window - 1) // step :]
        )

    def trace(self, inputs: ArrayLike, on: str = "host") -> dict[Tensor, Array]:
        """As `run`, but the stack of every tensor that an operator of the file computes."""
        computed = (each for op in self.graph.operators for each in op.outputs)
        tensors = [each for each in computed if each.index is not None]
        return _values_of(self.graph, tensors, self._stack(inputs), on)

    def stateful_graph(self, bands: int | None = None) -> Graph:
        """One step, with its state in resource variables that start as the response to silence."""
        if self.stateful:
            return self.graph
        graph = step_graph(self.graph, frame_count(self.graph, bands))
        histories = [op.output for op in graph.operators if op.kind == "HISTORY"]
        silence = np.full((1, graph.inputs[0].size), SILENCE, np.int8)
        values = _values_of(graph, [*histories, *graph.outputs], silence, "host")
        return unfold_histories(graph, {tensor: stack[0] for tensor, stack in values.items()})

    def _checked(self, values: ArrayLike) -> Array:
        array, limits = np.asarray(values), np.iinfo(self.input.dtype)
        fits = (
            array.dtype == self.input.dtype
            or not array.size
            or (
                array.dtype.kind in "iu" and limits.min <= array.min() and array.max() <= limits.max
            )
        )
        if not fits:
            raise HarkenError(
                f"{self.graph.name} takes {self.input.dtype} values, not {array.dtype}; quantise "
                f"them with scale {self.input.scale:g} and zero point {self.input.zero_point}"
            )
        return np.ascontiguousarray(array, self.input.dtype)

    def _stack(self, inputs: ArrayLike) -> Array:
        """A row for each input. Axes of size 1, such as the batch, may be left out."""
        array = self._checked(inputs)
        given, wanted = (
            [n for n in shape if n != 1] for shape in (array.shape[1:], self.input.shape)
        )
        if given != wanted and array.size:
            raise HarkenError(
                f"{self.graph.name} takes a stack of inputs of shape {self.input.shape}, "
                f"not an array of shape {array.shape}"
            )
        return array.reshape(-1, self.input.size)

    def _program(
        self, on: str, compiler: str, stream: bool, bands: int | None
    ) -> tuple[GeneratedNetwork, Program]:
        key = (on, compiler, stream, bands)
        if key not in self._programs:
            generated = self.generate("model", stream, bands)
            self._programs[key] = generated, Program(program_sources(generated), on, compiler)
        return self._programs[key]

    def _execute(
        self, steps: Array, on: str, compiler: str, stream: bool, bands: int | None = None
    ) -> Array:
        generated, program = self._program(on, compiler, stream, bands)
        macs = len(steps) * sum(layer.macs for layer in generated.layers)
        if on != "host" or self.stateful or macs < 2 * _THREAD_MACS:
            return run_steps(program, generated, steps)
        # Nothing older than a window matters, so threads can share the steps, with that overlap.
        overlap = (generated.window_frames - 1) // generated.step_frames
        share = max(len(steps) * _THREAD_MACS // macs, 16 * overlap, 1)

        def part(first: int) -> Array:
            start = max(first - overlap, 0)
            return run_steps(program, generated, steps[start : first + share])[first - start :]

        return np.concatenate(list(ordered_map(part, range(0, len(steps), share))))

    def _outputs(self, rows: Array) -> Array:
        return rows.view(self.output.dtype).reshape(-1, *self.output.shape)


def program_sources(generated: GeneratedNetwork) -> Sources:
    """For harken.toolchain.Program: the inputs of any number of steps in, their outputs out."""
    name = generated.name
    program = render("harken.compiler", "program.c.j2", name=name, NAME=name.upper())
    return generated.sources | {"program.c": program}


def run_steps(program: Program, generated: GeneratedNetwork, steps: Array) -> Array:
    """From a row of input for each step to a row of int8 output, starting afresh."""
    outputs = np.empty((len(steps), generated.outputs), np.int8)
    count = max(_CALL_BYTES // max(steps.shape[1], generated.outputs), 1)
    with program.start() as session:
        for first in range(0, len(steps), count):
            part = outputs[first : first + count]
            result = session.run(steps[first : first + count].tobytes(), part.size)
            part[:] = np.frombuffer(result, np.int8).reshape(part.shape)
    return outputs


def _values_of(graph: Graph, tensors: list[Tensor], steps: Array, on: str) -> dict[Tensor, Array]:
    network = Network(replace(graph, outputs=tensors))
    rows = network._execute(steps, on, "zig", stream=False)
    columns = np.split(rows, np.cumsum([each.size for each in tensors[:-1]]), axis=1)
    return {
        tensor: values.view(tensor.dtype).reshape(-1, *tensor.shape)
        for tensor, values in zip(tensors, columns, strict=True)
    }
