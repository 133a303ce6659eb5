import json
import re

import numpy as np
import pytest
import soundfile

from harken import audio, frontend
from harken.boards.room import DEMO_AUDIO
from harken.evaluation.robustness import shift_bands
from harken.pipeline import load
from harken.playground.page import page as make_page
from harken.playground.page import write_folder
from tests.browser import chromium, fits_a_phone, visit
from tests.recordings import record
from tests.tones import HIGH, LOW, scene, tone_model

AWKWARD = ('<b>"x', "</script><!--")
READY = "#listen:enabled"


@pytest.fixture(scope="module")
def alexa(peer_models):
    return load(peer_models / "alexa.json")


@pytest.fixture(scope="module")
def spoken(data, tmp_path_factory):
    """Alexa, another word and Alexa."""
    alexa, other = (audio.find_audio([data("wake_words") / word]) for word in ("alexa", "jarvis"))
    clips = [audio.read(file) for file in (alexa[0], other[0], alexa[1])]
    path = tmp_path_factory.mktemp("sound") / "spoken.wav"
    audio.write_wav(path, np.pad(np.concatenate(clips), (16000, 16000)))
    return path


@pytest.fixture(scope="module")
def browser(tool, spoken):
    flags = "--use-fake-ui-for-media-stream", "--use-fake-device-for-media-stream"
    microphone = f"--use-file-for-fake-audio-capture={spoken}%noloop"
    with chromium(tool("chromium"), *flags, microphone) as running:
        yield running


@pytest.fixture(scope="module")
def address(alexa, tmp_path_factory):
    content = make_page([tone_model(AWKWARD), alexa])
    return write_folder(content, tmp_path_factory.mktemp("page")).as_uri()


@pytest.fixture
def page(browser, address):
    with visit(browser, address, READY) as loaded:
        yield loaded


def shown_events(page, lane):
    page.evaluate("new Promise(requestAnimationFrame)")
    lines = page.locator(".events").nth(lane).locator("li").all_inner_texts()
    parts = (re.fullmatch(r"(.*) at (.*) s, (.*)", line).groups() for line in lines)
    return [(float(time), label, float(score)) for label, time, score in parts]


def as_shown(events):
    return [
        (round(time, 2), label, pytest.approx(score, abs=0.006)) for time, label, score in events
    ]


def open_file(page, path):
    page.set_input_files("#file", path)
    page.wait_for_selector(f"#status:has-text('{path.name}, ')")


def labels(page):
    return [label for _, label, _ in shown_events(page, 0)]


def test_the_example_is_the_demos_clip(browser, tmp_path):
    model = load("commands")
    with visit(browser, write_folder(make_page([model]), tmp_path).as_uri(), READY) as page:
        page.click("#example")
        page.wait_for_selector("#status:has-text('eight commands, ')")
        assert shown_events(page, 0) == as_shown(model.detect(audio.read(DEMO_AUDIO)))
        assert len(labels(page)) == 8


def test_a_file_with_one_channel_inverted_is_heard(page, tmp_path):
    stereo = np.outer(scene(3, (1, LOW)), [1, -1]).astype(np.int16)
    soundfile.write(tmp_path / "inverted.wav", stereo, 16000)
    open_file(page, tmp_path / "inverted.wav")
    assert labels(page) == [AWKWARD[0]]


def test_the_microphone_gives_the_events_of_detect(page, cli, peer_models, spoken):
    lines = cli("detect", peer_models / "alexa.json", spoken, "--json").stdout.splitlines()
    expected = [json.loads(line) for line in lines]
    assert len(expected) == 2
    page.click("#listen")
    moment = page.locator("[data-part=moment]").first.element_handle()
    seconds = len(audio.read(spoken)) / 16000
    page.wait_for_function(f"slider => slider.valueAsNumber > {seconds}", arg=moment, polling=250)
    live = shown_events(page, 1)
    page.click("#listen")
    assert [label for _, label, _ in live] == [event["label"] for event in expected]
    # A busy machine makes the browser start late, and pad or drop a little.
    assert [time for time, _, _ in live] == pytest.approx([e["time"] for e in expected], abs=1)
    assert shown_events(page, 1) == live


