"""The training loop of the streaming network."""

from collections.abc import Iterable

import keras
import numpy as np

from harken_training.blocks import Tensor
from harken_training.fitting import compiled_step
from harken_training.optimiser import Muon
from harken_training.phonemes.losses import phoneme_loss
from harken_training.phonemes.network import FRONT_END
from harken_training.phonemes.scenes import Pool, SceneMaker
from harken_training.quantise import real_tensor

BATCH, STEPS = 16, 100
_FIRST_SCENES = 1000


def _loss(model: keras.Model, features: Tensor, targets: Tensor) -> Tensor:
    return phoneme_loss(targets, model(real_tensor(FRONT_END, features), training=True))


class Trainer:
    """Trains `model` on a pool of scenes that it keeps renewing."""

    def __init__(self, model: keras.Model, pool: Pool, rng: np.random.Generator) -> None:
        self.pool, self.rng = pool, rng
        self._step = compiled_step(model, _loss, Muon(model.trainable_weights, outputs="phonemes"))

    def run(self, maker: SceneMaker, rates: Iterable[float], scenes_per_batch: float) -> float:
        """One batch for each rate. Returns the mean loss."""
        owed, losses = float(max(_FIRST_SCENES - len(self.pool.scenes), 0)), []
        for rate in rates:
            new, owed = divmod(owed + scenes_per_batch, 1)
            self.pool.scenes.extend(maker(self.rng) for _ in range(int(new)))
            batch = self.pool.batch(self.rng, BATCH, STEPS)
            losses.append(float(self._step(np.asarray(rate, np.float32), *batch)))
        return float(np.mean(losses))
