import io
import json
import shutil

import numpy as np
import pytest

import harken_training  # noqa: F401
from harken import audio
from harken.evaluation.filters import FILTERS
from harken.frontend import LOG_MEL

# isort: split
import keras

from harken_training import blocks
from harken_training.filter_history import FilterHistory
from harken_training.saliency import Saliency


def network(ending):
    """Label 0 reads band 7 of frame 1, and label 1 band 30 of frame 4, both far past saturation."""
    features, columns = blocks.frames_input(40)
    conv = keras.layers.Conv2D(2, (5, 1), use_bias=False)
    model = keras.Model(features, ending(keras.layers.Reshape((-1, 2))(conv(columns))))
    kernel = np.zeros((5, 1, 40, 2), np.float32)
    kernel[1, 0, 7, 0], kernel[4, 0, 30, 1] = 900, -300
    conv.set_weights([kernel])
    return model, conv


@pytest.mark.parametrize("ending", ["softmax", "sigmoid"])
def test_saliency_finds_the_deciding_cell_of_a_sure_network(tmp_path, ending):
    network(keras.layers.Activation(ending))[0].save(tmp_path / "model.keras")
    heat = Saliency(tmp_path / "model.keras", LOG_MEL)(np.full((5, 40), 100, np.int8), 0)
    assert heat[1, 7] == 1
    assert heat.sum() < 1.5


def test_the_history_keeps_the_filters_from_start_to_end():
    model, conv = network(keras.layers.Softmax())
    history = FilterHistory(model, steps=100)
    for step in range(100):
        conv.kernel.assign_add(np.ones(conv.kernel.shape))
        history.after_step(step)
    stored = np.load(io.BytesIO(history.files()[FILTERS]))
    assert stored["steps"][[0, -1]].tolist() == [0, 100]
    assert np.array_equal(stored["kernels"][:, 0, 1, 7], 900 + stored["steps"])


def test_a_shipped_models_report_has_float_figures_and_saliency(cli, data, tmp_path):
    (tmp_path / "yes").mkdir()
    for clip in audio.find_audio([data("speech_commands") / "yes"])[:4]:
        shutil.copy(clip, tmp_path / "yes")
    report = tmp_path / "report.html"
    result = cli("evaluate", "commands", tmp_path, "--split", "all", "--report", report, "--json")
    compared = json.loads(result.stdout)["quantisation"]
    assert compared["float_accuracy"] == compared["int8_accuracy"] >= 0.75
    assert 'alt="Saliency of yes"' in report.read_text("utf-8")
