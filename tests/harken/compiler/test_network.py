import numpy as np
import pytest

from harken import HarkenError, audio
from harken.compiler import Network, network
from harken.compiler.graph import Operator, Tensor
from harken.compiler.writer import write_graph
from harken.frontend import features
from harken.frontend.settings import MICRO
from harken.targets import TARGETS
from tests.harken.compiler.graphs import SAME, Maker, inputs_for

WAKE_WORDS = ["alexa", "hey_jarvis", "hey_mycroft", "okay_nabu", "vad"]
WINDOWED = ["micro_speech", "mlperf_ds_cnn", "mlperf_streaming"]


@pytest.fixture(params=TARGETS)
def target(request, needs):
    needs(request.param)
    return request.param


@pytest.fixture(scope="module")
def speech(data):
    recordings = audio.find_audio([data("wake_words") / "alexa"])[:2]
    lead_in = np.zeros(audio.SAMPLE_RATE // 2, np.int16)
    return features(MICRO, np.concatenate([lead_in, *map(audio.read, recordings)]))


def frames_of(count, bands):
    return np.random.default_rng(0).integers(-128, 128, (count, bands), np.int8)


def windows_of(frames, net, step):
    length = net.input.size // frames.shape[1]
    starts = range(0, len(frames) - length + 1, step)
    return np.array([frames[at : at + length].reshape(net.input.shape) for at in starts])


def temporal_network(frames=29):
    """Strides of 2 and 3, a residual block and a dense head."""
    m = Maker(1, (1, frames, 6))
    x = m.conv(m.reshape(m.input, (1, frames, 1, 6)), 8, (3, 1), (2, 1))
    x = m.binary("ADD", m.conv(m.depthwise(x, (4, 1)), 8), m.cut(x, 1, slice(3, None)))
    x = m.conv(x, 12, (3, 1), (3, 1))
    return Network(m.graph(m.dense(m.reshape(x, (1, x.size)), 3, activation=0)))


@pytest.mark.parametrize("name", WAKE_WORDS)
def test_wake_words_equal_tflite_micro_on_speech(name, target, peer_models, speech, micro):
    path = peer_models / f"{name}.tflite"
    net = Network.from_tflite(path)
    steps = windows_of(speech, net, net.input.shape[1])
    (expected,) = micro(path.read_bytes(), steps)
    np.testing.assert_array_equal(net.stream(speech, on=target), expected, strict=True)
    if name in ("alexa", "vad"):
        assert np.ptp(expected) > 200


@pytest.mark.parametrize("name", WAKE_WORDS)
def test_wake_words_that_stay_quiet_still_agree_inside(name, peer_models, speech, micro):
    net = Network.from_tflite(peer_models / f"{name}.tflite")
    (logits,) = next(op for op in net.graph.operators if op.kind == "LOGISTIC").inputs
    net.graph.outputs = [logits]
    steps = windows_of(speech, net, net.input.shape[1])
    (expected,) = micro(write_graph(net.graph), steps)
    assert len(np.unique(expected)) > 10
    np.testing.assert_array_equal(Network(net.graph).run(steps, on="cortex-m4"), expected)


@pytest.mark.parametrize("name", WINDOWED)
def test_windowed_peers_equal_tflite_micro(name, target, peer_models, speech, micro):
    path = peer_models / f"{name}.tflite"
    net = Network.from_tflite(path)
    length, bands = {"mlperf_streaming": (30, 40), "mlperf_ds_cnn": (49, 10)}.get(name, (49, 40))
    start = speech.sum(axis=1).argmax()
    frames = speech[start - 20 :][: length + 3, :bands] // 2 + 20
    windows = windows_of(frames, net, 1)
    (expected,) = micro(path.read_bytes(), windows)
    np.testing.assert_array_equal(net.run(windows, on=target), expected, strict=True)
    if name == "mlperf_streaming" or target == "host":
        np.testing.assert_array_equal(net.stream(frames, on=target), expected, strict=True)


@pytest.mark.parametrize("count", [0, 28, 29, 34, 35, 100])
def test_stream_gives_each_full_window_at_the_total_stride(count):
    net, frames = temporal_network(), frames_of(count, 6)
    streamed = net.stream(frames)
    assert streamed.shape == (max(count - 29 + 6, 0) // 6, 1, 3)
    np.testing.assert_array_equal(streamed, net.run(windows_of(frames, net, 6)))


def test_a_step_computes_only_new_rows():
    generated = temporal_network().generate("model")
    assert (generated.step_frames, generated.window_frames, generated.outputs) == (6, 29, 3)
    rows = [layer.shape[1] for layer in generated.layers if layer.macs]
    assert rows == [3, 3, 3, 1, 1]


def test_threads_share_a_long_stream(monkeypatch):
    net, frames = temporal_network(), frames_of(3000, 6)
    alone = net.stream(frames)
    monkeypatch.setattr(network, "_THREAD_MACS", 10_000)
    np.testing.assert_array_equal(net.stream(frames), alone)
    np.testing.assert_array_equal(net.run(windows_of(frames, net, 6)), alone)


@pytest.mark.parametrize(("hop", "step"), [(1, 1), (4, 4)])
def test_padding_in_time_means_a_sliding_window(hop, step):
    m = Maker(2, (1, 10, 1, 4))
    net = Network(m.graph(m.conv(m.input, 4, (3, 1), (2, 1), padding=SAME)))
    generated = net.generate("model", hop=hop)
    assert generated.step_frames == step
    assert [layer.macs for layer in generated.layers if layer.macs] == [5 * 3 * 4 * 4]


@pytest.mark.parametrize(("frames", "rows"), [(7, 1), (6, 6)])
def test_causal_padding_streams_if_the_output_never_sees_it(frames, rows):
    m = Maker(3, (1, frames, 1, 4))
    x = m.input
    for dilation in (1, 2):
        x = m.pad(x, [(0, 0), (2 * dilation, 0), (0, 0), (0, 0)])
        x = m.conv(x, 4, (3, 1), dilation=(dilation, 1), activation=0)
    net, values = Network(m.graph(m.cut(x, 1, slice(-1, None)))), frames_of(20, 4)
    assert max(layer.shape[1] for layer in net.generate("model").layers if layer.macs) == rows
    np.testing.assert_array_equal(net.stream(values), net.run(windows_of(values, net, 1)))


def test_the_stateful_graph_is_the_same_stream_in_tflite_micro(micro):
    net, frames = temporal_network(30), frames_of(96, 6)
    model = write_graph(net.stateful_graph())
    after_silence = net.stream(np.pad(frames, [(24, 0), (0, 0)], constant_values=-128))
    (theirs,) = micro(model, frames.reshape(-1, 1, 6, 6))
    np.testing.assert_array_equal(theirs, after_silence)
    again = Network.from_bytes(model)
    np.testing.assert_array_equal(again.stream(frames), after_silence)
    assert [each.kind for each in again.generate("model").layers].count("copy") == 0


@pytest.mark.parametrize("initialised", [True, False])
def test_any_variable_works(initialised, micro):
    """A running sum, read again after it is written."""
    m = Maker(4, (1, 7))
    before = m.read("sum", m.input, (1, 7))
    m.assign("sum", m.requantised(m.binary("ADD", before, m.input, activation=0), m.input))
    after = m.emit("READ_VARIABLE", [], m.input.like((1, 7)), variable="sum")
    graph = m.graph(m.join([before, after], 1))
    if not initialised:
        graph.variables.clear()
    model, inputs = write_graph(graph), inputs_for(graph)
    np.testing.assert_array_equal(Network.from_bytes(model).run(inputs), micro(model, inputs)[0])


def test_uint8_at_both_ends(micro):
    m = Maker(5, (1, 9))
    m.input = Tensor((1, 9), "uint8", (0.04,), (120,))
    x = m.dense(m.requantised(m.input, m.tensor((), 0.05)), 5, activation=0)
    output = m.append(Operator("QUANTIZE", [x], [Tensor((1, 5), "uint8", (0.03,), (99,))]))
    model, inputs = write_graph(m.graph(output)), inputs_for(m.graph()).view(np.uint8)
    outputs = Network.from_bytes(model).run(inputs)
    np.testing.assert_array_equal(outputs, micro(model, inputs)[0], strict=True)


def test_trace_gives_every_tensor_of_the_file(micro):
    net = Network.from_bytes(write_graph(temporal_network().graph))
    inputs = inputs_for(net.graph)
    traced = net.trace(inputs)
    assert len(traced) == len(net.graph.operators)
    net.graph.outputs = list(traced)
    expected = micro(write_graph(net.graph), inputs, len(traced))
    for ours, theirs in zip(traced.values(), expected, strict=True):
        np.testing.assert_array_equal(ours, theirs)


def test_inputs_may_drop_the_batch_axis_or_be_wider_integers():
    net = temporal_network()
    inputs = inputs_for(net.graph)
    np.testing.assert_array_equal(net.run(inputs[:, 0].tolist()), net.run(inputs))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda net: net.run(np.zeros((2, 1, 29, 6))), "int8 values, not float64; quantise"),
        (lambda net: net.run(np.full((2, 1, 29, 6), 200)), "int8 values"),
        (lambda net: net.run(np.zeros((2, 1, 6, 29), np.int8)), r"shape \(1, 29, 6\)"),
        (lambda net: net.stream(np.zeros((50, 3), np.int8)), "not frames of 3 bands"),
        (lambda net: net.stream(np.zeros(600, np.int8)), r"\[count, bands\]"),
        (lambda net: net.generate("model", bands=29), "time as the first axis"),
        (lambda net: net.run(np.zeros((1, 29, 6), np.int8), on="z80"), "z80"),
    ],
)
def test_wrong_use_is_explained(call, message):
    with pytest.raises(HarkenError, match=message):
        call(temporal_network())


def test_names_from_the_file_stay_text_and_the_output_repeats():
    graph = temporal_network().graph
    for op in graph.operators:
        op.output.name = '*/ #error "x" /* ??/\n'
    net = Network.from_bytes(write_graph(graph), "a */ b.tflite")
    assert net.generate("model").sources == net.generate("model").sources
    inputs = inputs_for(graph)
    np.testing.assert_array_equal(net.run(inputs), temporal_network().run(inputs))
