"""How far a layer's output may overlap an input that nothing reads afterwards.

This rests on the order in which every kernel works. A sliding layer takes its pixels in turn, and
may go back over the last two. A copy takes its runs in turn. A layer of single elements may take
them in any order, but reads each before it writes the one in the same place.
"""

from functools import reduce

import numpy as np

from harken.compiler.graph import Array
from harken.compiler.layers import Binary, Copy, Layer, Lookup, Sliding
from harken.compiler.views import View

_PIXELS_REDONE = 2


def _extents(view: View, outer_axes: int) -> tuple[Array, Array]:
    """The first byte and the end of the part at each index of the outer axes, in order."""
    axes = list(zip(view.shape, view.strides, strict=True))
    steps = (np.arange(size) * stride for size, stride in axes[:outer_axes])
    origins = np.ravel(reduce(np.add.outer, steps, np.array(view.offset)))
    reaches = [(size - 1) * stride for size, stride in axes[outer_axes:]]
    below, above = sum(min(each, 0) for each in reaches), sum(max(each, 0) for each in reaches)
    return origins + below, origins + above + 1


def clashes(layer: Layer, source: View) -> list[range]:
    """The distances from the source's buffer up to the output's at which unread bytes are lost."""
    output, outer_axes, redone = layer.output, 0, 0
    if isinstance(layer, Sliding):
        outer_axes, redone = 2, _PIXELS_REDONE
    elif isinstance(layer, Copy):
        outer_axes = len(output.shape) - 1
    (starts, ends), (firsts, stops) = _extents(source, outer_axes), _extents(output, outer_axes)
    oldest = np.maximum(np.arange(len(starts)) - redone, 0)
    unread_starts = np.minimum.accumulate(starts[::-1])[::-1][oldest]
    unread_ends = np.maximum.accumulate(ends[::-1])[::-1][oldest]
    low, high = int((unread_starts - stops).min()) + 1, int((unread_ends - firsts).max())
    if isinstance(layer, Binary | Lookup) and source.contiguous and source.shape == output.shape:
        in_place = source.offset - output.offset
        return [range(low, in_place), range(in_place + 1, high)]
    return [range(low, high)]
