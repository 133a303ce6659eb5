"""What the tests of firmware, boards and the link share."""

import json
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import replace
from functools import cache

import numpy as np
from serial.tools.list_ports_common import ListPortInfo

import harken
from harken import audio
from harken.boards.board import load_board
from harken.boards.building import build_firmware
from harken.link import messages, wire
from harken.pipeline.phrases import phrase_model
from tests.tones import HIGH, LOW, scene, tone_model

TONES = scene(4, (0.8, LOW), (2.0, HIGH), (3.2, LOW))


@cache
def model_named(name, gate=False):
    return replace(tone_model() if name == "tones" else harken.load(name), gate=gate)


@cache
def built(board, model="tones", *, gate=False, **options):
    return build_firmware(model_named(model, gate), load_board(board), **options)


def commands(data, words=("yes", "stop", "left"), gap=0.3):
    """Real recordings from the test split, in a faint hiss. The length is whole statuses."""
    folder = data("speech_commands")
    listed = (folder / "testing_list.txt").read_text().split()
    clips = [
        next(
            audio.read(folder / n)
            for n in listed
            if n.startswith(f"{word}/") and (folder / n).exists()
        )
        for word in words
    ]
    pause = np.zeros(int(gap * 16000), np.int16)
    return in_hiss(
        np.concatenate([pause, pause, *(part for clip in clips for part in (clip, pause)), pause])
    )


def wake_word(data, word, typed=False):
    """A real recording that the host hears clearly, with the shipped model or the typed phrase."""
    model = phrase_model([word])[0] if typed else model_named(word)
    files = audio.find_audio([data("wake_words") / word])[:8]
    sounds = [in_hiss(audio.read(file)) for file in files]
    return max(sounds, key=lambda sound: max((e.score for e in model.detect(sound)), default=0))


def in_hiss(sound):
    sound = np.pad(sound, (0, -len(sound) % 3200))
    hiss = np.random.default_rng(0).normal(0, 4, len(sound))
    return (sound + hiss).clip(-32768, 32767).astype(np.int16)


def host_events(model, sound, **options):
    events = model_named(model, **options).detect(sound)
    assert events, "a comparison without events would show nothing"
    return [(round(event.time, 3), event.label, event.score) for event in events]


def decode(data):
    return [messages.parse(message) for message in wire.Deframer().feed(bytes(data))]


def only(kind, items):
    return [item for item in items if isinstance(item, kind)]


class Report:
    """What `harken monitor --json` printed."""

    def __init__(self, text):
        self.records = [json.loads(line) for line in text.splitlines()]

    def all(self, kind):
        return [record for record in self.records if record["type"] == kind]

    @property
    def events(self):
        return [(event["time"], event["label"], event["score"]) for event in self.all("event")]

    @property
    def topics(self):
        return [notice["topic"] for notice in self.all("notice")]

    @property
    def summary(self):
        (summary,) = self.all("summary")
        return summary


@contextmanager
def monitoring(port, *options):
    """Runs the command in a process of its own. Yields, once the port is open, a function that
    waits for its end, perhaps after a signal, and returns its report."""
    command = [sys.executable, "-m", "harken", "monitor", "--json", "--port", port]
    with subprocess.Popen(
        [*command, *map(str, options)], stdout=subprocess.PIPE, text=True
    ) as process:

        def finish(signal=None):
            if signal:
                process.send_signal(signal)
            output, _ = process.communicate(timeout=120)
            assert process.returncode == 0, output
            return Report(output)

        try:
            first = json.loads(process.stdout.buffer.raw.readline())
            assert first["topic"] == "connected"
            yield finish
        finally:
            process.kill()


def usb_port(device, usb_id, product=None):
    port = ListPortInfo(str(device), skip_link_detection=True)
    port.product = product
    if usb_id:
        port.vid, port.pid = (int(part, 16) for part in usb_id.split(":"))
    return port


def plug_in(monkeypatch, *ports):
    """Makes these the only serial ports that can be found."""
    monkeypatch.setattr("serial.tools.list_ports.comports", lambda: list(ports))
