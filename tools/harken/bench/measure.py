"""Builds each part of a model as an image of its own, and runs it on an emulated core."""

from functools import cache

import msgspec
import numpy as np

from harken import audio, frontend
from harken.boards.firmware import BLOCK_SAMPLES
from harken.boards.room import DEMO_AUDIO
from harken.compiler import Network, program_sources
from harken.pipeline.loading import Location, is_bare_network, load, load_network
from harken.pipeline.model import Model
from harken.toolchain import Cost, Program, Session

_MOST_STEPS, _ENOUGH_MACS = 16, 1_000_000
"""Steps hardly differ: a few of a small network, or one of a large one, give the average."""


class Measurement(msgspec.Struct, kw_only=True):
    per: str
    """What the instructions and cycles are spent on: a step, window, frame or second."""
    instructions: int
    cycles: int | None
    flash: int
    ram: int
    """With the stack."""
    stack: int


class LayerCost(msgspec.Struct, kw_only=True):
    kind: str
    place: str
    shape: tuple[int, ...]
    macs: int
    instructions: int
    cycles: int | None


class NetworkMeasurement(Measurement, kw_only=True):
    macs: int
    step_frames: int
    window_frames: int
    layers: list[LayerCost]


@cache
def _speech() -> audio.Samples:
    return audio.read(DEMO_AUDIO)


def _each(cost: Cost, count: float) -> dict[str, int | None]:
    return {name: value and round(value / count) for name, value in cost._asdict().items()}


def _figures(program: Program, session: Session, cost: Cost, count: float) -> dict[str, object]:
    ram = session.state_size + program.image.static_ram + session.stack
    return _each(cost, count) | {"flash": program.flash, "ram": ram, "stack": session.stack}


def measure_network(
    network: Network,
    target: str,
    compiler: str = "zig",
    *,
    stream: bool = True,
    bands: int | None = None,
) -> NetworkMeasurement:
    """One call on random input, which is in place beforehand as it is for an interpreter."""
    generated = network.generate("model", stream, bands)
    program = Program(program_sources(generated), target, compiler)
    macs = sum(layer.macs for layer in generated.layers)
    steps = int(np.clip(_ENOUGH_MACS // max(macs, 1), 1, _MOST_STEPS))
    size = steps * generated.step_frames * generated.bands
    with program.start(profile=r"_layer_\d|_network_step|harken_program_run") as session:
        session.run(np.random.default_rng(0).bytes(size), steps * generated.outputs)
    costs, total = session.functions, session.cost
    harness = costs["harken_program_run"]
    own = Cost(
        total.instructions - harness.instructions,
        total.cycles and total.cycles - (harness.cycles or 0),
    )
    layers = [
        {"kind": layer.kind, "place": layer.place, "shape": layer.shape, "macs": layer.macs}
        | _each(costs.get(layer.function, Cost(0, total.cycles and 0)), steps)
        for layer in generated.layers
    ]
    figures = _figures(program, session, own, steps) | {
        "per": "step" if stream or network.stateful else "window",
        "macs": macs,
        "step_frames": generated.step_frames,
        "window_frames": generated.window_frames,
        "layers": layers,
    }
    return msgspec.convert(figures, NetworkMeasurement)


def measure_front_end(
    settings: frontend.FrontEndSettings, target: str, compiler: str = "zig"
) -> Measurement:
    """One frame of speech, from its samples to its features."""
    program = Program(frontend.program_sources(settings), target, compiler)
    frames = settings.frames(len(_speech()))
    with program.start() as session:
        session.run(_speech(), frames * settings.bands)
    figures = _figures(program, session, session.cost, frames)
    return msgspec.convert(figures | {"per": "frame"}, Measurement)


def measure_pipeline(model: Model, target: str, compiler: str = "zig") -> Measurement:
    """One second of speech, from samples to events, fed in blocks as the firmware feeds it."""
    speech = _speech()
    with model.listen(on=target, compiler=compiler) as listener:
        for start in range(0, len(speech), BLOCK_SAMPLES):
            listener.feed(speech[start : start + BLOCK_SAMPLES])
    program, session = model.program(target, compiler), listener.session
    figures = _figures(program, session, session.cost, len(speech) / audio.SAMPLE_RATE)
    return msgspec.convert(figures | {"per": "second"}, Measurement)


def measure_model(
    location: Location, target: str, compiler: str = "zig", *, stream: bool = True
) -> dict[str, Measurement]:
    """The network, and unless it is a bare .tflite, the front end and the pipeline."""
    if is_bare_network(location):
        return {"network": measure_network(load_network(location), target, compiler, stream=stream)}
    model = load(location)
    settings = model.info.front_end
    return {
        "network": measure_network(
            model.network, target, compiler, stream=stream, bands=settings.bands
        ),
        "front_end": measure_front_end(settings, target, compiler),
        "pipeline": measure_pipeline(model, target, compiler),
    }
