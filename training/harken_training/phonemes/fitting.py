"""The training loop of the streaming network."""

from collections.abc import Iterable

import keras
import numpy as np

from harken.frontend import FrontEndSettings
from harken_training.blocks import Tensor
from harken_training.fitting import compiled_step
from harken_training.optimiser import Muon
from harken_training.phonemes.losses import phoneme_loss
from harken_training.phonemes.scenes import Pool, SceneMaker
from harken_training.quantise import real_tensor

BATCH, STEPS = 16, 100
_FIRST_SCENES, _SCENES_PER_BATCH = 1000, 0.6
_POOL_HOURS = 50


class Trainer:
    """Trains `model` on a pool of scenes that it keeps renewing."""

    def __init__(self, model: keras.Model, front_end: FrontEndSettings, seed: int) -> None:
        def loss(twin: keras.Model, features: Tensor, targets: Tensor) -> Tensor:
            return phoneme_loss(targets, twin(real_tensor(front_end, features), training=True))

        self._pool, self._rng = Pool(_POOL_HOURS), np.random.default_rng(seed)
        self._step = compiled_step(model, loss, Muon(model.trainable_weights, outputs="phonemes"))

    def run(self, maker: SceneMaker, rates: Iterable[float]) -> float:
        """One batch for each rate. Returns the mean loss."""
        owed, losses = float(max(_FIRST_SCENES - len(self._pool.scenes), 0)), []
        for rate in rates:
            new, owed = divmod(owed + _SCENES_PER_BATCH, 1)
            self._pool.scenes.extend(maker(self._rng) for _ in range(int(new)))
            batch = self._pool.batch(self._rng, BATCH, STEPS)
            losses.append(float(self._step(np.asarray(rate, np.float32), *batch)))
        return float(np.mean(losses))
