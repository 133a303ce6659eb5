import random
import subprocess
from pathlib import Path

import numpy as np
import pytest

from benchmarks.keywords import MICROPHONES
from harken import audio, load
from harken.boards.room import DEMO_AUDIO
from harken.comparison.stages import compare
from harken.evaluation import one_event_share
from harken.evaluation.selection import select
from harken.pipeline.loading import shipped_models
from tests.tones import labels_of

IN_OLD_RUNTIME = """
import sys
import numpy as np
from tflite_runtime.interpreter import Interpreter, OpResolverType

for path in sys.argv[1:]:
    interpreter = Interpreter(path, experimental_op_resolver_type=OpResolverType.BUILTIN_REF)
    interpreter.allocate_tensors()
    (source,), (result,) = interpreter.get_input_details(), interpreter.get_output_details()
    values = np.arange(np.prod(source["shape"])).reshape(source["shape"]) % 97 - 128
    interpreter.set_tensor(source["index"], values.astype(source["dtype"]))
    interpreter.invoke()
    print(*interpreter.get_tensor(result["index"]).ravel())
"""


@pytest.mark.parametrize("name", shipped_models())
def test_every_form_gives_the_same_integers(name, require):
    rows = compare(load(name), [audio.read(DEMO_AUDIO)[:64000]], "cortex-m4")
    require(any(row.first == "TFLite Micro" for row in rows), "the tflite-micro wheel")
    assert [row for row in rows if row.failed] == []


@pytest.mark.parametrize("name", shipped_models())
def test_it_may_be_sold(name):
    assert {source.commercial for source in load(name).credits} == {True}


@pytest.mark.parametrize("microphone", ["with an offset", "24 dB quieter", "clipped by 12 dB"])
@pytest.mark.parametrize(
    ("name", "folder"), [("commands", "speech_commands"), ("digits", "digits")]
)
def test_a_poor_microphone_costs_at_most_a_tenth(name, folder, microphone, data):
    model = load(name)
    chosen = random.Random(0).sample(select(model.info, str(data(folder))).spoken, 336)
    clips = [(clip.label, audio.read(clip.path)) for clip in chosen]
    heard = [(label, MICROPHONES[microphone](clip)) for label, clip in clips]
    assert one_event_share(model, heard) >= 0.9 * one_event_share(model, clips)


@pytest.mark.parametrize("level", [0, 1, 10, 300, 8000])
@pytest.mark.parametrize("name", shipped_models())
def test_silence_hiss_and_steps_never_fire(name, level):
    model, hiss = load(name), np.random.default_rng(0).normal(0, level, 160_000)
    assert model.detect(audio.to_pcm(hiss / 32768)) == []
    assert model.detect(audio.to_pcm(np.pad(hiss, 32_000) / 32768)) == []
    assert model.detect(np.repeat(np.int16([0, level, -level, 4 * level, 0]), 20_000)) == []


@pytest.mark.parametrize("gate", [False, True])
def test_it_still_hears_after_24_quiet_hours(gate):
    model, words = load("commands", gate=gate), audio.read(DEMO_AUDIO)
    hour = np.random.default_rng(0).integers(-8, 9, 3600 * 16000, np.int16)
    with model.listen() as listener:
        assert [event for _ in range(24) for event in listener.feed(hour)] == []
        events = listener.feed(words) + listener.finish()
    expected = model.detect(words)
    assert labels_of(events) == labels_of(expected) == model.keywords
    times = [event.time - 24 * 3600 for event in events]
    assert times == pytest.approx([event.time for event in expected], abs=0.05)


def test_they_run_in_the_last_tflite_runtime(tool, tmp_path):
    models = [load(name) for name in shipped_models()]
    packages = ["--with", "tflite-runtime==2.14.0", "--with", "numpy<2"]
    command = [tool("uv"), "run", "-q", "--isolated", "--no-project", "-p", "3.11", *packages]
    paths = [Path(model.folder, "model.tflite") for model in models]
    printed = subprocess.run(
        [*command, "python", "-c", IN_OLD_RUNTIME, *paths],
        cwd=tmp_path,
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    ).stdout.splitlines()
    for model, line in zip(models, printed, strict=True):
        values = np.arange(model.network.input.size).reshape(1, *model.network.input.shape)
        ours = model.network.run(values % 97 - 128).ravel()
        # Its softmax and sigmoid round differently from TFLite Micro's.
        assert np.abs(ours - np.array(line.split(), int)).max() <= 1
