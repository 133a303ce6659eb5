"""A model as ESPHome's micro_wake_word takes it: a streaming .tflite and a manifest per phrase."""

import math
from dataclasses import replace
from pathlib import Path

from harken.compiler.graph import Graph, Operator, Tensor, reshaping
from harken.compiler.simplify import slicing
from harken.compiler.writer import write_graph
from harken.csource import c_identifier
from harken.detection.settings import threshold_byte
from harken.documents import json_bytes
from harken.errors import HarkenError
from harken.export.bundle import origins
from harken.frontend.settings import micro
from harken.model.folder import INFO
from harken.model.manifest import Manifest, Micro
from harken.paths import staged_folder
from harken.pipeline import Model

YAML = "micro_wake_word.yaml"
OPERATORS = {
    "ADD", "ASSIGN_VARIABLE", "AVERAGE_POOL_2D", "CALL_ONCE", "CONCATENATION", "CONV_2D",
    "DEPTHWISE_CONV_2D", "FULLY_CONNECTED", "LOGISTIC", "MAX_POOL_2D", "MEAN", "MUL", "PACK", "PAD",
    "QUANTIZE", "READ_VARIABLE", "RESHAPE", "SPLIT_V", "STRIDED_SLICE", "VAR_HANDLE",
}  # fmt: skip
MAX_VARIABLES = 20

_CURE = "train the phrase with `harken train --phrase TEXT`, whose models all export"
_OUTPUT = Tensor((1, 1), "uint8", (1 / 256,), (0,))
_SAMPLES_PER_MS = 16


def export(model: Model, folder: Path) -> None:
    """Writes NAME.tflite and NAME.json for each keyword, the YAML that loads them, and credits."""
    graph = _streaming_graph(model)
    info = model.info
    files: dict[str, bytes] = {}
    entries = []
    for label in info.keywords:
        name = _file_name(label, files)
        single = _single_output(graph, info.labels.index(label))
        # ESPHome rounds the cutoff times 255 down: halfway between two bytes is safe from that.
        cutoff = min((threshold_byte(info.detector.thresholds[label]) + 0.5) / 255, 1)
        manifest = Manifest(
            type="micro",
            version=2,
            wake_word=label.replace("_", " "),
            author="Harken",
            model=f"{name}.tflite",
            trained_languages=[str(info.recipe.get("language", "en")).partition("-")[0]],
            micro=Micro(
                probability_cutoff=round(cutoff, 4),
                sliding_window_size=info.detector.window,
                feature_step_size=info.front_end.step // _SAMPLES_PER_MS,
                tensor_arena_size=arena_size(single),
                minimum_esphome_version="2024.7.0",
            ),
        )
        files[f"{name}.tflite"] = write_graph(single)
        files[f"{name}.json"] = json_bytes(manifest)
        entries.append(f"    - model: {name}.json\n")
    files[YAML] = (
        "# Paste this into your device's configuration, and put the .json and .tflite files\n"
        "# beside it. It listens to the device's one `microphone:`.\n"
        f"micro_wake_word:\n  models:\n{''.join(entries)}"
        "  on_wake_word_detected:\n"
        "    - logger.log:\n"
        '        format: "Heard %s"\n'
        '        args: ["wake_word.c_str()"]\n'
    ).encode()
    files |= {name: text.encode() for name, text in origins(model.credits).items()}
    with staged_folder(folder, marker=YAML) as stage:
        for name, content in files.items():
            (stage / name).write_bytes(content)


def arena_size(graph: Graph) -> int:
    """Bytes for TFLite Micro's arena: an estimate of its needs, and half as much again."""
    filters = [
        op.inputs[1]
        for op in graph.operators
        if op.kind.endswith(("_2D", "_CONNECTED")) and len(op.inputs) > 1
    ]
    bookkeeping = 192 * (len(graph.operators) + 2 * len(graph.variables)) + 2048
    multipliers = sum(8 * len(each.scales) for each in filters)
    state = sum(each.size for each in graph.variables.values())
    activations = 4 * max(out.size for op in graph.operators for out in op.outputs)
    # The kernels for the ESP32-S3 work on an aligned copy of the filter.
    scratch = max((each.size for each in filters), default=0)
    return 1024 * math.ceil(
        (1.5 * (bookkeeping + multipliers + state + activations) + scratch) / 1024
    )


def _streaming_graph(model: Model) -> Graph:
    info = model.info

    def refuse(fault: str, cure: str = _CURE) -> HarkenError:
        return HarkenError(f"{model.origin} cannot run in ESPHome: {fault}; {cure}")

    if model.then or model.gate:
        raise refuse("it has no second stage and no level gate", "leave out --then and --gate")
    if info.decoder:
        raise refuse("it needs Harken's phoneme decoder")
    if not info.keywords:
        raise refuse("it has no keyword")
    step_ms = info.front_end.step // _SAMPLES_PER_MS
    if not 1 <= step_ms <= 30 or info.front_end != micro(step_ms):
        raise refuse("it was trained on other features than ESPHome computes")
    graph = model.network.stateful_graph(info.front_end.bands)
    kinds = {op.kind for op in graph.operators}
    if foreign := kinds - OPERATORS:
        raise refuse(f"it uses {', '.join(sorted(foreign))}, which ESPHome lacks")
    if "LOGISTIC" not in kinds:
        raise refuse("its outputs are no sigmoids")
    if len(graph.variables) > MAX_VARIABLES:
        raise refuse(f"it keeps {len(graph.variables)} buffers, and {MAX_VARIABLES} are allowed")
    return graph


def _single_output(graph: Graph, index: int) -> Graph:
    """The graph with one of its outputs, as the uint8 [1, 1] that ESPHome reads."""
    (scores,) = graph.outputs
    if (scores.shape, scores.dtype) == (_OUTPUT.shape, _OUTPUT.dtype):
        return graph
    row = reshaping(scores, scores.like((1, scores.size)))
    picked = slicing(row.output, [range(1), range(index, index + 1)])
    unsigned = Operator("QUANTIZE", [picked.output], [replace(_OUTPUT)])
    return replace(
        graph, operators=[*graph.operators, row, picked, unsigned], outputs=[unsigned.output]
    )


def _file_name(label: str, taken: dict[str, bytes]) -> str:
    name = c_identifier(label)
    while f"{name}.json" in (*taken, INFO):
        name += "_"
    return name
