"""The page is one file, so it needs no request and works straight from the disk."""

import base64
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any

from harken.boards.room import DEMO_AUDIO
from harken.evaluation.filters import filters_of
from harken.evaluation.probe import probe_sources
from harken.frontend import definition
from harken.paths import staged_folder
from harken.pipeline import Model
from harken.report.html import data_address, render_page
from harken.report.plots import filter_pictures
from harken.toolchain.build import build
from harken.toolchain.compilers import compiler_command

MARKER = "harken-playground.txt"
_WASM_FLAGS = (
    "--target=wasm32-freestanding",
    "-mcpu=generic+bulk_memory+simd128",
    "-O3",
    "-nostdlib",
    "-rdynamic",
    "-Wl,--no-entry",
)


def webassembly(model: Model) -> bytes:
    command = [*compiler_command("host", "zig"), *_WASM_FLAGS]
    return build(probe_sources(model), command, "model.wasm").read_bytes()


def _description(model: Model) -> dict[str, Any]:
    settings, filters = model.info.front_end, filters_of(model)
    return {
        "name": model.name,
        "labels": model.labels,
        "thresholds": model.threshold_bytes(),
        "keywords": [model.labels.index(keyword) for keyword in model.info.keywords],
        "smoothing": model.info.detector.window,
        "wasm": base64.b64encode(webassembly(model)).decode(),
        "frontEnd": {
            "window": settings.window,
            "step": settings.step,
            "bands": settings.bands,
            "fftSize": settings.fft_size,
            "tracksLevels": settings.tracks_levels,
            "hann": definition.hann(settings).round(6).tolist(),
            "filterbank": definition.filterbank(settings).T.round(5).tolist(),
            "centres": definition.band_edges(settings)[1:-1].round().tolist(),
            "fullScale": definition.full_scale_power(settings),
        },
        "filters": filters and {"steps": filters.steps, "pictures": filter_pictures(filters)},
    }


def _modules() -> dict[str, str]:
    """An import map from "harken/NAME" to the text of scripts/NAME.js."""
    scripts = sorted(files("harken.playground").joinpath("scripts").iterdir(), key=str)
    return {
        f"harken/{script.name.removesuffix('.js')}": data_address(
            "text/javascript", script.read_bytes() + f"//# sourceURL={script.name}".encode()
        )
        for script in scripts
        if script.name.endswith(".js")
    }


def page(models: Sequence[Model]) -> bytes:
    return render_page(
        "harken.playground",
        "index.html",
        title=" and ".join(model.name for model in models),
        models=[_description(model) for model in models],
        example=base64.b64encode(DEMO_AUDIO.read_bytes()).decode(),
        import_map={"imports": _modules()},
    ).encode(errors="replace")


def write_folder(content: bytes, folder: Path) -> Path:
    with staged_folder(folder, marker=MARKER) as stage:
        (stage / "index.html").write_bytes(content)
        (stage / MARKER).write_text("Written by `harken playground`. Open index.html.\n")
    return folder / "index.html"
