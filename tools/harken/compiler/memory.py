"""The static memory plan: which copies can go, and where every buffer lies."""

from dataclasses import dataclass, replace

from harken.compiler.layers import Copy, Layer
from harken.compiler.lowering import Schedule
from harken.compiler.overlap import clashes
from harken.compiler.placement import Clashes, place, word_aligned
from harken.compiler.views import Buffer, Region, View

SLACK = 16
"""A kernel may read, but not use or write, this many bytes past the end of any input."""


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
        whole = schedule.input.size == source.buffer.size
        return whole and target.buffer.region is source.buffer.region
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


def _clashes(lives: dict[Buffer, range], layers: list[Layer]) -> Clashes:
    """Buffers that are alive together stay apart, unless one layer turns the one into the other."""
    result: Clashes = {buffer: [] for buffer in sorted(lives, key=lambda each: lives[each].start)}
    alive: list[Buffer] = []
    for new in result:
        birth = lives[new].start
        alive = [old for old in alive if birth in lives[old]]
        for old in alive:
            barred = [range(1 - new.size, old.size)]
            if lives[old][-1] == birth < len(layers) and layers[birth].output.buffer is new:
                views = layers[birth].views.values()
                sources = [view for view in views if view.buffer is old]
                barred = [each for view in sources for each in clashes(layers[birth], view)]
            for each in barred:
                result[new].append((old, each))
                result[old].append((new, range(1 - each.stop, 1 - each.start)))
        alive.append(new)
    return result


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
    place(_clashes(scratch, layers))
    ends = [0] * len(layers)
    for buffer, life in scratch.items():
        for time in life[: len(layers) - life.start]:
            ends[time] = max(ends[time], word_aligned(buffer.address + buffer.size))
    return Plan(schedule, state, state_bytes + SLACK, dict(zip(layers, ends, strict=True)))
