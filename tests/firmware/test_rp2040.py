"""The UF2 file that users flash, in rp2040js, read through `harken monitor`."""

import os
import struct

import numpy as np
import pytest

from benchmarks.emulators.pico import Pico
from harken import audio
from tests.firmware.support import TONES, built, commands, host_events, wake_word

LED, FIRST_LABEL_PIN = 25, 2
NOTHING = np.zeros(0, np.int16)


@pytest.fixture
def pico(require, tool, tmp_path):
    tool("node")
    folder = require(os.environ.get("HARKEN_RP2040JS"), "HARKEN_RP2040JS to name its npm prefix")
    return Pico(folder, tmp_path)


def control(kind, request, value=0, index=0, length=0, data=()):
    return {"setup": list(struct.pack("<BBHHH", kind, request, value, index, length)), "data": data}


def line_coding(baud):
    return control(0x21, 0x20, length=7, data=list(struct.pack("<IBBB", baud, 0, 0, 8)))


def test_the_rom_accepts_the_boot_stage():
    image, crc = built("pico").image, 0xFFFFFFFF
    for byte in image[:252]:
        crc ^= byte << 24
        for _ in range(8):
            crc = (crc << 1 ^ 0x04C11DB7 * (crc >> 31)) & 0xFFFFFFFF
    assert hex(int.from_bytes(image[252:256], "little")) == hex(crc)


def test_it_hears_what_the_host_hears_and_says_so_over_usb(pico, data):
    sound = commands(data)
    report, machine = pico.monitor(built("pico", "commands"), sound)
    expected = host_events("commands", sound)
    assert report.events == expected
    assert report.all("board")[0]["board"] == "pico"
    assert report.summary["dropped_seconds"] == 0
    assert 0.02 < report.summary["load"] < 0.35
    assert machine["cycles"] / 125e6 / (len(sound) / 16000) < 0.35
    assert (machine["hertz"], round(machine["sampleRate"])) == (125_000_000, 16_000)
    lit = [(time, pins) for time, pins in machine["pins"] if pins]
    assert [time for time, _ in lit] == pytest.approx([time for time, _, _ in expected], abs=0.03)
    assert lit[0][1] == 1 << LED | 1 << FIRST_LABEL_PIN


@pytest.mark.parametrize("line", ["usb", "uart"])
def test_each_line_carries_requests_and_the_microphones_audio(pico, tmp_path, line):
    sound = np.random.default_rng(0).integers(-32768, 32768, 19_200, np.int16)
    file = tmp_path / "heard.wav"
    report, machine = pico.monitor(
        built("pico", "commands"), sound, "--gain", 30, "--record", file, line=line
    )
    assert report.all("board")[-1]["gain_db"] == 30
    assert machine["baud"] == pytest.approx(460_800, rel=0.001)
    heard, doubled = audio.read(file), (2 * sound.astype(int)).clip(-32768, 32767)
    assert len(heard) > 1600
    assert heard.tobytes() in doubled.astype(np.int16).tobytes()


def test_phrases_sent_over_usb_are_heard_in_real_time(pico, data):
    sound = np.concatenate([TONES[:9600], wake_word(data, "jarvis", typed=True)])
    phrases = ["--phrase", "open the window", "--phrase", "jarvis"]
    report, machine = pico.monitor(built("pico", "phonemes_mel"), sound, *phrases)
    assert [label for _, label, _ in report.events] == ["jarvis"]
    assert [pins for _, pins in machine["pins"] if pins] == [1 << LED | 2 << FIRST_LABEL_PIN]
    assert report.summary["dropped_seconds"] == 0
    assert report.summary["load"] < 0.35


def test_a_usb_host_that_stops_reading_never_stalls_detection(pico):
    sound = TONES[:28_800]
    report, machine = pico.monitor(built("pico"), sound, away=[6400, len(sound) - 3200])
    assert [time for time, pins in machine["pins"] if pins] == pytest.approx(
        [time for time, _, _ in host_events("tones", sound)], abs=0.03
    )
    assert report.summary["dropped_seconds"] == 0


def test_the_wrong_channel_is_reported_dead(pico):
    report, _ = pico.monitor(built("pico"), TONES[:38_400], channel=1)
    assert report.summary["microphone"] == ["dead"]


def test_it_answers_what_operating_systems_ask_of_a_serial_port(pico):
    transfers = [
        control(0x80, 6, 0x0100, length=8),
        control(0x80, 6, 0x0100, length=64),
        control(0x80, 6, 0x0600, length=10),
        control(0x80, 6, 0x0200, length=255),
        control(0x80, 6, 0x0300, length=255),
        control(0x80, 6, 0x0301, 0x0409, length=255),
        control(0x80, 6, 0x03EE, length=18),
        control(0x80, 8, length=1),
        control(0x80, 0, length=2),
        line_coding(460_800),
        control(0xA1, 0x21, length=7),
    ]
    machine = pico.run(built("pico"), NOTHING, control=transfers)
    start, device, qualifier, configuration, languages, name, other, *rest = machine["control"]
    assert (start, len(device), device[8:12]) == (device[:8], 18, [0x8A, 0x2E, 0x0A, 0x00])
    assert qualifier == other == "stall"
    assert configuration[2] == len(configuration)
    kinds = []
    while configuration:
        kinds.append(configuration[1])
        assert configuration[0] <= len(configuration)
        del configuration[: configuration[0]]
    assert kinds == [2, 11, 4, 0x24, 0x24, 0x24, 0x24, 5, 4, 5, 5]
    assert (languages, bytes(name[2:]).decode("utf-16-le")) == ([4, 3, 9, 4], "Harken")
    assert rest == [[1], [0, 0], [], line_coding(460_800)["data"]]


@pytest.mark.parametrize(("baud", "restarts"), [(1200, True), (115_200, False)])
def test_closing_the_port_at_1200_baud_starts_the_bootloader(pico, baud, restarts):
    machine = pico.run(built("pico"), NOTHING, control=[line_coding(baud), control(0x21, 0x22)])
    assert machine["bootloader"] == restarts
