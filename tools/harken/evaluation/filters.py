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

    def to_bytes(self) -> bytes:
        file = io.BytesIO()
        np.savez_compressed(file, steps=self.steps, kernels=self.kernels.astype(np.float16))
        return file.getvalue()
