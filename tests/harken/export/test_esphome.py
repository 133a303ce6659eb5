import json
import shutil
import subprocess
from dataclasses import replace

import msgspec
import numpy as np
import pytest
from pymicro_wakeword import MicroWakeWord, MicroWakeWordFeatures

from harken import HarkenError, load
from harken.compiler.reader import read_graph
from harken.export import esphome
from harken.frontend import MICRO, features
from harken_training.synthesis.formant import Espeak
from harken_training.synthesis.phrase import Phrase
from harken_training.synthesis.speaking import speak, utterances
from tests.tones import tone_model

DEVICE = """
esphome: {name: listener}
esp32: {board: esp32-s3-devkitc-1, framework: {type: esp-idf}}
logger:
i2s_audio: {i2s_lrclk_pin: GPIO42}
microphone: [{platform: i2s_audio, adc_type: external, pdm: true, i2s_din_pin: GPIO41}]
"""


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    folder = tmp_path_factory.mktemp("esphome")
    esphome.export(load("hey_harken"), folder)
    return folder


@pytest.fixture(scope="module")
def speech():
    """The phrase three times, among other words."""
    texts = ["hey harken", "good morning"] * 3
    said = [
        utterances(Espeak("en-us"), Phrase.parse(t), 1, seed)[0] for seed, t in enumerate(texts)
    ]
    samples = np.concatenate([np.pad(clip // 4, (24000, 8000)) for clip in speak(said)])
    return samples + np.random.default_rng(0).integers(-20, 20, len(samples), np.int16)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_manifest_saved_by_a_windows_editor_loads_alike(exported, tmp_path, encoding):
    manifest = shutil.copytree(exported, tmp_path / "copy") / "hey_harken.json"
    manifest.write_text(manifest.read_text(), encoding, newline="\r\n")
    assert load(manifest).info == load(exported / manifest.name).info


def test_tflite_micro_gives_our_scores_in_a_smaller_arena(exported, speech, require):
    from importlib.util import find_spec

    require(find_spec("tflite_micro"), "the tflite-micro wheel")
    from tflite_micro.python.tflite_micro import runtime

    arena = json.loads((exported / "hey_harken.json").read_text())["micro"]["tensor_arena_size"]
    interpreter = runtime.Interpreter.from_file(
        str(exported / "hey_harken.tflite"), arena_size=arena * 3 // 4
    )
    frames, scores = features(MICRO, speech), []
    for step in frames[: len(frames) // 3 * 3].reshape(-1, 1, 3, 40):
        interpreter.set_input(step, 0)
        interpreter.invoke()
        scores.append(interpreter.get_output(0)[0])
    assert np.array_equal(scores, load("hey_harken").scores(speech))
    assert np.max(scores) > 200


def test_pymicro_wakeword_hears_the_same_events(exported, speech):
    peer = MicroWakeWord.from_config(exported / "hey_harken.json")
    frames = MicroWakeWordFeatures().process_streaming(speech.tobytes())
    above = np.flatnonzero([peer.process_streaming(frame) for frame in frames]) / 100
    ours = [event.time for event in load("hey_harken").detect(speech)]
    assert len(ours) >= 2
    assert above[np.diff(above, prepend=-9) > 1] == pytest.approx(ours, abs=0.1)


def test_the_file_keeps_to_what_esphome_reads(exported):
    graph = read_graph((exported / "hey_harken.tflite").read_bytes(), "exported")
    (source,), (result,) = graph.inputs, graph.outputs
    assert (source.shape, source.dtype, source.zero_point) == ((1, 3, 40), "int8", -128)
    assert source.scale == pytest.approx(26 / 255)
    assert (result.shape, result.dtype, result.scale) == ((1, 1), "uint8", 1 / 256)
    assert {op.kind for op in graph.operators} <= esphome.OPERATORS
    assert len(graph.variables) <= 20
    cutoff = json.loads((exported / "hey_harken.json").read_text())["micro"]["probability_cutoff"]
    assert [int(cutoff * 255)] == load("hey_harken").threshold_bytes()


def test_esphome_accepts_the_configuration(exported, tool):
    (exported / "device.yaml").write_text(DEVICE + (exported / esphome.YAML).read_text())
    command = [tool("uv"), "tool", "run", "-q", "-p", "3.11", "esphome==2026.6.5"]
    subprocess.run([*command, "config", "device.yaml"], cwd=exported, check=True)


def test_each_phrase_gets_its_own_output_and_a_safe_name(tmp_path):
    model = tone_model(labels=("你好", "再见: x"), front_end=MICRO)
    esphome.export(model, tmp_path)
    frames = np.random.default_rng(0).integers(-128, 128, (50, 40), np.int8)
    expected = model.network.stream(frames).reshape(-1, 2).astype(int) + 128
    for index, name in enumerate(["model_", "x"]):
        single = load(tmp_path / f"{name}.json")
        assert single.labels == [model.labels[index]]
        assert np.array_equal(single.network.run(frames).ravel()[1:], expected[:, index])


def test_models_that_cannot_work_there_are_refused(tmp_path):
    fit, digits = tone_model(front_end=MICRO), load("digits")
    unfit = {
        "other features": tone_model(),
        "phoneme decoder": replace(fit, info=msgspec.structs.replace(fit.info, decoder=object())),
        "leave out --then": replace(fit, gate=True),
        "SOFTMAX": replace(digits, info=msgspec.structs.replace(digits.info, front_end=MICRO)),
    }
    for cause, model in unfit.items():
        with pytest.raises(HarkenError, match=cause):
            esphome.export(model, tmp_path / "out")
    assert not (tmp_path / "out").exists()
