"""The place in the generated file where one core's code for one layer goes."""

import textwrap
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from harken.compiler.graph import Array
from harken.compiler.layers import Layer, Lookup, Prime, Scaling, Shift, Sliding, Softmax
from harken.compiler.views import Buffer, Region, View
from harken.csource import c_array

_LONG_RUN = 8


def padded(values: Array, *multiples: int) -> Array:
    """With zeros that make each of the last axes a multiple."""
    every = (1,) * (values.ndim - len(multiples)) + multiples
    return np.pad(values, [(0, -n % m) for n, m in zip(values.shape, every, strict=True)])


def c_table(name: str, values: Array) -> str:
    """A constant array of the values' type, aligned to a word."""
    numbers = c_array(values.ravel().tolist())
    return f"static const {values.dtype}_t {name}[] HARKEN_ALIGNED(4) = {numbers};"


def c_struct(c_type: str, name: str, **members: object) -> str:
    text = ", ".join(f".{member}={value}" for member, value in members.items())
    lines = textwrap.fill(text, 80).replace("=", " = ")
    return f"static const {c_type} {name} = {{\n{textwrap.indent(lines, '    ')}}};"


def window_members(layer: Sliding) -> dict[str, int]:
    sizes = zip(
        ("height", "width", "rows", "columns", "channels"), layer.patches.shape, strict=True
    )
    steps = zip(
        ("y_step", "x_step", "row_step", "column_step"), layer.patches.strides, strict=False
    )
    return dict([*sizes, *steps], outputs=layer.output.shape[-1])


def as_words(*parts: Array) -> Array:
    """The little-endian bytes of the arrays in turn, each padded with zeros to whole words."""
    pieces = [np.ascontiguousarray(part).tobytes() for part in parts]
    return np.frombuffer(b"".join(piece + bytes(-len(piece) % 4) for piece in pieces), np.int32)


@dataclass
class Site:
    """A kernel chooser asks this for pointers, tables and memory, and returns C statements."""

    name: str
    """Unique to the layer, and a prefix for its symbols."""
    constants: dict[Buffer, str]
    shared_names: dict[str, str]
    shared_prefix: str
    work_address: int = 0
    work_bytes: int = 0
    definitions: list[str] = field(default_factory=list)

    def pointer(self, view: View) -> str:
        """An `int8_t *` to the view's first element. Every region starts on a word."""
        if view.buffer.region is Region.CONSTANT:
            return f"{self.constants[view.buffer]} + {view.offset}"
        return f"{view.buffer.region.name.lower()} + {view.address}"

    def ends(self, layer: Lookup | Softmax | Shift | Prime) -> str:
        """The arguments that say where a layer reads and writes."""
        return f"{self.pointer(layer.source)}, {self.pointer(layer.output)}"

    def table(self, role: str, values: Array) -> str:
        """The name of a new constant array."""
        self.definitions.append(c_table(f"{self.name}_{role}", values))
        return f"{self.name}_{role}"

    def struct(self, c_type: str, role: str, **members: object) -> str:
        """The address of a new constant structure."""
        self.definitions.append(c_struct(c_type, f"{self.name}_{role}", **members))
        return f"&{self.name}_{role}"

    def shared(self, definition: str) -> str:
        """The name of a function that all layers with the same definition share.

        Write `$name` in it for that name. This is how a specialised kernel is paid for once.
        """
        fresh = f"{self.shared_prefix}_{len(self.shared_names)}"
        return self.shared_names.setdefault(definition, fresh)

    def work(self, size: int) -> str:
        """A `void *` to `size` more word-aligned bytes, which are this layer's while it runs."""
        address = self.work_address + self.work_bytes
        self.work_bytes += size + -size % 4
        return f"(void *)(scratch + {address})"

    def window(self, layer: Sliding) -> str:
        """The address of the layer's harken_window_t."""
        return self.struct("harken_window_t", "window", **window_members(layer))

    def scale(self, scaling: Scaling) -> str:
        """The address of the harken_scale_t of a scaling that all channels share."""
        return self.struct(
            "harken_scale_t",
            "scale",
            bias=scaling.bias.item(),
            multiplier=scaling.multiplier.item(),
            shift=scaling.shift.item(),
            zero_point=scaling.zero_point,
        )

    def loops(self, views: list[View], statement: Callable[..., str], inner_axes: int = 1) -> str:
        """Loops over all but the last axes of views of one shape, about statement(*pointers)."""
        outer = [(axis, size) for axis, size in enumerate(views[0].shape[:-inner_axes]) if size > 1]
        pointers = [
            self.pointer(view)
            + "".join(
                f" + i{axis} * {view.strides[axis]}" for axis, _ in outer if view.strides[axis]
            )
            for view in views
        ]
        text = statement(*pointers)
        # Left alone, a compiler spends kilobytes on unrolling rows that gain nothing from it.
        hint = "HARKEN_UNROLL(1)\n" if views[0].shape[-1] >= _LONG_RUN else ""
        for axis, size in reversed(outer):
            text = f"{hint}for (int32_t i{axis} = 0; i{axis} < {size}; ++i{axis}) {{\n" + (
                textwrap.indent(text, "    ") + "\n}"
            )
        return text


Chooser = Callable[[Layer, Site], str | None]
"""C statements that do the layer's work. To decline: None, having asked the site for nothing."""
