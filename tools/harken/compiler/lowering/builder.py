"""What lowering has made so far, and the steps that operators share."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from harken.compiler.fixed_point import nearest, single
from harken.compiler.geometry import slides
from harken.compiler.graph import Array, Graph, Operator, Shape, Tensor, UnsupportedError, check
from harken.compiler.layers import Copy, Fill, Layer, Lookup
from harken.compiler.reader import MAX_BYTES
from harken.compiler.views import Buffer, Region, View, merged

BYTE_VALUES = np.arange(256).astype(np.int8).astype(np.int64)
"""The int8 value of each index of a Lookup's table."""

_ACTIVATIONS = {0: (None, None), 1: (0, None), 2: (-1, 1), 3: (0, 6)}


def quantised_range(tensor: Tensor, low: float | None, high: float | None) -> tuple[int, int]:
    def quantised(real: float | None, default: int) -> int:
        if real is None:
            return default
        return max(-128, min(127, tensor.zero_point + nearest(single(real / tensor.scale))))

    return quantised(low, -128), quantised(high, 127)


class Builder:
    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.layers: list[Layer] = []
        self.last_layers: list[Layer] = []
        """Run when the step's output has been read."""
        self.variables: dict[str, View] = {}
        self.place = ""
        self._views: dict[Tensor, View] = {}

    def add(self, layer: Layer) -> View:
        layer.place = self.place
        self.layers.append(layer)
        return layer.output

    def new(self, shape: Sequence[int], region: Region = Region.SCRATCH) -> View:
        check(0 < math.prod(shape) <= MAX_BYTES, "a tensor is empty or too large")
        return View.of(Buffer(math.prod(shape), region), shape)

    def view(self, tensor: Tensor) -> View:
        if tensor not in self._views:
            if tensor.data is None:
                raise ValueError("it reads a tensor that nothing has written")
            self._views[tensor] = self.new(tensor.shape, Region.CONSTANT)
            self._views[tensor].buffer.contents = tensor.data.view(np.int8)
        return self._views[tensor]

    def define(self, tensor: Tensor, view: View) -> None:
        check(tensor.data is None and tensor not in self._views, "it overwrites a tensor")
        self._views[tensor] = self.reshaped(view, tensor.shape)

    def define_activated(self, op: Operator, view: View) -> None:
        """The converter fits the output's range to a fused ReLU, so saturation usually is one."""
        activation = op.options.get("fusedActivationFunction", 0)
        if activation not in _ACTIVATIONS:
            raise UnsupportedError("its fused activation is no ReLU; make that a layer of its own")
        limits = quantised_range(op.output, *_ACTIVATIONS[activation])
        self.define(op.output, self.looked_up(view, BYTE_VALUES.clip(*limits)))

    def looked_up(self, source: View, table: Array) -> View:
        table = table.astype(np.int8)
        if np.array_equal(table, BYTE_VALUES):
            return source
        return self.add(Lookup(self.new(source.shape), self.contiguous(source), table))

    def copy(self, output: View, source: View) -> None:
        check(output.shape == source.shape, "the shapes do not fit together")
        self.add(Copy(*merged(output, source)))

    def copied(self, source: View) -> View:
        output = self.new(source.shape)
        self.copy(output, source)
        return output

    def contiguous(self, source: View) -> View:
        return source if source.contiguous else self.copied(source)

    def with_adjacent_channels(self, source: View) -> View:
        return source if source.shape[-1] == 1 or source.strides[-1] == 1 else self.copied(source)

    def reshaped(self, source: View, shape: Sequence[int]) -> View:
        return source.reshaped(shape) or View.of(self.copied(source).buffer, shape)

    def padded(self, source: View, padding: Sequence[Sequence[int]], value: int) -> View:
        axes = list(zip(source.shape, padding, strict=True))
        if not any(map(any, padding)):
            return source
        output = self.new([before + size + after for size, (before, after) in axes])
        inside = output.cut([range(before, before + size) for size, (before, _) in axes])
        (runs,) = merged(inside)
        if len(runs.shape) > 2 or runs.strides[-1] != 1:
            self.add(Fill(View.of(output.buffer, [output.size]), value))
            self.copy(inside, source)
            return output
        # Last rows first, and the padding after them, so that the source can grow where it lies.
        views = merged(inside, source)
        order = [range(size)[::-1] for size in views[0].shape[:-1]] + [range(views[0].shape[-1])]
        self.copy(*(view.cut(order) for view in views))
        (count, length), step = (1, *runs.shape)[-2:], runs.strides[0]
        if count > 1:
            shape = (count - 1, step - length)
            gap = self.new(shape[1:], Region.CONSTANT)
            gap.buffer.contents = np.full(gap.size, value, np.int8)
            gaps = View(output.buffer, runs.offset + length, shape, runs.strides)
            self.copy(gaps, gap.broadcast(shape))
        end = runs.offset + (count - 1) * step + length
        for offset, size in [(0, runs.offset), (end, output.size - end)]:
            if size:
                self.add(Fill(View.of(output.buffer, [size], offset), value))
        return output

    def patches(self, op: Operator, source: View, padding_value: int) -> View:
        """[batch, height, width, rows, columns, channels] of a convolution or a pool."""
        y, x = slides(op)
        padding = [(0, 0), (y.before, y.after), (x.before, x.after), (0, 0)]
        source = self.with_adjacent_channels(self.padded(source, padding, padding_value))
        (batch, _, _, channels), (image, row, column, _) = source.shape, source.strides
        shape = (batch, y.outputs, x.outputs, y.taps, x.taps, channels)
        check(op.output.shape[:-1] == shape[:3], "the output has the wrong shape")
        steps = (row * y.stride, column * x.stride, row * y.dilation, column * x.dilation)
        return replace(source, shape=shape, strides=(image, *steps, 1))

    def planes(
        self, patches: View, pixel_axes: int, output: View, *, merge_channels: bool = False
    ) -> list[tuple[View, View]]:
        """(output, patches) of as few Sliding layers as do the work: one, but for a batch."""
        rank = len(patches.shape)
        (pixels,) = merged(patches.axes(range(pixel_axes)))
        if len(pixels.shape) > 2:
            count = patches.shape[0]
            check(count <= 256, "the batch is too large")
            output = self.reshaped(output, (count, output.size // count))
            images = (
                (patches.part(0, i, 1).axes(range(1, rank)), output.part(0, i, 1))
                for i in range(count)
            )
            return [
                plane
                for image, part in images
                for plane in self.planes(image, pixel_axes - 1, part, merge_channels=merge_channels)
            ]
        channels = patches.shape[-1]
        (taps,) = merged(patches.axes(range(pixel_axes, rank - 1)))
        if merge_channels and taps.strides[-1] == channels:
            channels *= taps.shape[-1]
            taps = taps.axes(range(len(taps.shape) - 1))
        check(len(taps.shape) <= 2, "it reduces too many separate axes")

        def pair(values: Shape, filler: int) -> Shape:
            return (filler, filler, *values)[-2:]

        shape = (*pair(pixels.shape, 1), *pair(taps.shape, 1), channels)
        strides = (*pair(pixels.strides, 0), *pair(taps.strides, 0))
        # A stride that is never taken is 0, so that equal work is described equally.
        strides = (*(s if n > 1 else 0 for n, s in zip(shape, strides, strict=False)), 1)
        output = self.reshaped(output, (*shape[:2], output.size // pixels.size))
        return [(output, replace(patches, shape=shape, strides=strides))]
