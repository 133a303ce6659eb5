"""The manual's commands run, and its links lead somewhere."""

import re
import shlex
import shutil
from importlib import import_module
from pathlib import Path
from unittest import mock

import click
import numpy as np
import pytest

from harken import audio, load
from harken.boards.room import DEMO_AUDIO
from harken.cli import main
from tests.tones import LOW, scene

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))

# These need hardware, a download, minutes of training or a corpus. Their options are still checked.
NOT_RUN = re.compile(
    r"^(train|synth|flash) |^monitor(?! --port emulated)|--mic|^record(?!.*--take)|DATA"
)


def commands_of(page):
    blocks = re.findall(r"^```(?:sh|console)\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)
    lines = "".join(blocks).replace("\\\n", " ").splitlines()
    found = (re.match(r"(?:\$ )?(?:uv run )?harken (.*)", line) for line in lines)
    return [shlex.split(match[1], comments=True) for match in found if match]


@pytest.fixture
def readers_folder(tmp_path, monkeypatch):
    """The files that the pages suppose the reader to have."""
    monkeypatch.chdir(tmp_path)
    speech = audio.read(DEMO_AUDIO)[:48000]
    files = {
        "speech.wav": speech,
        "yes.wav": speech[16000:32000],
        "speech/talk.wav": speech[::-1],
        "noise/hiss.wav": scene(2, hiss=100),
        "recordings/yes/ann_nohash_0.wav": speech[16000:32000],
        "bob-says-lights.m4a": scene(3, (1, LOW), (2, LOW)),
    }
    for name, samples in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        audio.write_wav(name, np.ascontiguousarray(samples))
    for name in "kws.tflite", "model.tflite":
        Path(name).write_bytes(load("commands").tflite)


def assert_parses(command, arguments):
    """All is checked but whether the reader's files exist."""
    with mock.patch.object(click.Path, "convert", lambda self, value, *_: value):
        command.make_context(command.name, list(arguments))


@pytest.mark.parametrize("page", [*filter(commands_of, PAGES)], ids=lambda page: page.name)
def test_its_commands_work(page, cli, readers_folder):
    for name, *arguments in commands_of(page):
        line = shlex.join([name, *arguments])
        if NOT_RUN.search(f"{line} "):
            assert_parses(main.get_command(click.Context(main), name), arguments)
            if name == "train":
                output = arguments[arguments.index("-o") + 1]
                shutil.copytree(load("hey_harken").folder, output, dirs_exist_ok=True)
        else:
            result = cli(name, *arguments)
            assert result.exit_code == 0, f"harken {line}\n{result.output}"


def test_the_benchmarks_take_the_arguments_that_the_pages_give():
    text = "".join(page.read_text("utf-8") for page in PAGES).replace("\\\n", " ")
    lines = re.findall(r"python -m (benchmarks\.\w+)([^`\n]*)", text)
    assert lines
    for module, line in lines:
        assert_parses(import_module(module).main, shlex.split(line))


@pytest.mark.parametrize("name", ["compiler", "cost", "evaluation", "front-end", "listening"])
def test_its_first_python_example_runs(name, readers_folder):
    text = (ROOT / "docs" / f"{name}.md").read_text("utf-8")
    exec(re.search(r"^```python\n(.*?)^```", text, re.M | re.S)[1], {})


@each_page
def test_its_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!https?:)([^)]+)\)", page.read_text("utf-8")):
        file, _, heading = target.partition("#")
        path = page.parent / file if file else page
        assert path.exists(), target
        if heading:
            titles = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.M)
            anchors = [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]
            assert heading in anchors, target


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in (ROOT / "docs").glob("*.md") if page.name not in readme] == []
