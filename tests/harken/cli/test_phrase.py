import json
import shutil
import subprocess
import sys

import numpy as np
import pytest

import harken
from harken.paths import models_dir


def advice(cli, *arguments):
    result = cli("phrase", *arguments, "--json")
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)["phrases"]


def test_it_writes_a_model_and_shows_what_it_chose(cli, tmp_path):
    result = cli("phrase", "Hey, Marvin!", "snowboy", "-o", tmp_path / "m")
    assert "M AA R V IH N (dictionary)" in result.stdout
    assert "S N OW B OY (eSpeak NG)" in result.stdout
    assert "English" in result.stderr
    model = harken.load(tmp_path / "m")
    assert model.keywords == ["hey marvin", "snowboy"]
    assert model.info.sources
    assert model.detect(np.zeros(48_000, np.int16)) == []


def test_it_needs_no_tensorflow(tmp_path):
    blocked = "import sys; sys.modules.update(tensorflow=None, keras=None, harken_training=None)"
    script = f"{blocked}; from harken.cli import main; main()"
    subprocess.run([sys.executable, "-c", script, "phrase", "go", "-o", tmp_path], check=True)
    assert (tmp_path / "model.json").exists()


@pytest.mark.parametrize("word", ["go", "echo"])
def test_a_short_word_gets_a_warning_that_names_its_neighbours(cli, word):
    shown = cli("phrase", word).stdout
    assert "triggers easily" in shown
    assert "ago" in shown


def test_a_long_phrase_is_good_and_its_near_twin_is_named(cli):
    on, off = advice(cli, "kitchen lights on", "kitchen lights off")
    assert on["rating"] == off["rating"] == "good"
    assert on["sounds_like"][0] == "kitchen lights off"


def test_fewer_false_accepts_mean_a_higher_threshold(cli):
    strict, lax = (advice(cli, "marvin", "--false-accepts", rate)[0] for rate in (0.1, 5))
    assert strict["threshold"] > lax["threshold"]
    assert strict["false_accepts_per_hour"] == pytest.approx(0.1)


def test_an_override_reaches_the_decoder(cli, tmp_path):
    cli("phrase", "zgredek", "--say", "zgredek=Z G R EH D EH K", "-o", tmp_path)
    assert harken.load(tmp_path).info.decoder.phrases == (("Z G R EH D EH K",),)


@pytest.mark.parametrize(
    "arguments",
    [["你好"], [""], ["Unknown"], ["go", "--model", "commands"], ["go", "--false-accepts", "nan"]],
)
def test_a_refusal_writes_nothing(cli, tmp_path, arguments):
    assert cli("phrase", *arguments, "-o", tmp_path / "m").exit_code
    assert not (tmp_path / "m").exists()


def test_it_does_not_overwrite_a_phoneme_model(cli, tmp_path):
    for name in "model.json", "calibration.npz":
        (tmp_path / name).write_text("kept")
    assert "phoneme model" in cli("phrase", "go", "-o", tmp_path).stderr
    assert (tmp_path / "model.json").read_text() == "kept"


def test_it_replaces_its_own_model_but_not_a_trained_one(cli, tmp_path):
    for word in "go", "stop":
        cli("phrase", word, "-o", tmp_path / "typed")
    assert harken.load(tmp_path / "typed").keywords == ["stop"]
    trained = shutil.copytree(models_dir() / "digits", tmp_path / "trained")
    assert "trained model" in cli("phrase", "go", "-o", trained).stderr
    assert harken.load(trained).keywords == harken.load("digits").keywords


def test_a_lax_threshold_is_not_called_strict(cli):
    assert "strict" in cli("phrase", "echo").stdout
    assert "strict" not in cli("phrase", "echo", "--false-accepts", 100).stdout
