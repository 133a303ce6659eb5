"""Snapshots of a network's first layer, taken as it trains."""

import keras
import numpy as np
from keras import layers

from harken.evaluation.filters import FILTERS, Filters

_SHARES_OF_TRAINING = (0.01, 0.04, 0.15, 0.5, 1)


class FilterHistory:
    """Make it before training, call `after_step` during it, and save `files` with the model."""

    def __init__(self, network: keras.Model, steps: int) -> None:
        self._layer = next(each for each in network.layers if isinstance(each, layers.Conv2D))
        self._due = {max(1, round(share * steps)) for share in _SHARES_OF_TRAINING}
        self._kernels = {0: self._kernel()}

    def _kernel(self) -> np.ndarray:
        kernel = np.moveaxis(np.array(self._layer.kernel), -1, 0)
        return kernel.reshape(*kernel.shape[:2], -1)

    def after_step(self, step: int, loss: object = None) -> None:
        if step + 1 in self._due:
            self._kernels[step + 1] = self._kernel()

    def files(self) -> dict[str, bytes]:
        if not self._layer.trainable:
            return {}
        history = Filters(list(self._kernels), np.stack(list(self._kernels.values())))
        return {FILTERS: history.strongest().to_bytes()}
