"""`harken build`, `demo` and `emulate`."""

import json
import signal
import struct
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

import harken
from benchmarks.emulators.serial_line import Report
from harken import audio
from harken.boards import chips, timing
from harken.boards.board import load_board
from harken.boards.building import build_firmware
from harken.boards.room import DEMO_AUDIO
from harken.pipeline.loading import shipped_models
from harken.toolchain.image import Image
from tests.firmware.support import TONES, built, commands, host_events, in_hiss, wake_word
from tests.tones import tone_model


def test_the_demo_hears_its_eight_words(cli):
    report = Report(cli("demo", "--json").stdout)
    assert report.events == host_events("commands", audio.read(DEMO_AUDIO))
    words = ["yes", "no", "up", "down", "left", "right", "go", "stop"]
    assert [label for _, label, _ in report.events] == words
    assert "8 events in" in cli("demo").stdout


def test_the_three_images_agree_and_stay_out_of_the_softdevice(cli, tones, tmp_path):
    tmp_path /= "out"
    result = cli("build", tones, "--board", "xiao-nrf52840-sense", "-o", tmp_path, "--json")
    image, uf2 = ((tmp_path / f"firmware.{kind}").read_bytes() for kind in ("bin", "uf2"))
    assert json.loads(result.stdout)["flash"] == len(image)
    blocks = list(struct.iter_unpack("<8I256s220xI", uf2))
    for index, (*head, _, end) in enumerate(blocks):
        place = [0x27000 + 256 * index, 256, index, len(blocks)]
        assert [*head, end] == [0x0A324655, 0x9E5D5157, 0x2000, *place, 0xADA52840, 0x0AB16F30]
    assert b"".join(block[8] for block in blocks)[: len(image)] == image
    for address, data in Image.read(tmp_path / "firmware.elf").segments:
        assert address >= 0x27000
        assert image[address - 0x27000 :].startswith(data)

    assert cli("build", tones, "--board", "emulated", "-o", tmp_path).exit_code == 0
    assert not (tmp_path / "firmware.uf2").exists()


def test_a_quiet_build_has_no_serial_code_and_no_build_an_allocator():
    full, quiet = (Image.read(built("pico", quiet=quiet).elf).symbols for quiet in (False, True))
    serial = {"harken_link_feed", "usb_interrupt", "uart_interrupt"}
    assert serial <= full.keys()
    assert not serial & quiet.keys()
    assert not {"malloc", "_sbrk"} & full.keys()


def test_commands_fire_only_after_the_wake_word(cli, data, tmp_path):
    yes, alexa = commands(data, ["yes"], gap=0.6), wake_word(data, "alexa")
    alexa = alexa[: int(16000 * host_events("alexa", alexa)[0][0]) + 4800]
    pause = in_hiss(np.zeros(4 * 16000))
    sound = np.concatenate([yes, alexa, yes, pause, yes])
    audio.write_wav(tmp_path / "room.wav", sound)
    options = ["--then", "commands", "--board", "emulated", "-o", tmp_path / "out"]
    assert "alexa D1, yes D2" in cli("build", "alexa", *options).stdout
    port = f"emulated://{tmp_path / 'out'}?audio={tmp_path / 'room.wav'}&fast"
    report = Report(cli("monitor", "--json", "--port", port).stdout)
    assert [label for _, label, _ in report.events] == ["alexa", "yes"]
    assert len(host_events("commands", sound)) >= 3


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"ram": range(0x2000_0000, 0x2000_2000)}, r"needs [\d,]+ bytes more RAM"),
        ({"hertz": 1_000_000}, r"cannot run in real time on emulated: it needs \d+% of the core"),
    ],
)
def test_a_model_that_is_too_much_for_the_chip_fails_to_build(monkeypatch, change, complaint):
    monkeypatch.setitem(chips.CHIPS, "emulated", replace(chips.CHIPS["emulated"], **change))
    with pytest.raises(harken.HarkenError, match=complaint):
        build_firmware(tone_model(), load_board("emulated"))


def test_a_model_that_is_too_large_for_the_flash_fails_with_gcc_too(monkeypatch, tool):
    tool("arm-none-eabi-gcc")
    monkeypatch.setitem(chips.BOOTLOADERS, "emulated", chips.Bootloader("emulated", range(8192)))
    with pytest.raises(harken.HarkenError, match=r"needs [\d,]+ bytes more flash"):
        build_firmware(tone_model(), load_board("emulated"), compiler="gcc")


@pytest.mark.parametrize(("chip", "limit"), [("nrf52840", 0.15), ("rp2040", 0.35)])
@pytest.mark.parametrize("model", shipped_models())
def test_every_shipped_model_leaves_the_core_mostly_idle(model, chip, limit):
    drivers = 0.02
    assert timing.measure(harken.load(model), chips.CHIPS[chip], "zig").load + drivers < limit


def test_the_emulated_board_has_a_real_serial_port(cli, tones, tmp_path):
    built("emulated").save(tmp_path / "out")
    audio.write_wav(tmp_path / "play.wav", TONES)
    command = [sys.executable, "-m", "harken", "emulate", tmp_path / "out"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as emulator:
        try:
            port = emulator.stdout.readline().strip()
            result = cli(
                "monitor", "--port", port, "--play", tmp_path / "play.wav", "--model", tones
            )
        finally:
            emulator.send_signal(signal.SIGTERM)
    assert port.startswith("/dev/")
    assert "the board's events equal the host's (3)" in result.stdout


def test_other_boards_firmware_is_not_emulated(cli, tmp_path):
    built("pico").save(tmp_path)
    assert "build with --board emulated" in cli("emulate", tmp_path).stderr


def test_a_quiet_build_needs_a_pin_to_signal_with(cli, tones, tmp_path):
    (tmp_path / "bare.toml").write_text('base = "pico"\nlabel_pins = []\n')
    result = cli("build", tones, "--board", tmp_path / "bare.toml", "--quiet", "-o", tmp_path / "o")
    assert (result.exit_code, "add label_pins" in result.stderr) == (1, True)


def test_a_monitor_that_never_hears_the_board_fails(cli, tones, tmp_path):
    audio.write_wav(tmp_path / "a.wav", TONES)
    cli("build", tones, "--board", "emulated", "--quiet", "-o", tmp_path / "o")
    result = cli("monitor", "--port", f"emulated://{tmp_path}/o?audio={tmp_path}/a.wav&fast")
    assert (result.exit_code, "nothing came" in result.stderr) == (1, True)


def test_a_stray_image_does_not_stand_for_its_folder(cli, tones, tmp_path):
    cli("build", tones, "--board", "emulated", "-o", tmp_path / "o")
    (tmp_path / "o/old.uf2").touch()
    assert "old.uf2 cannot be checked" in cli("flash", tmp_path / "o/old.uf2").stderr
