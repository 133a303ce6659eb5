"""`harken flash` against mock drives, ports and chips. No real device can be reached from here."""

import json
import os
import select
import struct
import sys
import termios
import threading
import tty
from types import SimpleNamespace
from unittest import mock

import pytest

from harken import HarkenError
from harken.boards.board import load_board
from harken.boards.firmware import Firmware, Manifest, checksum
from harken.boards.flashing import probe, serial_loaders
from tests.firmware.support import plug_in, usb_port

XIAO, FEATHER, NANO = "xiao-nrf52840-sense", "feather-nrf52840-sense", "nano33ble-sense"
IMAGE = bytes(range(256)) * 5

XIAO_INFO = "Board-ID: Seeed_XIAO_nRF52840_Sense\r\nSoftDevice: S140 version 7.3.0\r\n"
FEATHER_INFO = "Board-ID: nRF52840-Feather-Sense\r\nDate: May  1 2024\r\nSoftDevice: S140 6.1.1\r\n"
PICO_INFO = "Model: Raspberry Pi RP2\nBoard-ID: RPI-RP2\n"


@pytest.fixture(autouse=True)
def mounts(monkeypatch, tmp_path):
    """The only drives there are; and there are no ports, until a test plugs one in."""
    partitions = []
    monkeypatch.setattr("psutil.disk_partitions", lambda all: partitions)
    monkeypatch.setattr(serial_loaders, "RESTART_SECONDS", 0)
    monkeypatch.setattr(serial_loaders, "APPEAR_SECONDS", 0)
    monkeypatch.setenv("HOME", str(tmp_path))
    plug_in(monkeypatch)
    return partitions


@pytest.fixture
def drive(mounts, tmp_path):
    def mount(info):
        path = tmp_path / f"drive{len(mounts)}"
        path.mkdir()
        if info:
            (path / "INFO_UF2.TXT").write_bytes(b"UF2 Bootloader 0.6.1\r\n" + info.encode())
        mounts.append(SimpleNamespace(mountpoint=str(path), fstype="vfat"))
        return path

    return mount


@pytest.fixture
def build(tmp_path):
    def save(name):
        board, elf = load_board(name), tmp_path / "elf"
        elf.write_bytes(b"")
        sizes = {"flash": 0, "ram": 0, "load": 0, "address": board.bootloader.application.start}
        manifest = Manifest(
            board=board, model="m", quiet=False, pins={}, sha256=checksum(IMAGE), **sizes
        )
        Firmware(manifest, IMAGE, elf).save(tmp_path / "build")
        return tmp_path / "build"

    return save


@pytest.fixture
def port():
    ours, theirs = os.openpty()
    tty.setraw(theirs)
    yield SimpleNamespace(
        name=os.ttyname(theirs), end=ours, speed=lambda: termios.tcgetattr(theirs)[4]
    )
    os.close(ours)
    os.close(theirs)


def written(drive):
    return [path.read_bytes() for path in drive.glob("*.uf2")]


@pytest.mark.parametrize(
    ("board", "info"), [(XIAO, XIAO_INFO), (FEATHER, FEATHER_INFO), ("pico", PICO_INFO)]
)
def test_the_image_goes_to_its_own_drive_only(cli, build, drive, board, info):
    others = [drive(None), *map(drive, {XIAO_INFO, FEATHER_INFO, PICO_INFO} - {info})]
    own, folder = drive(info), build(board)
    assert cli("flash", folder / "firmware.uf2").exit_code == 0
    assert written(own) == [(folder / "firmware.uf2").read_bytes()]
    assert not any(map(written, others))


@pytest.mark.parametrize(
    ("board", "info", "complaint"),
    [
        (FEATHER, XIAO_INFO, "is a Seeed_XIAO_nRF52840_Sense"),
        (NANO, PICO_INFO, "is a RPI-RP2"),
        ("pico", "Board-ID: RP2350\n", "is a RP2350"),
        (FEATHER, FEATHER_INFO.replace("6.1.1", "7.3.0"), 'bootloader = "adafruit-s140-7"'),
        (XIAO, XIAO_INFO.replace("7.3.0", "6.1.1"), 'bootloader = "adafruit-s140-6"'),
        (XIAO, XIAO_INFO.replace("S140 version 7.3.0", "not found"), "update its bootloader"),
        (XIAO, XIAO_INFO.replace("S140", "S340"), "update its bootloader"),
        (XIAO, XIAO_INFO.splitlines()[0], "update its bootloader"),
    ],
)
@pytest.mark.parametrize("named", [False, True])
def test_the_wrong_board_or_softdevice_is_not_written(
    cli, build, drive, board, info, complaint, named
):
    path = drive(info)
    result = cli("flash", build(board), *["--drive", path] * named)
    assert (result.exit_code, written(path)) == (1, [])
    assert complaint in result.stderr


