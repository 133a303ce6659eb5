"""From a Keras model to the float and int8 .tflite files of a model folder."""

import tempfile
from pathlib import Path

import keras
import numpy as np
import tensorflow as tf
from numpy.typing import NDArray
from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2

from harken.frontend import FrontEndSettings, real_values
from harken.model.folder import FLOAT_NETWORK, KERAS
from harken.progress import quiet_tensorflow


def real_tensor(front_end: FrontEndSettings, features: tf.Tensor) -> tf.Tensor:
    """`real_values` inside a compiled step, which spares making batches of floats."""
    return (tf.cast(features, tf.float32) - front_end.zero_point) * front_end.scale


def int8_values(front_end: FrontEndSettings, values: NDArray[np.float32]) -> NDArray[np.int8]:
    return np.rint(values / front_end.scale + front_end.zero_point).clip(-128, 127).astype(np.int8)


def _converter(model: keras.Model, shape: tuple[int, ...]) -> tf.lite.TFLiteConverter:
    # At batch size 1 and a fixed length no operator is needed to compute shapes.
    window = tf.TensorSpec((1, *shape), name="features")
    function = tf.function(lambda x: model(x, training=False), autograph=False)
    frozen = convert_variables_to_constants_v2(function.get_concrete_function(window))
    return tf.lite.TFLiteConverter.from_concrete_functions([frozen])


def to_float(model: keras.Model, shape: tuple[int, ...]) -> bytes:
    """The model for one input of this shape, (frames, bands), as a float .tflite."""
    with quiet_tensorflow():
        return _converter(model, shape).convert()


def to_int8(model: keras.Model, front_end: FrontEndSettings, windows: NDArray[np.int8]) -> bytes:
    """The model in int8 throughout, taking the front end's features as they are.

    `windows`, [count, frames, bands], are typical features. They set the length of the input and
    the range of each activation.
    """
    # The converter takes the input's scale from its range: two cells make that the front end's.
    windows = windows.copy()
    windows[0, 0, :2] = -128, 127
    with quiet_tensorflow():
        converter = _converter(model, windows.shape[1:])
        converter.optimizations = [tf.lite.Optimize.DEFAULT]
        converter.representative_dataset = lambda: (
            [real_values(front_end, window[None])] for window in windows
        )
        converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS_INT8]
        converter.inference_input_type = converter.inference_output_type = tf.int8
        return converter.convert()


def convert(
    model: keras.Model, front_end: FrontEndSettings, windows: NDArray[np.int8]
) -> tuple[bytes, dict[str, bytes]]:
    """The int8 network, and its other forms by their names in a model folder."""
    others = {FLOAT_NETWORK: to_float(model, windows.shape[1:]), KERAS: keras_file(model)}
    return to_int8(model, front_end, windows), others


def keras_file(model: keras.Model) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model.keras")
        model.save(path)
        return path.read_bytes()
