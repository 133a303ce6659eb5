"""Functions of one element, and the softmax: each becomes a table."""

from collections.abc import Callable

import numpy as np

from harken.compiler import fixed_point as fixed
from harken.compiler.graph import Array, Operator, Tensor, UnsupportedError, check
from harken.compiler.layers import Softmax
from harken.compiler.lowering.builder import BYTE_VALUES, Builder, quantised_range

_MAX_CLASSES = 4095
"""The sum of a softmax has twelve integer bits."""


def _centred(tensor: Tensor) -> Array:
    return (np.arange(256) if tensor.dtype == "uint8" else BYTE_VALUES) - tensor.zero_point


def _requantised(op: Operator, scale: float) -> Array:
    multiplier, shift = fixed.split_rescaling(scale)
    return fixed.rescale(_centred(op.inputs[0]), multiplier, shift) + op.output.zero_point


def _quantize(op: Operator) -> Array:
    return _requantised(op, op.inputs[0].scale / op.output.scale)


def _relu(op: Operator) -> Array:
    values = _requantised(op, fixed.single(op.inputs[0].scale / op.output.scale))
    return np.maximum(values, op.output.zero_point)


def _clamp(low: float, high: float) -> Callable[[Operator], Array]:
    def table(op: Operator) -> Array:
        source, output = op.inputs[0], op.output
        if op.kind == "RELU6":  # TFLite Micro does not look at the output's scale
            return BYTE_VALUES.clip(*quantised_range(source, low, high))
        values = _requantised(op, fixed.single(source.scale / output.scale))
        return values.clip(*quantised_range(output, low, high))

    return table


def _leaky_relu(op: Operator) -> Array:
    source, output = op.inputs[0], op.output
    slope = fixed.single(fixed.single(source.scale * op.options["alpha"]) / output.scale)
    positive = _requantised(op, fixed.single(source.scale / output.scale))
    return np.where(_centred(source) >= 0, positive, _requantised(op, slope))


def _check_probabilities(output: Tensor) -> None:
    check((output.scale, output.zero_point) == (1 / 256, -128), "its output's scale is not 1/256")


def _sigmoid(op: Operator) -> Array:
    values = _centred(op.inputs[0])
    multiplier, shift = fixed.split_scale(op.inputs[0].scale * (1 << 27))
    radius = fixed.input_radius(4, -shift)
    x_q27 = fixed.rescale(np.where(abs(values) < radius, values, 0), multiplier, max(shift, -31))
    if op.kind == "TANH":
        inside = fixed.shift_right(fixed.tanh_q31(x_q27), 24)
    else:
        _check_probabilities(op.output)
        inside = fixed.shift_right(fixed.logistic_q31(x_q27), 23) - 128
    return np.select([values <= -radius, values >= radius], [-128, 127], inside)


def _hard_swish(op: Operator) -> Array:
    """x times a ramp from 0 at -3 to 1 at 3, in TFLite Micro's 16-bit steps."""
    values, scale = _centred(op.inputs[0]) << 7, op.inputs[0].scale / 128

    def scaled(x: Array, multiplier: int) -> Array:
        return (x * min((multiplier + (1 << 15)) >> 16, 32767) + (1 << 14)) >> 15

    def doubled(x: Array, times: int) -> Array:
        return (x << min(times, 16)).clip(-32768, 32767)

    multiplier, shift = fixed.split_scale(fixed.single(scale / (3 / 32768)))
    if shift < 0:
        ramp = doubled(scaled(doubled(values, -shift - 1), multiplier), 1)
    else:
        ramp = fixed.shift_right(scaled(values, multiplier), shift)
    multiplier, shift = fixed.split_scale(fixed.single(scale / op.output.scale))
    check(shift >= 0, "a scale is too large")
    product = ((ramp + 32768) >> 1) * scaled(values, multiplier)
    truncated: Array = np.sign(product) * (np.abs(product) >> 15)
    return fixed.shift_right(truncated, shift) + op.output.zero_point


UNARY: dict[str, Callable[[Operator], Array]] = {
    "HARD_SWISH": _hard_swish,
    "LEAKY_RELU": _leaky_relu,
    "LOGISTIC": _sigmoid,
    "QUANTIZE": _quantize,
    "RELU": _relu,
    "RELU6": _clamp(0, 6),
    "RELU_0_TO_1": _clamp(0, 1),
    "RELU_N1_TO_1": _clamp(-1, 1),
    "TANH": _sigmoid,
}


def unary(builder: Builder, op: Operator) -> None:
    limits = np.iinfo(op.output.dtype)
    table = UNARY[op.kind](op).clip(limits.min, limits.max)
    builder.define(op.output, builder.looked_up(builder.view(op.inputs[0]), table))


def softmax(builder: Builder, op: Operator) -> None:
    source, classes = op.inputs[0], op.inputs[0].shape[-1]
    _check_probabilities(op.output)
    if classes > _MAX_CLASSES:
        raise UnsupportedError(f"it has over {_MAX_CLASSES} classes; end the model at the logits")
    multiplier, shift = fixed.split_scale(
        min(op.options["beta"] * source.scale * (1 << 26), (1 << 31) - 1)
    )
    check(multiplier > 0 and shift < 0, "its scale is too small")
    below = -np.arange(min(fixed.input_radius(5, -shift), 255) + 1)
    exponentials = fixed.exp_q31(fixed.rescale(below, multiplier, shift), 5)
    # Below 2^11 a term rounds to nothing, in the sum and in the output.
    exponentials = exponentials[: np.flatnonzero(exponentials >> 11)[-1] + 1].astype(np.int32)
    shape = (source.size // classes, classes)
    rows = builder.reshaped(builder.contiguous(builder.view(source)), shape)
    builder.define(op.output, builder.add(Softmax(builder.new(shape), rows, exponentials)))
