"""From a memory plan to C: constants, a function for each layer, and the calls in order."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from harken.compiler.graph import Array, Graph
from harken.compiler.kernels import CORES, Core
from harken.compiler.kernels.site import Site, c_table
from harken.compiler.layers import Convolution, Depthwise, Layer, Prime
from harken.compiler.memory import SLACK, Plan
from harken.compiler.placement import word_aligned
from harken.compiler.views import Buffer, Region, View
from harken.csource import Sources, render

SILENCE = -128
"""What every front end makes of digital silence."""


@dataclass(frozen=True)
class LayerInfo:
    function: str
    """Its C function, which is never inlined but may call kernels that other layers share."""
    kind: str
    place: str
    """The operator in the file that it comes from, if any."""
    shape: tuple[int, ...]
    macs: int


@dataclass(frozen=True)
class GeneratedNetwork:
    name: str
    sources: Sources
    step_frames: int
    window_frames: int
    bands: int
    outputs: int
    layers: list[LayerInfo]
    """Those of one step, in order."""


@dataclass
class _Variant:
    core: Core
    site: Site
    body: str


def _describe(layer: Layer, name: str, number: int) -> LayerInfo:
    kind = re.sub(r"(?<=.)(?=[A-Z])", "_", type(layer).__name__).lower()
    macs = 0
    if isinstance(layer, Convolution | Depthwise):
        macs = layer.weights.size * layer.output.size // layer.output.shape[-1]
    return LayerInfo(f"{name}_layer_{number}_{kind}", kind, layer.place, layer.output.shape, macs)


def _bytes(buffer: Buffer) -> Array:
    assert buffer.contents is not None
    return buffer.contents.ravel().view(np.int8)


class _Writer:
    def __init__(self, plan: Plan, name: str) -> None:
        self.plan, self.name = plan, name
        schedule = plan.schedule
        self.layers = schedule.layers + schedule.last_layers
        views = [view for layer in self.layers for view in layer.views.values()] + schedule.outputs
        buffers = dict.fromkeys(v.buffer for v in views if v.buffer.region is Region.CONSTANT)
        self.constants = {buffer: f"{name}_constant_{i}" for i, buffer in enumerate(buffers)}
        self.shared_names: dict[Core, dict[str, str]] = {core: {} for core in CORES}
        self.site = Site(f"{name}_network", self.constants, {}, name)
        """For what belongs to no layer."""
        for buffer, symbol in self.constants.items():
            self.site.definitions.append(c_table(symbol, np.pad(_bytes(buffer), (0, SLACK))))

    def variants(self, layer: Layer, number: int) -> list[_Variant]:
        result = []
        for core in CORES:
            site = Site(
                f"{self.name}_data_{number}",
                self.constants,
                self.shared_names[core],
                f"{self.name}_{core.name}_kernel",
                self.plan.scratch_used[layer],
            )
            if (body := core.choose(layer, site)) is not None:
                result.append(_Variant(core, site, body))
        return result

    def first_values(self) -> list[str]:
        statements = []
        for number, buffer in enumerate(self.plan.state):
            if buffer.contents is not None:
                to, values = self.site.pointer(View.of(buffer, ())), _bytes(buffer)
                if (values != values[0]).any():
                    table = self.site.table(f"first_{number}", values)
                    statements.append(f"harken_memcpy({to}, {table}, {values.size});")
                elif values[0] != SILENCE:
                    statements.append(f"harken_memset({to}, {values[0]}, {values.size});")
        return statements


def _scratch_bytes(variants: list[list[_Variant]], least: int) -> list[tuple[Core, int]]:
    """What each core needs. Where it declines a layer, any later core may be the one to take it."""
    needs = []
    for position, core in enumerate(CORES):
        ends = [least]
        for options in variants:
            own = [each for each in options if each.core is core]
            later = [each for each in options if CORES.index(each.core) > position]
            ends += [each.site.work_address + each.site.work_bytes for each in own or later]
        needs.append((core, max(ends) + SLACK))
    return needs


def generate(plan: Plan, name: str, graph: Graph, frames: tuple[int, int]) -> GeneratedNetwork:
    """`frames` are those of a step and of a window."""
    writer, schedule = _Writer(plan, name), plan.schedule
    infos = [_describe(layer, name, number) for number, layer in enumerate(writer.layers)]
    variants = [writer.variants(layer, number) for number, layer in enumerate(writer.layers)]
    primed = max((i + 1 for i, each in enumerate(infos) if each.kind == "prime"), default=0)
    steps = [
        info
        for info, layer in zip(infos, writer.layers, strict=True)
        if not isinstance(layer, Prime)
    ]
    last = len(steps) - len(schedule.last_layers)
    sizes = [view.size for view in schedule.outputs]
    self_contained = schedule.input.buffer.region is Region.SCRATCH
    values = {
        "name": name,
        "NAME": name.upper(),
        "origin": Path(graph.name).name,
        "ends": {"INPUT": graph.inputs[0], "OUTPUT": graph.outputs[0]},
        "step_frames": frames[0],
        "window_frames": frames[1],
        "bands": schedule.input.size // frames[0],
        "output_bytes": sum(sizes),
        "state_words": plan.state_bytes // 4,
        "self_contained": self_contained,
        "scratch": _scratch_bytes(
            variants, word_aligned(schedule.input.buffer.size) * self_contained
        ),
        "cores": CORES,
        "silence": SILENCE,
        "first_values": writer.first_values(),
        "definitions": writer.site.definitions,
        "shared": [
            (core, [text.replace("$name", symbol) for text, symbol in names.items()])
            for core, names in writer.shared_names.items()
            if names
        ],
        "layers": list(zip(infos, variants, strict=True)),
        "priming": infos[:primed],
        "steps": steps[:last],
        "last_steps": steps[last:],
        "input": schedule.input.address,
        "outputs": [
            (sum(sizes[:i]), writer.site.pointer(view), view.size)
            for i, view in enumerate(schedule.outputs)
        ],
    }
    sources = {
        f"{name}_network.{suffix}": render("harken.compiler", f"network.{suffix}.j2", **values)
        for suffix in "hc"
    }
    return GeneratedNetwork(
        name, sources, *frames, schedule.input.size // frames[0], sum(sizes), steps
    )
