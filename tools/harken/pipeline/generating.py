"""The C that joins front end, networks, decoder and detectors."""

import math
from typing import TYPE_CHECKING, NamedTuple

from harken import frontend
from harken.audio import SAMPLE_RATE
from harken.csource import Sources, render
from harken.errors import HarkenError
from harken.phonetics.settings import MAX_PHRASES

if TYPE_CHECKING:
    from harken.compiler import GeneratedNetwork
    from harken.pipeline.model import Model

GATE_PRE_ROLL_SECONDS = 0.12
GATE_HOLD_SECONDS = 1.5
MAX_GATE_BLOCK = 1024


class _Stage(NamedTuple):
    name: str
    field: str
    first_label: int
    outputs: int
    signed: bool
    decodes: bool
    plain: bool
    detector: list[int]


class _Gate(NamedTuple):
    """The fields of harken_gate_config_t."""

    block: int
    pre_roll: int
    hold: int


class Generated(NamedTuple):
    sources: Sources
    step_samples: int


def _gate(step_samples: int, frame_samples: int) -> _Gate:
    # Cutting out whole steps leaves the others where they would be without the gate.
    block = step_samples if step_samples <= MAX_GATE_BLOCK else frame_samples
    per_second = SAMPLE_RATE / block
    return _Gate(
        block,
        math.ceil(GATE_PRE_ROLL_SECONDS * per_second) + 1,
        math.ceil(GATE_HOLD_SECONDS * per_second),
    )


def _check_outputs(model: "Model", network: "GeneratedNetwork") -> None:
    if model.info.decoder:
        return
    if network.outputs != len(model.info.labels):
        raise HarkenError(
            f"{model.origin} has {len(model.info.labels)} labels, "
            f"but its network has {network.outputs} outputs"
        )
    output = model.network.output
    lowest = -128 if output.dtype == "int8" else 0
    if output.zero_point != lowest or not math.isclose(output.scale, 1 / 256, rel_tol=0.01):
        raise HarkenError(
            f"the network of {model.origin} does not give probabilities; "
            "end it with a softmax or a sigmoid"
        )


def generate(model: "Model", name: str) -> Generated:
    parts = model.parts
    wanted = dict.fromkeys(part.info.front_end for part in parts)
    front_end, *plain = sorted(wanted, key=lambda settings: not settings.tracks_levels)
    sources = frontend.generate(front_end, name, plain=plain[0] if plain else None)
    stages, steps, first_label = [], [], 0
    for part, field, prefix in zip(parts, ("first", "then"), (name, f"{name}_then"), strict=False):
        network = part.network.generate(prefix, bands=front_end.bands)
        _check_outputs(part, network)
        sources |= network.sources
        if part.info.decoder:
            from harken.phonetics import decoder

            sources |= decoder.generate(part.info.decoder, prefix)
        steps.append(network.step_frames * front_end.step)
        label_count = MAX_PHRASES if model.takes_phrases else len(part.info.labels)
        stages.append(
            _Stage(
                prefix,
                field,
                first_label,
                network.outputs,
                signed=part.network.output.dtype == "int8",
                decodes=bool(part.info.decoder),
                plain=part.info.front_end != front_end,
                detector=part.info.detector.config(label_count, steps[-1]),
            )
        )
        first_label += label_count
    for suffix in ("h", "c"):
        sources[f"{name}.{suffix}"] = render(
            "harken.pipeline",
            f"model.{suffix}.j2",
            name=name,
            NAME=name.upper(),
            title=model.name,
            labels=model.labels,
            capacity=first_label,
            thresholds=model.threshold_bytes(),
            fingerprint=model.fingerprint,
            log_mel=not model.info.front_end.tracks_levels,
            bands=front_end.bands,
            step_samples=steps[0],
            stages=stages,
            loads_phrases=model.takes_phrases,
            then_samples=round(model.then_seconds * SAMPLE_RATE),
            gate=_gate(steps[0], front_end.step) if model.gate else None,
        )
    return Generated(sources, steps[0])
