"""A TFLite model as plain objects, with the schema's names for operators and options."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from harken.errors import HarkenError

Array = NDArray[Any]
Shape = tuple[int, ...]


@dataclass(eq=False)
class Tensor:
    shape: Shape
    dtype: str = "int8"
    scales: tuple[float, ...] = ()
    zero_points: tuple[int, ...] = ()
    data: Array | None = field(default=None, repr=False)
    name: str = ""
    scale_axis: int = 0
    index: int | None = None
    """Its number in the file that it was read from."""

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def scale(self) -> float:
        return self.scales[0]

    @property
    def zero_point(self) -> int:
        return self.zero_points[0]

    def like(self, shape: Sequence[int]) -> "Tensor":
        """A new computed tensor with the same type and quantisation."""
        return replace(self, shape=tuple(shape), data=None, index=None)

    def holding(self, values: Array) -> "Tensor":
        """A constant with the same type and quantisation."""
        return replace(self.like(values.shape), data=values.astype(self.dtype))


def integers(values: ArrayLike) -> Tensor:
    """A constant such as a shape or a list of axes."""
    data = np.asarray(values, np.int32)
    return Tensor(data.shape, "int32", data=data)


@dataclass(eq=False)
class Operator:
    """A builtin operator, or HISTORY.

    READ_VARIABLE and ASSIGN_VARIABLE have no handle: their option `variable` is its name.
    HISTORY remembers its input: the output is the newest rows along option `axis`. They start as
    option `initial` or, if that is None, as the response to silence.
    """

    kind: str
    inputs: list[Tensor]
    outputs: list[Tensor]
    options: dict[str, Any] = field(default_factory=dict)
    place: str = ""
    """Where the user can find it in the file."""

    @property
    def output(self) -> Tensor:
        (output,) = self.outputs
        return output

    def constant(self, position: int) -> Array:
        data = self.inputs[position].data
        if data is None:
            raise UnsupportedError(f"its input {position} is computed; make it a constant")
        return data

    def axes(self, position: int, rank: int) -> list[int]:
        """A constant input as axes, counted from the first."""
        return [range(rank)[axis] for axis in self.constant(position).ravel().tolist()]


RESHAPES = ("RESHAPE", "EXPAND_DIMS", "SQUEEZE")


def reshaping(source: Tensor, output: Tensor) -> Operator:
    return Operator("RESHAPE", [source, integers(output.shape)], [output])


@dataclass
class Graph:
    inputs: list[Tensor]
    outputs: list[Tensor]
    operators: list[Operator]
    variables: dict[str, Tensor] = field(default_factory=dict)
    """The first value of each resource variable that has one."""
    name: str = "model"

    @property
    def stateful(self) -> bool:
        return any(op.kind == "HISTORY" or "variable" in op.options for op in self.operators)


class UnsupportedError(Exception):
    """Something valid that Harken does not compile. The text gives the cause and the cure."""


MALFORMED = (ValueError, LookupError, TypeError, ArithmeticError, AttributeError)
"""What Python raises when a model's numbers do not fit together."""


def check(condition: object, fault: str) -> None:
    if not condition:
        raise ValueError(fault)


@contextmanager
def blaming(graph: Graph, op: Operator) -> Iterator[None]:
    """Turn trouble with an operator into a message that names the file and the place."""
    where = f"{graph.name}: {op.place or op.kind}"
    try:
        yield
    except UnsupportedError as error:
        raise HarkenError(f"{where} is not supported: {error}") from None
    except MALFORMED as error:
        raise HarkenError(f"{where} is malformed ({error}); convert the model again") from error
