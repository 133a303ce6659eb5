"""Muon for the convolutions that mix channels and Adam for the rest, as one compiled step."""

from collections.abc import Sequence

import keras
import tensorflow as tf

from harken_training.blocks import Tensor

_MOMENTUM, _VARIANCE_MOMENTUM = 0.92, 0.99
# Keller Jordan's coefficients: the iteration takes every singular value to about one.
_NEWTON_SCHULZ = 3.4445, -4.7750, 2.0315


def _orthogonalised(update: Tensor) -> Tensor:
    a, b, c = _NEWTON_SCHULZ
    x = tf.reshape(update, (-1, update.shape[-1]))
    x /= tf.norm(x) + 1e-12
    for _ in range(5):
        gram = tf.matmul(x, x, transpose_a=True)
        x = a * x + x @ (b * gram + c * gram @ gram)
    # About the size of an update of Adam's, so that one rate serves both.
    return tf.reshape(x, update.shape) * 0.2 * max(x.shape) ** 0.5


class Muon:
    """Keras's own Muon leaves convolutions to Adam, and our networks have nothing else."""

    def __init__(
        self,
        weights: Sequence[keras.Variable],
        weight_decay: float = 0.02,
        *,
        outputs: str = "logits",
    ) -> None:
        """Layers with `outputs` in their name follow Adam."""
        self.weights = weights
        self._weight_decay = weight_decay
        self._outputs = outputs
        self._means = [tf.Variable(tf.zeros(weight.shape)) for weight in weights]
        self._variances = [tf.Variable(tf.zeros(weight.shape)) for weight in weights]

    def apply(self, gradients: Sequence[Tensor], rate: Tensor) -> None:
        """Warm the rate up from zero: the moments start at zero and are not corrected."""
        for weight, gradient, mean, variance in zip(
            self.weights, gradients, self._means, self._variances, strict=True
        ):
            mean.assign(mean + (1 - _MOMENTUM) * (gradient - mean))
            if len(weight.shape) == 4 and weight.shape[-1] > 1 and self._outputs not in weight.path:
                update = _orthogonalised(mean + (1 - _MOMENTUM) * (gradient - mean))
            else:
                variance.assign(variance + (1 - _VARIANCE_MOMENTUM) * (gradient**2 - variance))
                update = mean / (tf.sqrt(variance) + 1e-8)
            if len(weight.shape) > 1:
                update += self._weight_decay * weight
            weight.assign_sub(rate * update)
