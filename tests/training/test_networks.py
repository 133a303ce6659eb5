import keras
import numpy as np
import pytest

from harken.compiler import Network
from harken.frontend import LOG_MEL, MICRO, real_values
from harken_training import blocks, quantise
from harken_training.accelerate import accelerated
from harken_training.keywords import networks


@pytest.fixture
def model():
    keras.utils.set_random_seed(0)
    features, x = blocks.frames_input(40)
    x = blocks.conv_block(x, 16, 4, stride=3, name="stem")
    x = blocks.separable_block(x, 16, 3, dilation=2, name="block")
    return keras.Model(features, blocks.logits(x, 4))


def windows(count, frames):
    return np.random.default_rng(0).integers(-100, 60, (count, frames, 40), np.int8)


def test_the_twin_computes_and_learns_what_the_model_does(model):
    x = real_values(MICRO, windows(4, 30))
    norm, start = model.get_layer("block_norm"), model.get_weights()
    expected, variance = model(x, training=True), np.array(norm.moving_variance)
    model.set_weights(start)
    np.testing.assert_allclose(accelerated(model)(x, training=True), expected, atol=1e-4)
    np.testing.assert_allclose(norm.moving_variance, variance, rtol=1e-4)
    np.testing.assert_allclose(accelerated(model)(x), model(x), atol=1e-4)


def test_the_twin_of_spectral_layers_and_running_maxima_is_exact():
    features, x = blocks.spectral_input(40, [(4, (5, 6), (3, 2)), (4, (2, 3), (1, 2))])
    model = keras.Model(features, keras.layers.MaxPooling2D((7, 1), 1)(x))
    x = real_values(MICRO, windows(2, 50))
    np.testing.assert_allclose(accelerated(model)(x), model(x), atol=1e-4)


@pytest.mark.parametrize("front_end", [MICRO, LOG_MEL])
def test_int8_takes_the_front_ends_own_integers(model, front_end):
    features = windows(20, blocks.window_and_stride(model)[0])
    network = Network.from_bytes(quantise.to_int8(model, front_end, features), "model")
    assert network.input.scale == pytest.approx(front_end.scale)
    assert network.input.zero_point == front_end.zero_point
    outputs = network.run(features[:, None]).reshape(20, 4).astype(float)
    expected = np.reshape(model(real_values(front_end, features)), (20, 4))
    steps = expected / network.output.scale + network.output.zero_point
    assert np.abs(outputs - steps).mean() < 2


@pytest.mark.parametrize(
    ("build", "word_frames", "window"),
    [(networks.streaming, 60, 98), (networks.streaming, 150, 174), (networks.small_cnn, 20, 32)],
)
def test_a_window_gives_one_output_and_a_stride_one_more(build, word_frames, window):
    network = build(10, word_frames)
    assert blocks.window_and_stride(network) == (window, 4)
    bands = network.input_shape[-1]
    steps = [network(np.zeros((1, window + more, bands))).shape[1] for more in (0, 3, 4)]
    assert steps == [1, 1, 2]


def test_the_small_cnn_is_the_classic_one():
    network = networks.small_cnn(10, 20)
    assert network.count_params() == (25 + 1) * 8 + (25 * 8 + 1) * 16 + (400 + 1) * 10
    usual = np.sqrt(2 / (25 + 25 * 8))
    assert np.std(network.get_weights()[0]) == pytest.approx(usual / 50, rel=0.15)
