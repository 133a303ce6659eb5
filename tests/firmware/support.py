"""What the tests of firmware, boards and the link share."""

from dataclasses import replace
from functools import cache

import numpy as np
from serial.tools.list_ports_common import ListPortInfo

import harken
from harken import audio
from harken.boards.board import load_board
from harken.boards.building import build_firmware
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


def usb_port(device, usb_id, product=None):
    port = ListPortInfo(str(device), skip_link_detection=True)
    port.product = product
    if usb_id:
        port.vid, port.pid = (int(part, 16) for part in usb_id.split(":"))
    return port


def plug_in(monkeypatch, *ports):
    """Makes these the only serial ports that can be found."""
    monkeypatch.setattr("serial.tools.list_ports.comports", lambda: list(ports))
