"""Keyword spotting for microcontrollers: run, measure and export models."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from harken.errors import HarkenError

if TYPE_CHECKING:
    from harken.compiler import Network
    from harken.pipeline import Event, Model, load

__all__ = ["Event", "HarkenError", "Model", "Network", "load"]


def __getattr__(name: str) -> Any:
    # On first use, so that `harken --help` does not wait for NumPy.
    if name not in __all__:
        raise AttributeError(f"module 'harken' has no attribute {name!r}")
    return getattr(import_module(".compiler" if name == "Network" else ".pipeline", "harken"), name)