def test_with_no_board_it_says_what_to_press(cli, build):
    assert "found no pico: hold BOOTSEL" in cli("flash", build("pico")).stderr
    assert "reset button twice" in cli("flash", build(NANO)).stderr
    assert "harken emulate" in cli("flash", build("emulated")).stderr


def test_of_two_boards_neither_is_guessed(cli, build, drive):
    both = [drive(PICO_INFO), drive(PICO_INFO)]
    assert "give --drive" in cli("flash", build("pico")).stderr
    assert not any(map(written, both))


def test_a_damaged_or_misplaced_image_is_refused(cli, build, drive, tmp_path):
    path, folder = drive(XIAO_INFO), build(XIAO)
    manifest = json.loads((folder / "firmware.json").read_text())
    (folder / "firmware.json").write_text(json.dumps(manifest | {"address": 0x26000}))
    assert "its bootloader allows 0x27000 to 0xed000" in cli("flash", folder).stderr
    (folder / "firmware.bin").write_bytes(IMAGE[:-1])
    assert "is damaged" in cli("flash", folder).stderr
    assert "is not firmware" in cli("flash", tmp_path).stderr
    assert written(path) == []


def test_a_running_pico_is_restarted_as_a_drive(cli, build, drive, port, mounts, monkeypatch):
    plug_in(monkeypatch, usb_port(port.name, "2e8a:000a"))
    assert "did not appear" in cli("flash", build("pico")).stderr
    assert port.speed() == termios.B1200

    path = drive(PICO_INFO)
    appearances = iter([[], mounts])
    monkeypatch.setattr("psutil.disk_partitions", lambda all: next(appearances))
    assert cli("flash", build("pico")).exit_code == 0
    assert written(path)


def test_another_devices_port_is_not_touched(cli, build, port, monkeypatch):
    plug_in(monkeypatch, usb_port(port.name, "2341:0043"))
    assert "found no nano33ble-sense" in cli("flash", build(NANO)).stderr
    assert "is not the USB port of a" in cli("flash", build(NANO), "--port", port.name).stderr
    assert port.speed() != termios.B1200


def test_the_nano_is_flashed_by_arduinos_bossac(cli, build, port, tmp_path, monkeypatch):
    plug_in(monkeypatch, usb_port(port.name, "2341:805a"))
    monkeypatch.setenv("PATH", "")
    assert "needs Arduino's bossac" in cli("flash", build(NANO)).stderr

    bossac = tmp_path / ".arduino15/packages/arduino/tools/bossac/1.9.1-arduino2/bossac"
    bossac.parent.mkdir(parents=True)
    bossac.write_text(
        f"#!{sys.executable}\nimport sys\n"
        "call = [sys.argv[1:], open(sys.argv[-2], 'rb').read()]\n"
        f"open({str(tmp_path / 'call')!r}, 'w').write(repr(call))\n"
    )
    bossac.chmod(0o755)
    assert cli("flash", build(NANO)).exit_code == 0
    arguments = [f"--port={port.name}", "-U", "-i", "-e", "-w", "firmware.bin", "-R"]
    assert (tmp_path / "call").read_text() == repr([arguments, IMAGE])
    assert port.speed() == termios.B1200


def serial_bootloader(end, softdevice_id, received, stop):
    """Acknowledges Nordic's packets, unless the package does not list its SoftDevice."""
    pending = b""
    while not stop.is_set():
        if select.select([end], [], [], 0.05)[0]:
            *frames, pending = (pending + os.read(end, 4096)).split(b"\xc0")
            for frame in filter(None, frames):
                packet = frame.replace(b"\xdb\xdc", b"\xc0").replace(b"\xdb\xdd", b"\xdb")
                kind, data = packet[4], packet[8:-2]
                if kind == 1 and softdevice_id not in struct.unpack_from(f"<{data[8]}H", data, 10):
                    return
                received += data if kind == 4 else b""
                os.write(end, b"\xc0\x08\0\0\xf8\xc0")


