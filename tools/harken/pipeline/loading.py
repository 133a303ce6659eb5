"""Finding a model by its folder, its name or its ESPHome manifest."""

import os
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from harken.documents import read_bytes
from harken.errors import HarkenError
from harken.model import folder as stored
from harken.model.manifest import read_manifest
from harken.paths import models_dir
from harken.pipeline.model import THEN_SECONDS, Model

if TYPE_CHECKING:
    from harken.compiler import Network

Location = str | os.PathLike[str]


def shipped_models() -> list[str]:
    return sorted(path.parent.name for path in models_dir().glob(f"*/{stored.INFO}"))


def is_bare_network(model: Location) -> bool:
    return Path(model).suffix.lower() == ".tflite" and not Path(model).is_dir()


def _from_folder(folder: Path) -> Model:
    info = stored.read_info(folder)
    tflite = stored.read_file(folder, info, stored.NETWORK)
    return Model(info, tflite, name=folder.resolve().name, folder=folder)


def _from_manifest(path: Path) -> Model:
    manifest = read_manifest(path)
    return Model(manifest.info(), read_bytes(path.parent / manifest.model), name=path.stem)


def _find(model: Location) -> Model:
    path, name = Path(model), str(model).lower().replace(" ", "_").replace("-", "_")
    if path.is_file() and path.name == stored.INFO:
        return _from_folder(path.parent)
    if path.is_file() and path.suffix.lower() == ".json":
        return _from_manifest(path)
    # A folder of recordings called "alexa" must not hide the shipped model; a damaged model must.
    is_model = any((path / file).exists() for file in (stored.INFO, stored.NETWORK))
    if name in shipped_models() and not is_model:
        return _from_folder(models_dir() / name)
    if path.is_dir():
        return _from_folder(path)
    if path.exists() and is_bare_network(path):
        raise HarkenError(
            f"{path} is only a network: it does not say which features it takes or what its "
            "outputs mean. Name its model folder or its ESPHome manifest (.json)"
        )
    raise HarkenError(
        f"{model} is not a model: name a model folder, an ESPHome manifest (.json) "
        f"or a shipped model ({', '.join(shipped_models())})"
    )


def load(
    model: Location,
    *,
    then: Location | None = None,
    then_seconds: float = THEN_SECONDS,
    gate: bool = False,
) -> Model:
    """A model folder, a shipped model or an ESPHome manifest.

    `then` is a second model, which listens for `then_seconds` after each event of the first.
    With `gate`, nothing is computed while the room is quiet.
    """
    second = None if then is None else _find(then)
    return replace(_find(model), then=second, then_seconds=then_seconds, gate=gate)


def load_network(model: Location) -> "Network":
    """The network of any model, or of a bare .tflite."""
    from harken.compiler import Network

    return Network.from_tflite(Path(model)) if is_bare_network(model) else _find(model).network
