"""Keras blocks that the compiler can stream.

Tensors are [batch, time, 1, channels], and nothing is padded in time. Convolution, batch norm and
ReLU stand in the order that the converter folds into one operator.
"""

from typing import Any

import keras
from keras import layers

Tensor = Any
NORM_MOMENTUM = 0.95


def frames_input(bands: int, frames: int | None = None) -> tuple[Tensor, Tensor]:
    """A model's input, [time, bands], and the same as columns with a channel for each band."""
    features = keras.Input((frames, bands), name="features")
    return features, layers.Reshape((-1, 1, bands), name="columns")(features)


def _normalised_conv(x: Tensor, channels: int, kernel: int, stride: int, name: str) -> Tensor:
    conv = layers.Conv2D(channels, (kernel, 1), (stride, 1), use_bias=False, name=f"{name}_conv")
    return layers.BatchNormalization(momentum=NORM_MOMENTUM, name=f"{name}_norm")(conv(x))


def conv_block(x: Tensor, channels: int, kernel: int, *, stride: int = 1, name: str) -> Tensor:
    """A full convolution over `kernel` columns. Its last layer is called `name`."""
    return layers.ReLU(name=name)(_normalised_conv(x, channels, kernel, stride, name))


def separable_block(
    x: Tensor,
    channels: int,
    kernel: int,
    *,
    dilation: int = 1,
    residual: bool = True,
    lag: int = 0,
    name: str,
) -> Tensor:
    """A depthwise convolution in time, then a pointwise one. Its last layer is called `name`.

    If the width stays the same, the input column `lag` steps before the newest is added.
    """
    depthwise = layers.DepthwiseConv2D(
        (kernel, 1),
        dilation_rate=(dilation, 1),
        use_bias=False,
        depthwise_initializer=keras.initializers.RandomNormal(stddev=kernel**-0.5),
        name=f"{name}_depthwise",
    )
    y = _normalised_conv(depthwise(x), channels, 1, 1, name)
    if residual and x.shape[-1] == channels:
        older = (kernel - 1) * dilation - lag
        newest = layers.Cropping2D(((older, lag), (0, 0)), name=f"{name}_newest")
        y = layers.Add(name=f"{name}_add")([y, newest(x)])
    return layers.ReLU(name=name)(y)


def logits(x: Tensor, outputs: int, *, kernel: int = 1, name: str = "logits") -> Tensor:
    """[batch, steps, outputs]. A convolution rounds alike in every runtime; Dense does not."""
    return layers.Reshape((-1, outputs), name=name)(
        layers.Conv2D(outputs, (kernel, 1), name=f"{name}_conv")(x)
    )


def window_and_stride(model: keras.Model) -> tuple[int, int]:
    """The frames that one output sees, and the frames from one output to the next."""
    window, stride = 1, 1
    for layer in model.layers:
        if isinstance(layer, layers.Conv2D | layers.DepthwiseConv2D):
            window += (layer.kernel_size[0] - 1) * layer.dilation_rate[0] * stride
            stride *= layer.strides[0]
        elif isinstance(layer, layers.MaxPooling2D):
            window += (layer.pool_size[0] - 1) * stride
            stride *= layer.strides[0]
    return window, stride
