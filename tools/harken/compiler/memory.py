"""The static memory plan: which copies can go, and where every buffer lies."""

from collections import Counter
from dataclasses import dataclass, replace

from harken.compiler.layers import Copy, Layer
from harken.compiler.lowering import Schedule
from harken.compiler.views import Buffer, Region, View

SLACK = 16
"""A kernel may read, but not use or write, this many bytes past the end of any input."""


def word_aligned(size: int) -> int:
    return -(-size // 4) * 4


@dataclass
class Plan:
    schedule: Schedule
    state: list[Buffer]
    state_bytes: int
    scratch_used: dict[Layer, int]
    """The end of the tensors that are alive during each layer. Its work area follows."""


def _can_be_made_in_place(copy: Copy, schedule: Schedule, settled: set[Buffer]) -> bool:
    """Whether the source can be written straight to where it would be copied."""
    source, target = copy.source, copy.output
    if not (source.contiguous and target.contiguous and source.size == source.buffer.size):
        return False
    if target.buffer in settled or source.buffer is target.buffer:
        return False
    if source.buffer is schedule.input.buffer:
        return target.buffer.region is Region.STATE and schedule.input.size == source.buffer.size
    return source.buffer.region is Region.SCRATCH


def _drop_copies(schedule: Schedule) -> Schedule:
    # A variable, unlike a history, is overwritten, and only at the place of its copy.
    histories = {layer.output.buffer for layer in schedule.last_layers}
    variables = {
        layer.output.buffer
        for layer in schedule.layers
        if layer.output.buffer.region is Region.STATE and layer.output.buffer not in histories
    }
    moves: dict[Buffer, View] = {}

    def moved(view: View) -> View:
        while target := moves.get(view.buffer):
            view = replace(view, buffer=target.buffer, offset=target.offset + view.offset)
        return view

    def relocated(layer: Layer) -> Layer:
        changed = replace(layer)
        vars(changed).update({name: moved(view) for name, view in layer.views.items()})
        return changed

    kept = []
    for layer in schedule.layers:
        copy = relocated(layer)
        if isinstance(copy, Copy) and _can_be_made_in_place(copy, schedule, variables):
            moves[copy.source.buffer] = copy.output
        else:
            kept.append(layer)
    return Schedule(
        moved(schedule.input),
        [moved(view) for view in schedule.outputs],
        [relocated(layer) for layer in kept],
        schedule.last_layers,
    )


def _addresses(lives: dict[Buffer, range], order: list[Buffer], limit: int) -> dict[Buffer, int]:
    """Each buffer in turn at an end of `limit` bytes if one is free, else as low as it fits."""
    addresses: dict[Buffer, int] = {}
    for buffer in order:
        life, size = lives[buffer], word_aligned(buffer.size)
        taken = sorted(
            (address, address + word_aligned(other.size))
            for other, address in addresses.items()
            if lives[other].start < life.stop and life.start < lives[other].stop
        )
        lowest = 0
        for start, end in taken:
            if start < lowest + size:
                lowest = max(lowest, end)
        top_is_free = lowest > 0 and all(end <= limit - size for _, end in taken)
        addresses[buffer] = limit - size if top_is_free else lowest
    return addresses


def _place_scratch(lives: dict[Buffer, range]) -> None:
    """The better of two rules: largest first, or in order of birth at opposite ends, which is
    ideal for a chain."""
    alive: Counter[int] = Counter()
    for buffer, life in lives.items():
        alive.update(dict.fromkeys(life, word_aligned(buffer.size)))
    plans = (
        _addresses(lives, sorted(lives, key=lambda each: -each.size), 0),
        _addresses(lives, list(lives), max(alive.values(), default=0)),
    )
    best = min(
        plans, key=lambda plan: max((at + each.size for each, at in plan.items()), default=0)
    )
    for buffer, address in best.items():
        buffer.address = address


def plan_memory(schedule: Schedule) -> Plan:
    schedule = _drop_copies(schedule)
    layers = schedule.layers + schedule.last_layers
    uses = [(0, schedule.input)]
    uses += [(time, view) for time, layer in enumerate(layers) for view in layer.views.values()]
    uses += [(len(layers), view) for view in schedule.outputs]
    first = {view.buffer: time for time, view in reversed(uses)}
    lives = {view.buffer: range(first[view.buffer], time + 1) for time, view in uses}

    state, state_bytes = [each for each in lives if each.region is Region.STATE], 0
    for buffer in state:
        buffer.address, state_bytes = state_bytes, word_aligned(state_bytes + buffer.size)
    scratch = {each: life for each, life in lives.items() if each.region is Region.SCRATCH}
    _place_scratch(scratch)
    ends = [0] * len(layers)
    for buffer, life in scratch.items():
        for time in life[: len(layers) - life.start]:
            ends[time] = max(ends[time], word_aligned(buffer.address + buffer.size))
    return Plan(schedule, state, state_bytes + SLACK, dict(zip(layers, ends, strict=True)))
