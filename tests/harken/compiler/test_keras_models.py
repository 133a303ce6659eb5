"""What the converter really makes of Keras layers."""

import numpy as np
import pytest

from harken import HarkenError
from harken.compiler import Network
from harken.compiler.reader import read_graph
from tests.harken.compiler.graphs import inputs_for

tf = pytest.importorskip("tensorflow")
keras = pytest.importorskip("keras")
layers = keras.layers
SHAPE = (30, 6)


def converted(build, batch=None, per_channel=True):
    keras.utils.set_random_seed(0)
    frames = keras.Input(SHAPE, batch_size=batch)
    converter = tf.lite.TFLiteConverter.from_keras_model(keras.Model(frames, build(frames)))
    examples = np.random.default_rng(0).uniform(-1, 2, (8, 1, 1, *SHAPE)).astype(np.float32)
    converter.optimizations = [tf.lite.Optimize.DEFAULT]
    converter.representative_dataset = lambda: map(list, examples)
    converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS_INT8]
    converter.inference_input_type = converter.inference_output_type = tf.int8
    converter._experimental_disable_per_channel_quantization_for_dense_layers = not per_channel
    return converter.convert()


def streams_exactly(model, micro):
    """Returns the share of a whole window's multiplications that a step takes."""
    network = Network.from_bytes(model)
    inputs = inputs_for(network.graph)
    np.testing.assert_array_equal(network.run(inputs), micro(model, inputs)[0])
    step, whole = network.generate("model"), network.generate("model", stream=False)
    frames = inputs[:2].reshape(-1, SHAPE[1])
    windows = [frames[None, at : at + 30] for at in range(0, 31, step.step_frames)]
    np.testing.assert_array_equal(network.stream(frames), micro(model, windows)[0])
    return sum(each.macs for each in step.layers) / sum(each.macs for each in whole.layers)


@pytest.mark.parametrize("per_channel", [True, False])
def test_conv1d_pooling_flatten_and_a_dense_layer_of_unequal_rows(per_channel, micro):
    def unequal(shape, dtype=None):
        return np.random.default_rng(0).normal(0, 0.2, shape) * np.geomspace(1, 0.01, shape[1])

    def build(x):
        x = layers.BatchNormalization(beta_initializer="ones")(
            layers.Conv1D(7, 3, activation="relu")(x)
        )
        x = layers.SeparableConv1D(9, 3)(layers.MaxPooling1D(2)(x))
        return layers.Dense(5, kernel_initializer=unequal)(layers.Flatten()(x))

    model = converted(build, per_channel=per_channel)
    dense = Network.from_bytes(model).graph.operators[-1]
    assert len(dense.inputs[1].scales) == (5 if per_channel else 1)
    assert streams_exactly(model, micro) < 0.25


def test_causal_gated_dilated_convolutions(micro):
    def build(x):
        for rate in (2, 4):
            value, gate = (
                layers.Conv1D(6, 3, padding="causal", dilation_rate=rate, activation=name)(x)
                for name in ("tanh", "sigmoid")
            )
            x = x + value * gate
        return layers.Dense(3)(layers.SeparableConv1D(5, 2, dilation_rate=3)(x)[:, -1])

    model = converted(build, batch=1)
    assert "SPACE_TO_BATCH_ND" in [op.kind for op in read_graph(model).operators]
    assert streams_exactly(model, micro) < 0.05


def test_a_dilation_that_tflite_micro_gets_wrong_is_refused_by_name():
    model = converted(layers.Conv1D(4, 3, padding="causal", dilation_rate=2))
    with pytest.raises(HarkenError, match=r"SPACE_TO_BATCH_ND.*batch size of 1"):
        Network.from_bytes(model)
