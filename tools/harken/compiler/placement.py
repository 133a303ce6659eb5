"""Addresses for buffers in as little memory as a short search finds."""

from collections.abc import Iterator
from dataclasses import dataclass

from harken.compiler.views import Buffer

Clashes = dict[Buffer, list[tuple[Buffer, range]]]
"""For each buffer, the distances above other buffers at which it must not start."""

_MOST_LAYOUTS, _EFFORT = 24, 200_000
"""The search keeps fewer layouts as the pairs of buffers grow, down to a greedy one."""


def word_aligned(size: int) -> int:
    return -(-size // 4) * 4


@dataclass(frozen=True)
class _Layout:
    addresses: dict[Buffer, int]
    """Of either sign: a layout grows both ways."""
    low: int
    high: int

    def places(self, buffer: Buffer, clashes: Clashes) -> Iterator[int]:
        """Where the buffer touches another, or an end of the layout."""
        barred = sorted(
            (word_aligned(at + distances.start), word_aligned(at + distances.stop))
            for other, distances in clashes[buffer]
            if (at := self.addresses.get(other)) is not None
        )
        runs: list[list[int]] = []
        for start, stop in barred:
            if runs and start <= runs[-1][1]:
                runs[-1][1] = max(runs[-1][1], stop)
            else:
                runs.append([start, stop])
        for end in (self.low, self.high - word_aligned(buffer.size)):
            if not any(start <= end < stop for start, stop in runs):
                yield end
        for start, stop in runs:
            yield from (start - 4, stop)


def _search(order: list[Buffer], clashes: Clashes) -> _Layout:
    """Adds each buffer in turn to the smallest layouts so far."""
    count = min(_EFFORT // (len(order) ** 2 + 1) + 1, _MOST_LAYOUTS)
    layouts = [_Layout({}, 0, 0)]
    for buffer in order:
        choices: dict[tuple[int, int], tuple[_Layout, int, int, int]] = {}
        for layout in layouts:
            for at in layout.places(buffer, clashes):
                low, high = min(layout.low, at), max(layout.high, at + word_aligned(buffer.size))
                choices.setdefault((high - low, at - low), (layout, at, low, high))
        layouts = [
            _Layout(layout.addresses | {buffer: at}, low, high)
            for layout, at, low, high in map(choices.__getitem__, sorted(choices)[:count])
        ]
    return layouts[0]


def place(clashes: Clashes) -> None:
    """Sets the addresses. The buffers come in order of birth."""
    orders = (list(clashes), sorted(clashes, key=lambda each: -each.size))
    best = min((_search(order, clashes) for order in orders), key=lambda x: x.high - x.low)
    for buffer, address in best.addresses.items():
        buffer.address = address - best.low
