"""What the compiler makes of networks of many kinds, untrained, on 49 frames of 40 bands.

python -m benchmarks.architectures [--compiler gcc]
"""

import click
import keras
import numpy as np
from keras import layers

from harken import Network, bench
from harken.frontend import LOG_MEL
from harken.targets import COMPILERS
from harken_training.quantise import to_int8

FRAMES, BANDS, LABELS = 49, 40, 12
CORES = ("cortex-m4", "cortex-m0plus", "cortex-m55", "rv32")
Tensor = keras.KerasTensor


def _convolved(x: Tensor, filters: int, kernel: object, strides: object = 1) -> Tensor:
    return layers.Conv2D(filters, kernel, strides, "same", activation="relu")(x)


def _picture(frames: Tensor) -> Tensor:
    return layers.Reshape((FRAMES, BANDS, 1))(frames)


def temporal_residual(frames: Tensor) -> Tensor:
    x = _convolved(layers.Reshape((FRAMES, 1, BANDS))(frames), 16, (3, 1))
    for width in (24, 32, 48):
        branch = layers.Conv2D(width, (9, 1), padding="same")(_convolved(x, width, (9, 1), 2))
        x = layers.ReLU()(branch + _convolved(x, width, 1, 2))
    return layers.GlobalAveragePooling2D()(x)


def broadcast_residual(frames: Tensor) -> Tensor:
    x = _convolved(_picture(frames), 16, 5, (1, 2))
    for width, pool, rate in ((8, 1, 1), (12, 2, 2), (16, 2, 4), (20, 1, 8)):
        x = layers.DepthwiseConv2D((1, 3), padding="same")(_convolved(x, width, 1))
        x = layers.AveragePooling2D((1, pool))(x) if pool > 1 else x
        in_time = layers.DepthwiseConv2D(
            (3, 1), dilation_rate=(rate, 1), padding="same", activation="swish"
        )(keras.ops.mean(x, 2, keepdims=True))
        x = layers.ReLU()(x + layers.Conv2D(width, 1)(in_time))
    return layers.GlobalAveragePooling2D()(_convolved(x, 32, 1))


def dense(frames: Tensor) -> Tensor:
    x = layers.Flatten()(frames)
    for width in (144, 144, 77):
        x = layers.Dense(width, "relu")(x)
    return x


def causal_gated(frames: Tensor) -> Tensor:
    x = layers.Conv1D(27, 3, padding="causal", activation="relu")(frames)
    for rate in (1, 2, 4):
        value, gate = (
            layers.Conv1D(27, 3, padding="causal", dilation_rate=rate, activation=activation)(x)
            for activation in ("tanh", "sigmoid")
        )
        x = x + layers.Conv1D(27, 1)(value * gate)
    return x[:, -1]


def separable_odd_widths(frames: Tensor) -> Tensor:
    x = frames
    for width, kernel, stride in ((23, 5, 2), (37, 3, 1), (19, 4, 1)):
        x = layers.SeparableConv1D(width, kernel, stride, activation="relu")(x)
    x = layers.Conv1D(13, 3, dilation_rate=2, activation="relu6")(layers.MaxPooling1D(2)(x))
    return layers.GlobalMaxPooling1D()(x)


def small_2d(frames: Tensor) -> Tensor:
    x = _picture(frames)
    for width in (8, 16):
        x = layers.MaxPooling2D()(layers.Conv2D(width, 5, activation="relu")(x))
    return layers.Flatten()(x)


def residual_2d(frames: Tensor) -> Tensor:
    """Normalisation after ReLU does not fold, so it stays a multiplication and an addition."""

    def normalised(x: Tensor) -> Tensor:
        return layers.BatchNormalization(beta_initializer="random_normal")(x)

    x = layers.AveragePooling2D((4, 3))(_convolved(_picture(frames), 19, 3))
    for _ in range(2):
        x = normalised(x + _convolved(normalised(_convolved(x, 19, 3)), 19, 3))
    return layers.GlobalAveragePooling2D()(x)


ARCHITECTURES = (
    temporal_residual,
    broadcast_residual,
    dense,
    causal_gated,
    separable_odd_widths,
    small_2d,
    residual_2d,
)


@click.command(help=__doc__)
@click.option("--compiler", type=click.Choice(COMPILERS), default="zig")
def main(compiler: str) -> None:
    keras.utils.set_random_seed(0)
    windows = np.random.default_rng(0).integers(-128, 128, (8, FRAMES, BANDS), np.int8)
    print(f"| network | MACs | {' | '.join(CORES)} | cortex-m4, one step |")
    print("| --- |" + " --: |" * (len(CORES) + 2))
    for build in ARCHITECTURES:
        frames = keras.Input((FRAMES, BANDS))
        model = keras.Model(frames, layers.Dense(LABELS, "softmax")(build(frames)))
        network = Network.from_bytes(to_int8(model, LOG_MEL, windows))
        whole = [bench.measure_network(network, core, compiler, stream=False) for core in CORES]
        step = bench.measure_network(network, CORES[0], compiler)
        per_mac = " | ".join(f"{each.instructions / each.macs:.2f}" for each in whole)
        name = build.__name__.replace("_", " ")
        print(f"| {name} | {whole[0].macs:,} | {per_mac} | {step.instructions:,} |")


if __name__ == "__main__":
    main()
