"""The training loop."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from itertools import chain, islice
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

from harken.parallel import read_ahead
from harken.progress import quiet_tensorflow, track
from harken_training.accelerate import accelerated
from harken_training.blocks import Tensor
from harken_training.optimiser import Muon

BATCHES_AT_ONCE = 25
MOST_BATCHES_AHEAD = 2 * BATCHES_AT_ONCE
WARM_UP_STEPS = 200
FALLING_SHARE = 0.7

Loss = Callable[..., Tensor]


def learning_rates(peak: float, steps: int) -> NDArray[np.float32]:
    """A short warm-up, a plateau, and a straight fall to zero."""
    step = np.arange(steps)
    rising = (step + 1) / min(WARM_UP_STEPS, 0.2 * steps)
    falling = (steps - step) / (FALLING_SHARE * steps)
    return (peak * np.minimum(rising, falling).clip(0, 1)).astype(np.float32)


def _ahead(batches: Iterator[Any]) -> Iterator[Any]:
    """The batches, made in a second thread while the first one trains."""
    return chain.from_iterable(read_ahead(iter(lambda: list(islice(batches, BATCHES_AT_ONCE)), [])))


def compiled_step(network: keras.Model, loss: Loss, optimiser: Muon) -> Callable[..., Tensor]:
    """A function that learns from one batch, given the rate and the batch's parts."""
    twin = accelerated(network)

    def step(rate: Tensor, *batch: Tensor) -> Tensor:
        with tf.GradientTape() as tape:
            value = loss(twin, *batch)
        optimiser.apply(tape.gradient(value, optimiser.weights), rate)
        return value

    return tf.function(step, jit_compile=True, autograph=False)


def _split_step(
    network: keras.Model, loss: Loss, weight_decay: float, last_native: str
) -> Callable[..., Tensor]:
    """XLA halves the time of the temporal layers and doubles that of two-dimensional ones."""
    seam = network.get_layer(last_native).output
    front, back = keras.Model(network.input, seam), accelerated(keras.Model(seam, network.output))
    optimiser = Muon([*front.trainable_weights, *back.trainable_weights], weight_decay)
    update = tf.function(optimiser.apply, jit_compile=True, autograph=False)

    @tf.function(jit_compile=True, autograph=False)
    def back_pass(columns: Tensor, *targets: Tensor) -> tuple[Tensor, list[Tensor]]:
        with tf.GradientTape() as tape:
            tape.watch(columns)
            value = loss(back, columns, *targets)
        return value, tape.gradient(value, [columns, *back.trainable_weights])

    def step(rate: Tensor, features: Tensor, *targets: Tensor) -> Tensor:
        with tf.GradientTape() as tape:
            columns = front(features, training=True)
        value, (at_seam, *gradients) = back_pass(columns, *targets)
        update([*tape.gradient(columns, front.trainable_weights, at_seam), *gradients], rate)
        return value

    return tf.function(step, autograph=False)


def fit(
    network: keras.Model,
    loss: Loss,
    batches: Iterator[Sequence[Any]],
    steps: int,
    *,
    learning_rate: float = 0.006,
    weight_decay: float = 0.03,
    after_step: Callable[[int, Tensor], object] = lambda step, loss: None,
    last_native: str | None = None,
) -> None:
    """Minimise `loss(network, *batch)` over that many batches, which all have the same shapes.

    If the network starts with two-dimensional convolutions, `last_native` names the layer that
    ends them. `loss` then gets the rest of the network, and that layer's output for the features.
    """
    if last_native:
        train = _split_step(network, loss, weight_decay, last_native)
    else:
        train = compiled_step(network, loss, Muon(network.trainable_weights, weight_decay))
    rates = learning_rates(learning_rate, steps)
    for step, batch in enumerate(track(_ahead(islice(batches, steps)), "Training", total=steps)):
        with quiet_tensorflow() if step == 0 else nullcontext():
            value = train(np.asarray(rates[step]), *batch)
        after_step(step, value)