def test_a_file_gives_exactly_the_events_of_detect_at_any_threshold(page, alexa, spoken):
    open_file(page, spoken)
    samples = audio.read(spoken)
    assert shown_events(page, 1) == as_shown(alexa.detect(samples))
    page.locator("[data-part=threshold]").nth(1).fill("0.3")
    assert shown_events(page, 1) == as_shown(alexa.with_threshold(0.3).detect(samples))
    page.locator("[data-part=own]").nth(1).click()
    assert shown_events(page, 1) == as_shown(alexa.detect(samples))


def test_labels_stay_text_and_the_page_fits_a_phone(page, tmp_path):
    open_file(page, record(tmp_path / "a.wav", LOW, HIGH, seconds=2))
    assert labels(page) == list(AWKWARD)
    assert page.locator(".legend").first.locator("li").all_inner_texts() == list(AWKWARD)
    assert fits_a_phone(page)


def test_moving_the_clip_and_adding_hiss_change_what_is_heard(page, tmp_path):
    open_file(page, record(tmp_path / "a.wav", LOW))
    [(time, _, _)] = shown_events(page, 0)
    page.fill("#later", "120")
    assert shown_events(page, 0)[0][0] == pytest.approx(time + 0.12)
    for slider, value in ("#higher", "3"), ("#hiss", "40"):
        page.fill(slider, value)
        assert labels(page) == []
        page.click("#undo")
        assert labels(page) == [AWKWARD[0]]
    page.click("#pad")
    assert shown_events(page, 0)[0][0] == pytest.approx(time + 2)


def test_a_painted_mask_takes_away_only_what_it_covers(page, tmp_path):
    open_file(page, record(tmp_path / "a.wav", LOW, HIGH, seconds=2))
    page.click("#erase")
    assert labels(page) == []
    page.check("[name=brush][value='1']")
    box = page.locator("#mask").bounding_box()
    height = box["y"] + box["height"] * (1 - (HIGH / 8000) ** 0.5)
    page.mouse.move(box["x"] + 1, height)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"], height)
    page.mouse.up()
    assert labels(page) == [AWKWARD[1]]
    page.click("#play")
    page.wait_for_selector("#play:text('Stop')")
    page.click("#restore")
    assert labels(page) == list(AWKWARD)


def test_the_drawn_stages_and_shifts_are_those_of_python(page, alexa, spoken):
    samples = audio.read(spoken)[28000:28800]
    decibels, shifted = page.evaluate(
        """async (samples) => {
            const { stagesOf } = await import("harken/stages");
            const { shiftBands } = await import("harken/changes");
            const { frontEnd } = JSON.parse(document.getElementById("models").textContent)[1];
            const frames = [2, -1].map((up) => [Int8Array.of(5, 1, 7, 9), up]);
            frames.forEach((each) => shiftBands(...each));
            const { decibels } = stagesOf(frontEnd, Int16Array.from(samples), 2);
            return [decibels, frames.map(([frame]) => [...frame])];
        }""",
        samples.tolist(),
    )
    assert decibels == pytest.approx(
        frontend.reference.decibels(alexa.info.front_end, samples)[2], abs=0.01
    )
    assert shifted == [shift_bands(np.int8([5, 1, 7, 9]), up).tolist() for up in (2, -1)]


def test_saliency_lights_up_the_band_that_decides(page, tmp_path):
    open_file(page, record(tmp_path / "a.wav", LOW))
    page.locator("[data-part=explain]").first.click()
    page.wait_for_selector("[data-part=explained]:has-text('1.00')")
    height = page.locator(".saliency").first.evaluate(
        """(canvas) => {
            const { width, height } = canvas;
            const { data } = canvas.getContext("2d").getImageData(0, 0, width, height);
            let most = 0;
            for (let at = 0; at < data.length; at += 4)
                if (data[at] - data[at + 2] > data[most] - data[most + 2]) most = at;
            return 1 - most / 4 / width / (height - 16);
        }"""
    )
    band = np.searchsorted(frontend.definition.band_edges(frontend.LOG_MEL), LOW) - 1
    assert 40 * height == pytest.approx(band, abs=4)


def test_a_file_that_is_no_sound_is_named_and_the_clip_kept(page, tmp_path):
    open_file(page, record(tmp_path / "a.wav", LOW))
    (tmp_path / "notes.wav").write_text("not sound")
    page.set_input_files("#file", tmp_path / "notes.wav")
    assert "notes.wav" in page.inner_text("#status.error")
    assert labels(page) == [AWKWARD[0]]
