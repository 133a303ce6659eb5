import subprocess
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from benchmarks import endurance
from harken import audio, load
from harken.boards.room import DEMO_AUDIO
from harken.comparison.stages import compare
from harken.pipeline.loading import shipped_models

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


def test_words_after_each_of_24_quiet_hours_are_heard_on_time():
    result = CliRunner().invoke(endurance.main, ["--days", "1"], catch_exceptions=False)
    assert "8 events in the first hour; 0 of the next 23 hours differ" in result.stdout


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