@pytest.mark.parametrize(
    ("softdevice_id", "arrives"), [(0x123, IMAGE), (0xB6, b"")], ids=["7", "6"]
)
def test_adafruits_serial_bootloader(
    cli, build, port, tmp_path, monkeypatch, softdevice_id, arrives
):
    plug_in(monkeypatch, usb_port(port.name, "2886:8045"))
    # A pseudo-terminal has no DTR line for nrfutil to set.
    (tmp_path / "sitecustomize.py").write_text("import serial\nserial.Serial.setDTR = print\n")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    received, stop = bytearray(), threading.Event()
    thread = threading.Thread(
        target=serial_bootloader, args=(port.end, softdevice_id, received, stop)
    )
    thread.start()
    try:
        result = cli("flash", build(XIAO))
    finally:
        stop.set()
        thread.join()
    assert (result.exit_code, received) == (0 if arrives else 1, arrives)


NRF52840 = {0x1000_0100: 0x52840}
WITH_S140_7 = NRF52840 | {0: 0x2000_0400, 0x3004: 0x51B1E5DB, 0x3008: 0x27000, 0x1000_1014: 0xF4000}
WITH_ARDUINO = NRF52840 | {0: 0x2004_0000, 0x10: 0x1235}


@pytest.mark.parametrize(
    ("board", "memory", "complaint"),
    [
        (XIAO, WITH_S140_7, None),
        (NANO, WITH_ARDUINO, None),
        ("bare", NRF52840, None),
        ("pico", {0x4000_0000: 0x2000_2927}, None),
        (FEATHER, WITH_S140_7, "SoftDevice ends at 0x27000, and this firmware starts at 0x26000"),
        (NANO, WITH_S140_7, "SoftDevice ends at 0x27000"),
        ("bare", WITH_S140_7, "SoftDevice ends at 0x27000"),
        ("bare", WITH_ARDUINO, "perhaps a bootloader"),
        (XIAO, WITH_S140_7 | {0xFF8: 0x27100}, "reach into its bootloader"),
        (XIAO, WITH_ARDUINO, "no SoftDevice"),
        (NANO, NRF52840, "no bootloader"),
        (XIAO, {0x1000_0100: 0x52832}, "not an nRF52840"),
        ("pico", WITH_S140_7, "not an RP2040"),
    ],
)
def test_a_probe_examines_the_chip_first(build, tmp_path, board, memory, complaint):
    if board == "bare":
        board = str(tmp_path / "bare.toml")
        (tmp_path / "bare.toml").write_text(f'base = "{XIAO}"\nbootloader = "none"\n')
    firmware = Firmware.load(build(board))
    try:
        probe.check_chip(firmware, lambda address: memory.get(address, 0xFFFF_FFFF))
    except HarkenError as error:
        assert complaint and complaint in str(error)
    else:
        assert complaint is None


@pytest.mark.parametrize(("board", "writes"), [(XIAO, [(0x27000, IMAGE)]), (FEATHER, [])])
def test_a_probe_writes_only_after_that(cli, build, monkeypatch, board, writes):
    monkeypatch.setattr("pyocd.core.helpers.ConnectHelper.get_all_connected_probes", lambda **_: [])
    assert "found 0 debug probes" in cli("flash", build(board), "--probe").stderr

    probes = [SimpleNamespace(description="a mock")]
    monkeypatch.setattr(
        "pyocd.core.helpers.ConnectHelper.get_all_connected_probes", lambda **_: probes
    )
    with (
        mock.patch("pyocd.core.session.Session") as session,
        mock.patch("pyocd.flash.loader.FlashLoader", autospec=True) as loader,
    ):
        session().__enter__().target.read32 = lambda address: WITH_S140_7.get(address, 0xFFFF_FFFF)
        assert cli("flash", build(board), "--probe").exit_code == (not writes)
    assert [call.args for call in loader.return_value.add_data.call_args_list] == writes
    assert session.call_args.kwargs["auto_unlock"] is False
