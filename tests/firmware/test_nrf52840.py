"""The images that users flash, in Renode, read through `harken monitor`."""

import os
import shutil
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest

from benchmarks.emulators.renode import Renode
from benchmarks.emulators.serial_line import monitoring
from harken import audio
from harken.boards.board import load_board
from harken.boards.building import build_firmware
from harken.paths import firmware_dir
from harken.pipeline import load
from tests.firmware.support import TONES, built, commands, host_events, wake_word
from tests.tones import tone_model

PSEL_TXD, PSEL_RXD, UARTE_ENABLE = 0x50C, 0x514, 0x40002500


class Wiring(NamedTuple):
    """From the makers' Arduino cores, not from our board files. A pin is 32 * port + number."""

    start: int
    clock: int
    data: int
    power: int
    tx: int
    rx: int
    led: int
    led_on: int
    first_label: int


XIAO = Wiring(0x27000, 32, 16, 42, 43, 44, 30, 0, 2)
NANO = Wiring(0x10000, 26, 25, 17, 35, 42, 13, 1, 43)
FEATHER = Wiring(0x26000, 1, 0, -1, 25, 24, 41, 1, 40)


@pytest.fixture(scope="module")
def renode(require, tmp_path_factory):
    prefix = require(os.environ.get("HARKEN_RENODE"), "HARKEN_RENODE to name Renode's conda prefix")
    renode = Renode(Path(prefix), tmp_path_factory.mktemp("renode"))
    yield renode
    renode.close()


def power_up(renode, firmware, wiring, sound):
    pins = {"clock": wiring.clock, "data": wiring.data, "power": wiring.power}
    return renode.power_up(firmware.image, wiring.start, sound, **pins)


def listen(renode, firmware, wiring, sound):
    seconds = len(sound) / 16000
    with monitoring(power_up(renode, firmware, wiring, sound), "--seconds", seconds) as finish:
        if wiring is NANO:
            renode.do(f"sysbus WriteDoubleWord {UARTE_ENABLE} 8")  # as its bootloader leaves it
        renode.run(seconds + 0.05)
        return finish()


def rises(renode, pin, level=1):
    times, masks = zip(*renode.pin_changes(), strict=True)
    active = np.array([mask >> pin & 1 == level for mask in masks], int)
    return np.array(times)[1:][np.diff(active) > 0].tolist()


@pytest.mark.parametrize(
    ("board", "wiring", "model", "compiler"),
    [
        ("xiao-nrf52840-sense", XIAO, "commands", "zig"),
        ("nano33ble-sense", NANO, "alexa", "gcc"),
        ("feather-nrf52840-sense", FEATHER, "jarvis", "zig"),
    ],
)
def test_a_board_hears_what_the_host_hears(renode, data, tool, board, wiring, model, compiler):
    tool("arm-none-eabi-gcc")
    firmware = built(board, model, compiler=compiler)
    sound = commands(data) if model == "commands" else wake_word(data, model)
    report = listen(renode, firmware, wiring, sound)

    expected = host_events(model, sound)
    assert report.events == expected
    assert report.all("board")[0]["board"] == board
    assert (report.summary["dropped_seconds"], report.summary["lost_events"]) == (0, 0)
    assert renode.number("cpu ExecutedInstructions") / 64e6 / (len(sound) / 16000) < 0.15
    pins = [renode.number(f"uart LastWritten {offset}") for offset in (PSEL_TXD, PSEL_RXD)]
    assert pins == [wiring.tx, wiring.rx]
    times = [time for time, _, _ in expected]
    assert rises(renode, wiring.led, wiring.led_on) == pytest.approx(times, abs=0.03)
    first = [time for time, label, _ in expected if label == load(model).keywords[0]]
    assert rises(renode, wiring.first_label) == pytest.approx(first, abs=0.03)


def test_the_uart_carries_requests_and_the_microphones_audio(renode, tmp_path):
    sound, file = TONES, tmp_path / "heard.wav"
    firmware = built("xiao-nrf52840-sense", "commands", compiler="zig")
    port = power_up(renode, firmware, XIAO, sound)
    with monitoring(port, "--gain", 0, "--record", file, "--seconds", 3) as finish:
        for _ in range(20):  # in steps, to leave the monitor time to answer
            renode.do('emulation RunFor "0.2"')
        assert finish().all("board")[-1]["gain_db"] == 0
    heard, expected = audio.read(file), np.round(sound / 10).astype(np.int16)
    assert len(heard) > 8000
    assert heard.tobytes() in expected.tobytes()


def test_a_miswired_microphone_is_reported_dead(renode):
    firmware = built("xiao-nrf52840-sense")
    report = listen(renode, firmware, XIAO._replace(power=17), TONES[:35_200])
    assert (report.events, report.summary["microphone"]) == ([], ["dead"])


def test_the_model_of_the_pdm_fails_a_late_buffer_pointer(renode, tmp_path, monkeypatch):
    """The faulty driver names a block's buffer only once that block has begun."""
    tree = shutil.copytree(firmware_dir(), tmp_path / "firmware")
    driver = tree / "boards/nrf52840/pdm.c"
    driver.write_text(
        driver.read_text().replace("fill_next(++filling + 1)", "fill_next(++filling)")
    )
    monkeypatch.setattr("harken.toolchain.cmake.firmware_dir", lambda: tree)
    firmware = build_firmware(tone_model(), load_board("xiao-nrf52840-sense"))
    expected = host_events("tones", TONES)
    assert listen(renode, firmware, XIAO, TONES).events != expected
    assert listen(renode, built("xiao-nrf52840-sense"), XIAO, TONES).events == expected
