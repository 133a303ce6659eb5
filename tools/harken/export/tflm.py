"""The .tflite as a C array, with Harken's front end and detector, for TFLite Micro."""

from pathlib import Path

from harken import frontend
from harken.compiler.reader import read_graph
from harken.csource import Sources
from harken.errors import HarkenError
from harken.export.bundle import filled, library_sources, origins, write
from harken.pipeline import Model

_VARIABLE_OPERATORS = ("CALL_ONCE", "VAR_HANDLE")


def _resolver_calls(tflite: bytes, origin: str) -> list[str]:
    """MicroMutableOpResolver's method for each operator, such as AddDepthwiseConv2D."""
    graph = read_graph(tflite, origin)
    kinds = {op.kind for op in graph.operators}.union(_VARIABLE_OPERATORS * graph.stateful)
    return sorted("Add" + kind.title().replace("_", "") for kind in kinds)


def _array(name: str, tflite: bytes, **values: object) -> Sources:
    return {
        f"{name}_tflite.{suffix}": filled(f"tflite.{suffix}.j2", name, tflite=tflite, **values)
        for suffix in ("h", "c")
    }


def export(model: Model, folder: Path, name: str) -> None:
    info = model.info
    if model.then or model.gate:
        raise HarkenError("--then and --gate are not part of a .tflite; use --format c")
    if info.decoder:
        raise HarkenError(
            "a phrase decoder is not part of a .tflite; use --format c, "
            "or train the phrase with `harken train --phrase`"
        )
    sources = frontend.generate(info.front_end, name) | _array(
        name,
        model.tflite,
        labels=info.labels,
        thresholds=model.threshold_bytes(),
        detector=info.detector.config(len(info.labels), model.step_samples),
        window_frames=model.network.input.size // info.front_end.bands,
        step_frames=model.step_samples // info.front_end.step,
    )
    readme = filled(
        "README.tflm.md.j2",
        name,
        operators=_resolver_calls(model.tflite, model.origin),
        network=model.network,
    )
    write(
        folder,
        name,
        library_sources(name, sources) | {"README.md": readme} | origins(model.credits),
    )
