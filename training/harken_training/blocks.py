"""Keras blocks that the compiler can stream.

Tensors are [batch, time, 1, channels], and nothing is padded in time. Convolution, batch norm and
ReLU stand in the order that the converter folds into one operator.
"""

import math
from collections.abc import Sequence
from typing import Any

import keras
from keras import layers

Tensor = Any
Pair = tuple[int, int]
SpectralLayer = tuple[int, Pair, Pair]
"""Filters, and kernel and stride in frames and bands."""
NORM_MOMENTUM = 0.95
FOLDED = "folded"
_MANY_FRAMES = 10_000


def frames_input(bands: int, frames: int | None = None) -> tuple[Tensor, Tensor]:
    """A model's input, [time, bands], and the same as columns with a channel for each band."""
    features = keras.Input((frames, bands), name="features")
    return features, layers.Reshape((-1, 1, bands), name="columns")(features)


def spectral_input(bands: int, shapes: Sequence[SpectralLayer]) -> tuple[Tensor, Tensor]:
    """A model's input, and the columns that convolutions over time and frequency make of it.

    Weights shared across frequency carry over from one voice to another far better.
    """
    features = keras.Input((None, bands), name="features")
    x = layers.Reshape((-1, bands, 1), name="picture")(features)
    for number, (filters, kernel, stride) in enumerate(shapes):
        name = f"spectral{number}"
        x = layers.ReLU(name=name)(_normalised_conv(x, filters, kernel, stride, name))
    return features, folded(x)


def folded(x: Tensor) -> Tensor:
    """Frequency moved into the channels."""
    return layers.Reshape((-1, 1, x.shape[2] * x.shape[3]), name=FOLDED)(x)


def _normalised_conv(x: Tensor, channels: int, kernel: Pair, stride: Pair, name: str) -> Tensor:
    conv = layers.Conv2D(channels, kernel, stride, use_bias=False, name=f"{name}_conv")
    return layers.BatchNormalization(momentum=NORM_MOMENTUM, name=f"{name}_norm")(conv(x))


def conv_block(x: Tensor, channels: int, kernel: int, *, stride: int = 1, name: str) -> Tensor:
    """A full convolution over `kernel` columns. Its last layer is called `name`."""
    return layers.ReLU(name=name)(_normalised_conv(x, channels, (kernel, 1), (stride, 1), name))


def separable_block(
    x: Tensor,
    channels: int,
    kernel: int,
    *,
    dilation: int = 1,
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
    y = _normalised_conv(depthwise(x), channels, (1, 1), (1, 1), name)
    if x.shape[-1] == channels:
        y = newest_sum(y, x, (kernel - 1) * dilation - lag, lag, name=f"{name}_add")
    return layers.ReLU(name=name)(y)


def logits(x: Tensor, outputs: int, *, kernel: int = 1, name: str = "logits") -> Tensor:
    """[batch, steps, outputs]. A convolution rounds alike in every runtime; Dense does not."""
    return layers.Reshape((-1, outputs), name=name)(
        layers.Conv2D(outputs, (kernel, 1), name=f"{name}_conv")(x)
    )


def newest_sum(shorter: Tensor, longer: Tensor, older: int, newer: int = 0, *, name: str) -> Tensor:
    """The sum of two branches, where one has `older` more columns before and `newer` after."""
    newest = layers.Cropping2D(((older, newer), (0, 0)), name=f"{name}_newest")(longer)
    return layers.Add(name=name)([shorter, newest])


def window_and_stride(model: keras.Model) -> tuple[int, int]:
    """The frames that one output sees, and the frames from one output to the next."""
    stride = math.prod(layer.strides[0] for layer in model.layers if hasattr(layer, "strides"))

    def steps(frames: int) -> int:
        return model.compute_output_shape((1, frames, model.input_shape[-1]))[1]

    most = steps(_MANY_FRAMES)
    spare = next(less for less in range(stride) if steps(_MANY_FRAMES - less - 1) < most)
    return _MANY_FRAMES - spare - (most - 1) * stride, stride
