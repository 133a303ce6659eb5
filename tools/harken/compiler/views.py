"""Memory, and strided views of it as NumPy has them. Every element is one byte."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto

from harken.compiler.graph import Array, Shape, check


class Region(Enum):
    SCRATCH = auto()
    STATE = auto()
    CONSTANT = auto()


@dataclass(eq=False)
class Buffer:
    size: int
    region: Region = Region.SCRATCH
    contents: Array | None = field(default=None, repr=False)
    """What a constant holds, or state begins with."""
    address: int = 0
    """Its offset in the region, once memory is planned."""


@dataclass(frozen=True)
class View:
    buffer: Buffer
    offset: int
    shape: Shape
    strides: Shape

    @staticmethod
    def of(buffer: Buffer, shape: Sequence[int], offset: int = 0) -> "View":
        strides = tuple(math.prod(shape[axis + 1 :]) for axis in range(len(shape)))
        return View(buffer, offset, tuple(shape), strides)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def address(self) -> int:
        return self.buffer.address + self.offset

    @property
    def alignment(self) -> int:
        """1, 2 or 4: what divides the address of every run along the last axis."""
        outer = zip(self.shape[:-1], self.strides, strict=False)
        return math.gcd(4, self.address, *(stride for size, stride in outer if size > 1))

    @property
    def contiguous(self) -> bool:
        return self.size == 1 or merged(self)[0].strides == (1,)

    def axes(self, order: Sequence[int]) -> "View":
        """These axes in this order, at index 0 of any other."""
        shape, strides = (tuple(each[i] for i in order) for each in (self.shape, self.strides))
        return replace(self, shape=shape, strides=strides)

    def cut(self, ranges: Sequence[range]) -> "View":
        axes = list(zip(ranges, self.shape, self.strides, strict=True))
        inside = (part and 0 <= part[0] < n and 0 <= part[-1] < n for part, n, _ in axes)
        check(all(inside), "a slice is empty or out of bounds")
        offset = self.offset + sum(part.start * stride for part, _, stride in axes)
        strides = tuple(part.step * stride for part, _, stride in axes)
        return View(self.buffer, offset, tuple(map(len, ranges)), strides)

    def part(self, axis: int, start: int, count: int) -> "View":
        ranges = [range(size) for size in self.shape]
        ranges[axis] = range(start, start + count)
        return self.cut(ranges)

    def broadcast(self, shape: Shape) -> "View":
        extra = len(shape) - len(self.shape)
        axes = list(zip((1,) * extra + self.shape, (0,) * extra + self.strides, shape, strict=True))
        check(all(size in (1, wanted) for size, _, wanted in axes), "the shapes do not broadcast")
        return replace(self, shape=shape, strides=tuple(s if n > 1 else 0 for n, s, _ in axes))

    def reshaped(self, shape: Sequence[int]) -> "View | None":
        """None if that takes a copy."""
        check(math.prod(shape) == self.size, "the sizes differ")
        (source,) = merged(self)
        runs = list(zip(source.shape, source.strides, strict=True))
        strides: list[int] = []
        left, stride = runs.pop()
        for size in reversed(shape):
            if left == 1 and size > 1:
                left, stride = runs.pop()
            if left % size:
                return None
            strides.append(stride)
            left, stride = left // size, stride * size
        return replace(self, shape=tuple(shape), strides=tuple(reversed(strides)))


def merged(*views: View) -> list[View]:
    """Views of one shape, with as few axes as describe them all, but at least one."""
    axes: list[tuple[int, list[int]]] = []
    for axis, size in enumerate(views[0].shape):
        strides = [view.strides[axis] for view in views]
        if size > 1:
            joins = axes and axes[-1][1] == [stride * size for stride in strides]
            axes.append((size * axes.pop()[0] if joins else size, strides))
    axes = axes or [(1, [1] * len(views))]
    shape = tuple(size for size, _ in axes)
    return [
        replace(view, shape=shape, strides=tuple(strides[i] for _, strides in axes))
        for i, view in enumerate(views)
    ]
