"""The filters of a network's first layer, each a small picture in time and pitch."""

import io
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from harken.model.folder import read_file
from harken.pipeline import Model

FILTERS = "filters.npz"
MOST_SHOWN = 16


class Filters(NamedTuple):
    steps: list[int]
    """The steps of training before each snapshot; empty if only the finished layer is known."""
    kernels: NDArray[np.floating]
    """[snapshots, filters, frames, bands]"""

    def strongest(self) -> "Filters":
        order = np.argsort(-np.square(self.kernels[-1]).sum(axis=(1, 2)), kind="stable")
        return Filters(self.steps, self.kernels[:, order[:MOST_SHOWN]])

    def pictures(self) -> NDArray[np.floating]:
        """The kernels from -1 to 1, each filter on one scale throughout its training."""
        return self.kernels / np.abs(self.kernels).max(axis=(0, 2, 3), keepdims=True).clip(1e-12)

    def to_bytes(self) -> bytes:
        file = io.BytesIO()
        np.savez_compressed(file, steps=self.steps, kernels=self.kernels.astype(np.float16))
        return file.getvalue()


def _finished(model: Model) -> NDArray[np.floating] | None:
    kinds = ("CONV_2D", "DEPTHWISE_CONV_2D", "FULLY_CONNECTED")
    first = next((op for op in model.network.graph.operators if op.kind in kinds), None)
    if first is None:
        return None
    weights, bands = first.constant(1), model.info.front_end.bands
    if first.kind == "DEPTHWISE_CONV_2D":
        weights = np.moveaxis(weights[0], -1, 0)
    elif first.kind == "FULLY_CONNECTED" and weights.shape[1] % bands == 0:
        weights = weights.reshape(len(weights), -1, bands)
    scales = np.reshape(first.inputs[1].scales, (-1, 1, 1))
    return weights.reshape(*weights.shape[:2], -1) * scales


def filters_of(model: Model) -> Filters | None:
    """As they formed if training kept that, and otherwise as they are in the int8 network."""
    if model.folder and FILTERS in model.info.checksums and (model.folder / FILTERS).exists():
        stored = np.load(io.BytesIO(read_file(model.folder, model.info, FILTERS)))
        return Filters(stored["steps"].tolist(), stored["kernels"].astype(np.float32))
    kernels = _finished(model)
    return None if kernels is None else Filters([], kernels[None]).strongest()
