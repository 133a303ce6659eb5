"""A twin of a model that trains twice as fast on a CPU.

TensorFlow's depthwise gradients are slow, and so are all convolutions under XLA. Written as matrix
products and shifted multiply-adds, the same layers fuse well. The twin shares its weights with the
model, which stays stock Keras for saving and conversion.
"""

import keras
import tensorflow as tf
from keras import layers

from harken_training.blocks import Tensor


def _taps(x: Tensor, layer: layers.Layer) -> list[Tensor]:
    """The input as each tap of the kernel sees it."""
    kernel, dilation, stride = layer.kernel_size[0], layer.dilation_rate[0], layer.strides[0]
    steps = (x.shape[1] - (kernel - 1) * dilation - 1) // stride + 1
    span = (steps - 1) * stride + 1
    return [x[:, tap * dilation : tap * dilation + span : stride] for tap in range(kernel)]


def _fitted(x: Tensor, axis: int, size: int) -> Tensor:
    """Cut, or filled with zeros, to that size."""
    missing = [(0, max(size - x.shape[axis], 0) * (each == axis)) for each in range(len(x.shape))]
    return tf.pad(x, missing)[(slice(None),) * axis + (slice(size),)]


def _finish(y: Tensor, layer: layers.Layer) -> Tensor:
    return layer.activation(y + layer.bias if layer.use_bias else y)


class _Twin(layers.Layer):
    def __init__(self, layer: layers.Layer) -> None:
        super().__init__(name=layer.name)
        self.layer = layer
        self.built = True

    def compute_output_shape(self, shape: tuple[int | None, ...]) -> tuple[int | None, ...]:
        return self.layer.compute_output_shape(shape)


class _Product(_Twin):
    def call(self, x: Tensor) -> Tensor:
        width, stride = self.layer.kernel_size[1], self.layer.strides[1]
        places, groups = (x.shape[2] - width) // stride + 1, -(-width // stride)
        # With the bands in groups of the stride, each tap across them is one plain slice.
        bands = (places - 1 + groups) * stride
        x = _fitted(x, 2, bands)
        x = tf.reshape(x, (-1, x.shape[1], bands // stride, stride * x.shape[3]))
        taps = _taps(x, self.layer)
        rows = tf.concat([tap[:, :, at : at + places] for tap in taps for at in range(groups)], -1)
        kernel = tf.reshape(_fitted(self.layer.kernel, 1, groups * stride), (rows.shape[-1], -1))
        y = tf.reshape(rows, (-1, rows.shape[-1])) @ kernel
        return _finish(tf.reshape(y, (-1, *rows.shape[1:3], self.layer.filters)), self.layer)


class _ShiftedSum(_Twin):
    def call(self, x: Tensor) -> Tensor:
        weights = tf.unstack(self.layer.kernel[:, 0, :, 0])
        terms = [tap * weight for tap, weight in zip(_taps(x, self.layer), weights, strict=True)]
        return _finish(tf.add_n(terms), self.layer)


class _RunningMaximum(_Twin):
    def call(self, x: Tensor) -> Tensor:
        size, covered = self.layer.pool_size[0], 1
        while covered < size:
            shift = min(covered, size - covered)
            x, covered = tf.maximum(x[:, shift:], x[:, :-shift]), covered + shift
        return x


class _OnePassNorm(_Twin):
    def call(self, x: Tensor, training: bool = False) -> Tensor:
        norm = self.layer
        if not (training and norm.trainable):
            return norm(x, training=False)
        axes = list(range(len(x.shape) - 1))
        mean = tf.reduce_mean(x, axes)
        variance = tf.nn.relu(tf.reduce_mean(x * x, axes) - mean * mean)
        for moving, value in (norm.moving_mean, mean), (norm.moving_variance, variance):
            moving.assign(moving * norm.momentum + value * (1 - norm.momentum))
        return tf.nn.batch_normalization(x, mean, variance, norm.beta, norm.gamma, norm.epsilon)


def _twin(layer: layers.Layer) -> layers.Layer:
    if isinstance(layer, layers.BatchNormalization):
        return _OnePassNorm(layer)
    if isinstance(layer, layers.MaxPooling2D) and (layer.pool_size[1], *layer.strides) == (1, 1, 1):
        return _RunningMaximum(layer)
    if isinstance(layer, layers.Conv2D | layers.DepthwiseConv2D) and layer.padding == "valid":
        if isinstance(layer, layers.Conv2D) and layer.dilation_rate[1] == 1:
            return _Product(layer)
        if layer.kernel_size[1] == layer.strides[1] == 1 and layer.depth_multiplier == 1:
            return _ShiftedSum(layer)
    return layer


def accelerated(model: keras.Model) -> keras.Model:
    """The twin. Train it with `jit_compile=True`, on batches that all have one shape."""
    return keras.models.clone_model(model, clone_function=_twin)
