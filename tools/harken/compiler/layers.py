"""The few kinds of work that kernels do. Every operator is lowered to these.

No layer pads, and none clamps except to int8: lowering spells both out as layers of their own.
An output is contiguous unless its class says otherwise. It may overlap an input: see overlap.py.
"""

from dataclasses import dataclass, field, fields
from typing import Literal

from harken.compiler.graph import Array
from harken.compiler.views import View


@dataclass(frozen=True)
class Scaling:
    """From an int32 sum to int8: rescale(sum + bias, multiplier, shift) + zero_point, saturated.

    The arrays have a value per output channel. The bias takes in the input's zero point, so sums
    are of raw int8 inputs. A multiplier is in [2^30, 2^31) for a Convolution or Depthwise. Their
    shift is to the right, at most 31, and below 1 only for a scale of a half or more: rarely.
    If zero_point is -128, all negative values saturate, however their halves are rounded.
    """

    bias: Array
    multiplier: Array
    shift: Array
    zero_point: int


@dataclass(eq=False)
class Layer:
    output: View
    place: str = field(default="", kw_only=True)
    """The operator that it comes from."""

    @property
    def views(self) -> dict[str, View]:
        values = ((each.name, getattr(self, each.name)) for each in fields(self))
        return {name: value for name, value in values if isinstance(value, View)}


@dataclass(eq=False)
class Sliding(Layer):
    """Output [height, width, output channels]."""

    patches: View
    """The input as [height, width, rows, columns, channels]; the last stride is 1.

    Axes are merged where strides allow: a single line of pixels has height 1, a single line of
    taps has rows 1.
    """


@dataclass(eq=False)
class Convolution(Sliding):
    """Also a dense layer. Adjacent taps are merged into `channels`, so a contiguous patch is
    [height, width, 1, 1, depth]."""

    weights: Array
    """int8 [output channels, rows * columns * channels]."""
    scaling: Scaling


@dataclass(eq=False)
class Depthwise(Sliding):
    weights: Array
    """int8 [rows * columns, channels]."""
    scaling: Scaling


@dataclass(eq=False)
class MaxPool(Sliding):
    pass


@dataclass(eq=False)
class AveragePool(Sliding):
    """The sum over a patch, divided by a count with halves rounding away from zero.

    Most averages are a SumPool; this is for those with padding, or thousands of taps.
    """

    counts: Array
    """[height, width]: fewer than the taps where the patch holds padding."""


@dataclass(eq=False)
class SumPool(Sliding):
    """The scaled sum over a patch, as in a mean."""

    scaling: Scaling
    """One value for all channels."""


@dataclass(eq=False)
class Binary(Layer):
    """All three views have one shape. The last stride of `a` and of `b` is 1, or 0 to broadcast."""

    a: View
    b: View


@dataclass(frozen=True)
class Addend:
    """rescale((x - zero_point) << 20, multiplier, shift); the shift is not negative."""

    zero_point: int
    multiplier: int
    shift: int


@dataclass(eq=False)
class Add(Binary):
    """An addition in TFLite Micro's own steps, for the few that no LinearAdd equals."""

    addends: tuple[Addend, Addend]
    sign: Literal[1, -1]
    """Of the second addend."""
    scaling: Scaling


@dataclass(eq=False)
class LinearAdd(Binary):
    """(a * factors[0] + b * factors[1] + offset) >> shift, saturated. It fits int32."""

    factors: tuple[int, int]
    offset: int
    shift: int


@dataclass(eq=False)
class Multiply(Binary):
    """The scaled (a - zero_points[0]) * (b - zero_points[1])."""

    zero_points: tuple[int, int]
    scaling: Scaling


@dataclass(eq=False)
class Lookup(Layer):
    source: View
    """Contiguous."""
    table: Array
    """int8 [256], indexed by the source's byte as unsigned."""


@dataclass(eq=False)
class Softmax(Layer):
    source: View
    """Contiguous [rows, classes]."""
    exponentials: Array
    """Q31, indexed by the distance below the row's maximum; 0 past the end."""


@dataclass(eq=False)
class Copy(Layer):
    """Between views of one shape, with any strides."""

    source: View


@dataclass(eq=False)
class Fill(Layer):
    value: int


@dataclass(eq=False)
class Shift(Layer):
    """Drop a history's oldest rows: a copy to a lower address, which may overlap the source."""

    source: View


@dataclass(eq=False)
class Prime(Layer):
    """At start-up only: repeat `source`, the row that follows the output, over all of it."""

    source: View
