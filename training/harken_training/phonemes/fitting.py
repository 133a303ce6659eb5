"""The training loop of the streaming network."""

from collections.abc import Iterable

import keras
import numpy as np
import tensorflow as tf

from harken_training.accelerate import accelerated
from harken_training.blocks import Tensor
from harken_training.optimiser import Muon
from harken_training.phonemes.losses import phoneme_loss
from harken_training.phonemes.network import FRONT_END
from harken_training.phonemes.scenes import Pool, SceneMaker

BATCH, STEPS = 16, 100
_FIRST_SCENES = 1000


class Trainer:
    """Trains `model` on a pool of scenes that it keeps renewing."""

    def __init__(self, model: keras.Model, pool: Pool, rng: np.random.Generator) -> None:
        self.pool, self.rng = pool, rng
        twin, optimiser = accelerated(model), Muon(model.trainable_weights, outputs="phonemes")

        @tf.function(jit_compile=True, autograph=False)
        def step(features: Tensor, targets: Tensor, rate: Tensor) -> Tensor:
            inputs = (tf.cast(features, tf.float32) - FRONT_END.zero_point) * FRONT_END.scale
            with tf.GradientTape() as tape:
                loss = phoneme_loss(targets, twin(inputs, training=True))
            optimiser.apply(tape.gradient(loss, optimiser.weights), rate)
            return loss

        self._step = step

    def run(self, maker: SceneMaker, rates: Iterable[float], scenes_per_batch: float) -> float:
        """One batch for each rate. Returns the mean loss."""
        owed, losses = float(max(_FIRST_SCENES - len(self.pool.scenes), 0)), []
        for rate in rates:
            new, owed = divmod(owed + scenes_per_batch, 1)
            self.pool.scenes.extend(maker(self.rng) for _ in range(int(new)))
            batch = self.pool.batch(self.rng, BATCH, STEPS)
            losses.append(float(self._step(*batch, tf.constant(rate))))
        return float(np.mean(losses))
