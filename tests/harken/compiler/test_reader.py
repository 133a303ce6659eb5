import numpy as np
import pytest

from harken import HarkenError
from harken.compiler import Network, program_sources
from harken.compiler.graph import Graph, Operator, Tensor, integers
from harken.compiler.network import run_steps
from harken.compiler.reader import read_graph
from harken.compiler.writer import write_graph
from harken.toolchain import Program
from tests.harken.compiler.graphs import SAME, Maker


def small_model(stateful=False):
    m = Maker(0, (1, 12, 2, 4))
    x = m.conv(m.remembered(m.input, 2) if stateful else m.input, 4, (3, 1), (2, 1))
    x = m.binary("ADD", m.depthwise(x, (1, 3), padding=SAME), x)
    x = m.pool(m.join(m.split(x, 3, [1, 3])[::-1], 3), "AVERAGE_POOL_2D", (2, 2), (1, 1))
    x = m.dense(m.reduce(x, "MEAN", [1, 2], keep=False), 3)
    return write_graph(m.graph(m.unary(x, "SOFTMAX")))


def refusal(graph):
    with pytest.raises(HarkenError) as error:
        Network.from_bytes(write_graph(graph), "mine.tflite")
    return str(error.value)


@pytest.mark.parametrize("stateful", [False, True])
def test_writing_what_was_read_changes_nothing(stateful):
    model = small_model(stateful)
    once = write_graph(read_graph(model))
    assert write_graph(read_graph(once)) == once
    sources = [Network.from_bytes(each).generate("model").sources for each in (model, once)]
    assert sources[0] == sources[1]


def test_constants_are_aligned_for_interpreters():
    model = np.frombuffer(small_model(), np.uint8)
    tensors = [each for op in read_graph(model.base).operators for each in op.inputs]
    offsets = [t.data.ctypes.data - model.ctypes.data for t in tensors if t.data is not None]
    assert offsets and not any(offset % 16 for offset in offsets)


@pytest.mark.parametrize("data", [b"", b"RIFF....WAVEfmt ", b"version https://git-lfs"])
def test_other_files_are_named(data, tmp_path):
    (tmp_path / "mine.tflite").write_bytes(data)
    with pytest.raises(HarkenError, match=r"mine\.tflite is not a \.tflite model"):
        Network.from_tflite(tmp_path / "mine.tflite")


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(HarkenError, match=r"cannot read .*absent\.tflite"):
        Network.from_tflite(tmp_path / "absent.tflite")


def test_a_cut_file_is_refused():
    model = small_model(stateful=True)
    for size in range(8, len(model) - 4, 37):
        with pytest.raises(HarkenError, match=r"mine\.tflite is cut short"):
            Network.from_bytes(model[:size], "mine.tflite")


def mutants(model, count, seed):
    rng = np.random.default_rng(seed)
    for _ in range(count):
        words = np.frombuffer(model, np.int32).copy()
        for place in rng.integers(2, len(words), rng.integers(1, 3)):
            choices = [
                0,
                1,
                2,
                -1,
                1 << 20,
                (1 << 31) - 1,
                int(words[place]) ^ 1 << rng.integers(31),
            ]
            words[place] = rng.choice(choices)
        yield words.tobytes()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("stateful", [False, True])
def test_a_corrupt_file_is_refused_or_compiles_to_safe_code(stateful, count=250):
    model = small_model(stateful)
    original = Network.from_bytes(model, "mine.tflite").generate("model")
    refused, altered = 0, []
    for mutant in mutants(model, count, stateful):
        try:
            generated = Network.from_bytes(mutant, "mine.tflite").generate("model")
        except HarkenError as error:
            assert str(error).startswith("mine.tflite")
            refused += 1
        else:
            if generated.sources != original.sources:
                altered.append(generated)
    assert count // 4 < refused < count
    assert altered
    for generated in altered[:4]:
        steps = np.ones((3, generated.step_frames * generated.bands), np.int8)
        run_steps(Program(program_sources(generated), sanitize=True), generated, steps)


def test_an_unsupported_operator_is_named_with_its_place_and_a_cure():
    m = Maker(0, (1, 8))
    x = m.dense(m.input, 4)
    output = x.like(x.shape)
    output.name = "model/gate/Exp"
    message = refusal(m.graph(m.emit("EXP", [x], output)))
    assert "mine.tflite: operator 1 (EXP, making 'model/gate/Exp') is not supported" in message
    assert "build the layer from" in message


@pytest.mark.parametrize("dtype", ["float32", "int16"])
def test_other_number_formats_are_refused_with_the_cure(dtype):
    source, output = Tensor((1, 4), dtype), Tensor((1, 4), dtype)
    message = refusal(Graph([source], [output], [Operator("RELU", [source], [output])]))
    assert f"operator 0 (RELU) is not supported: it works on {dtype}" in message
    assert "full int8 quantisation" in message


def test_float_ends_on_an_int8_model_are_refused_with_the_cure():
    m = Maker(0, (1, 8))
    output = m.emit("DEQUANTIZE", [m.dense(m.input, 4)], Tensor((1, 4), "float32"))
    assert "inference_output_type" in refusal(m.graph(output))


def test_several_outputs_are_refused():
    m = Maker(0, (1, 8))
    assert "has 2 outputs" in refusal(m.graph(m.dense(m.input, 4), m.dense(m.input, 2)))


def test_computed_weights_are_refused():
    m = Maker(0, (4, 4))
    output = m.emit("FULLY_CONNECTED", [m.input, m.input], m.tensor((4, 4), 1))
    assert "make it a constant" in refusal(m.graph(output))


def test_a_shape_that_does_not_fit_is_refused():
    m = Maker(0, (1, 8, 1, 4))
    output = m.emit("PAD", [m.input, integers([[0, 0]] * 4)], m.input.like((1, 9, 1, 4)))
    assert "operator 0 (PAD) is malformed" in refusal(m.graph(output))


def test_too_many_operators_are_refused(monkeypatch):
    monkeypatch.setattr("harken.compiler.reader.MAX_OPERATORS", 3)
    with pytest.raises(HarkenError, match="over 3 operators"):
        Network.from_bytes(small_model())
