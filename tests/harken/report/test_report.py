import json
import sys

import numpy as np
import pytest

from harken.evaluation.filters import FILTERS, Filters, filters_of
from harken.model import folder
from harken.pipeline import load
from tests.browser import chromium, fits_a_phone, visit
from tests.recordings import record, record_speakers
from tests.tones import HIGH, LOW, tone_model

AWKWARD = ('<b>"x', "$\\你好{{ 1 }}$")


def saved(path, model, extra=None):
    folder.save(path, model.info, model.tflite, extra)
    return path


@pytest.mark.skipif(sys.platform == "win32", reason="no folder can have such a name there")
def test_the_page_shows_the_figures_and_plays_the_mistakes(cli, tool, tmp_path):
    model = saved(tmp_path / "model", tone_model(AWKWARD))
    data, report = record_speakers(tmp_path / "data", AWKWARD), tmp_path / "new/report.html"
    record(data / AWKWARD[0] / "synthetic-1_nohash_0.wav", LOW)
    talk = record(tmp_path / "talk.wav", *[0] * 20, HIGH, seconds=36)
    result = cli("evaluate", model, data, "--background", talk, "--report", report, "--json")
    assert json.loads(result.stdout)["accuracy"] == 0.95

    with chromium(tool("chromium")) as browser, visit(browser, report.as_uri()) as page:
        real = page.inner_text("#real")
        assert "95.0 %\nnamed right" in real
        assert "1 in 36 s" in real
        assert f"{AWKWARD[1]} taken for {AWKWARD[0]}" in real
        assert "100.0 %\nnamed right" in page.inner_text("#synthetic")
        assert "Misses against false accepts" in real
        assert "Misses against false accepts" not in page.inner_text("#synthetic")
        assert "model.keras" in page.inner_text("#saliency")
        assert page.evaluate("[...document.images].every((image) => image.naturalWidth > 0)")
        page.wait_for_function(
            "() => [...document.querySelectorAll('audio')].every(a => a.duration)"
        )
        assert page.locator("audio").evaluate_all("all => all.map(a => a.duration)") == [1, 3]
        assert fits_a_phone(page)


def test_the_report_says_when_the_train_extra_is_absent(cli, tmp_path, monkeypatch):
    monkeypatch.setattr("harken.cli.evaluate.find_spec", lambda name: None)
    model = saved(tmp_path / "model", tone_model(), {folder.KERAS: b"never opened"})
    clip, report = record(tmp_path / "low/a.wav", LOW), tmp_path / "report.html"
    cli("evaluate", model, clip.parent, "--quick", "--report", report)
    assert "train extra" in report.read_text("utf-8")


def test_background_alone_gives_a_report(cli, tones, tmp_path):
    cli("evaluate", tones, record(tmp_path / "a.wav", LOW), "--report", tmp_path / "report.html")
    text = (tmp_path / "report.html").read_text("utf-8")
    assert "no figure for real voices" in text
    assert "False accepts by threshold" in text


def test_a_report_never_replaces_a_recording(cli, tones, tmp_path):
    clip = record(tmp_path / "low/a.wav", LOW)
    assert cli("evaluate", tones, clip.parent, "--report", clip).exit_code == 1
    assert clip.read_bytes().startswith(b"RIFF")


def test_filters_come_from_training_or_else_from_the_network(tmp_path):
    finished = filters_of(tone_model())
    assert (finished.steps, finished.kernels.shape) == ([], (1, 2, 2, 40))
    assert (finished.pictures()[..., -1] == -1).all()
    history = Filters([0, 9], np.arange(24.0).reshape(2, 3, 2, 2))
    stored = filters_of(load(saved(tmp_path, tone_model(), {FILTERS: history.to_bytes()})))
    assert stored.steps == history.steps
    assert np.array_equal(stored.kernels, history.kernels)


def test_phoneme_labels_give_a_report_of_both_networks(cli, tmp_path):
    record(tmp_path / "a.wav", LOW).with_suffix(".phn").write_text("4800 8000 AA\n8000 9600 S\n")
    result = cli("evaluate", "phonemes", tmp_path, "--report", tmp_path / "report.html")
    assert "of 2 segments" in result.stdout
    assert "phoneme error rate" in result.stdout
    assert (tmp_path / "report.html").read_text("utf-8").count('alt="Confusion matrix"') == 2
