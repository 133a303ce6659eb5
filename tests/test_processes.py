"""Commands as processes of their own: killed, side by side, and on very long files."""

import os
import signal
import subprocess
import sys

import numpy as np
import pytest
import soundfile

from harken import load
from harken.model import folder
from tests.tones import LOW, scene

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs signals and wait4")

HARKEN = [sys.executable, "-m", "harken"]
KILLED_AT_A_RENAME = """
import os, signal, sys
from harken.cli import main

left = int(sys.argv.pop(1))

def count(event, arguments):
    global left
    if event == "os.rename" and "__pycache__" not in str(arguments) and (left := left - 1) < 0:
        os.kill(os.getpid(), signal.SIGKILL)

sys.addaudithook(count)
main()
"""


def killed_runs(*arguments):
    """Runs a command again and again, killed one rename later each time, until it ends."""
    for renames in range(100):
        command = [sys.executable, "-c", KILLED_AT_A_RENAME, str(renames), *arguments]
        result = subprocess.run(command, capture_output=True)
        if result.returncode != -signal.SIGKILL:
            assert result.returncode == 0, result.stderr
            return
        yield True


def test_a_killed_command_leaves_the_old_model_or_the_new(tmp_path):
    model, found = tmp_path / "model", []
    subprocess.run([*HARKEN, "phrase", "good morning", "-o", model], check=True)
    for _ in killed_runs("phrase", "hey marvin", "-o", model):
        loaded = load(model)
        folder.read_file(model, loaded.info, folder.FLOAT_NETWORK)
        found += loaded.labels
    assert (found[0], found[-1]) == ("good morning", "hey marvin")


def test_a_cache_survives_a_killed_command_and_serves_several_at_once(tones, tmp_path, monkeypatch):
    monkeypatch.setenv("HARKEN_CACHE", str(tmp_path / "cache"))
    soundfile.write(tmp_path / "a.wav", scene(2, (1, LOW)), 16000)
    arguments = "detect", tones, tmp_path / "a.wav"
    assert next(killed_runs(*arguments))
    running = [subprocess.Popen([*HARKEN, *arguments], stdout=subprocess.PIPE) for _ in range(3)]
    [printed] = {process.communicate()[0] for process in running}
    assert printed.count(b" low ") == 1


def peak_bytes(*arguments):
    with subprocess.Popen([*HARKEN, *arguments], stdout=subprocess.PIPE) as process:
        printed = process.stdout.read()
        usage = os.wait4(process.pid, 0)[2]
    return printed.decode(), usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)


@pytest.fixture(scope="module")
def long_recordings(tmp_path_factory):
    """One hour and ten, of silence that ends in a tone."""
    root = tmp_path_factory.mktemp("long")
    for hours in 1, 10:
        with soundfile.SoundFile(root / f"{hours}.flac", "w", 16000, 1) as file:
            for _ in range(60 * hours):
                file.write(np.zeros(60 * 16000, np.int16))
            file.write(scene(2, (1, LOW)))
    return root


@pytest.mark.parametrize(("command", "sign"), [("detect", "36001."), ("evaluate", "1 in 10.00 h")])
def test_ten_hours_take_hardly_more_memory_than_one(long_recordings, tones, command, sign):
    (_, short), (printed, long) = (
        peak_bytes(command, tones, long_recordings / f"{hours}.flac") for hours in (1, 10)
    )
    assert sign in printed
    assert long < short + (50 << 20)
