"""Finding a port, and living with a bad one: on pseudo-terminals of our own."""

import os
import select
import threading
import time
import tty
from contextlib import contextmanager

import numpy as np
import pytest

from benchmarks.emulators.serial_line import only
from harken import HarkenError
from harken.boards.emulator import EmulatedBoard
from harken.link import records
from harken.link.controls import Controls
from harken.link.monitor import Monitor
from harken.link.ports import find_port, open_port
from tests.firmware.support import TONES, built, host_events, plug_in, usb_port

NOISE = b"\x00\xffbootloader 1.0\r\n\xc0\xdb\xc0\x05abc" * 9


class Socket:
    """A place where a board can be plugged in, with a monitor waiting at it."""

    def __init__(self, path):
        self.path, self.records, self.ends, self.error = path, [], (), None
        self.plug()

    def plug(self):
        self.ends = os.openpty()
        tty.setraw(self.ends[1])
        self.path.symlink_to(os.ttyname(self.ends[1]))

    def unplug(self):
        self.path.unlink()
        for end in self.ends:
            os.close(end)

    @contextmanager
    def monitored(self, seconds, controls=None):
        def run():
            try:
                Monitor(str(self.path), self.records.append, controls=controls).run(seconds)
            except HarkenError as error:
                self.error = error

        thread = threading.Thread(target=run, daemon=True)
        thread.start()
        self.expect("connected")
        yield
        thread.join(30)
        assert not thread.is_alive()

    @property
    def topics(self):
        return [notice.topic for notice in only(records.Notice, self.records)]

    def expect(self, topic, count=1):
        self.wait_for(lambda: self.topics.count(topic) >= count)

    def wait_for(self, condition, meanwhile=lambda: time.sleep(0.01)):
        deadline = time.monotonic() + 30
        while not condition():
            assert time.monotonic() < deadline, self.records
            meanwhile()

    def send(self, data):
        os.write(self.ends[0], data)

    def run(self, board, sound, patience=0):
        for part in [sound[:0], *sound.reshape(-1, 640)]:
            board.hear(part)
            self.send(board.output)
            board.output.clear()
            if select.select(self.ends[:1], [], [], patience)[0]:
                board.receive(os.read(self.ends[0], 4096))


@pytest.fixture
def socket(tmp_path):
    socket = Socket(tmp_path / "port")
    yield socket
    socket.unplug()


def test_it_survives_a_cut_frame_unplugging_boot_noise_and_a_reset(socket):
    sound = TONES
    expected = [label for _, label, _ in host_events("tones", sound)]

    def has_heard(rounds):
        statuses = only(records.Status, socket.records)
        return sum(status.time == len(sound) / 16000 for status in statuses) == rounds

    with socket.monitored(3 * len(sound) / 16000):
        socket.run(EmulatedBoard(built("emulated")), sound)
        socket.send(b"\xc0\x03half a mess")
        socket.wait_for(lambda: has_heard(1))
        socket.unplug()
        socket.expect("disconnected")
        socket.plug()
        socket.expect("connected", 2)
        for _ in range(2):
            socket.send(NOISE)
            socket.run(EmulatedBoard(built("emulated")), sound)
    assert [event.label for event in only(records.Event, socket.records)] == expected * 3
    summary = socket.records[-1]
    assert (summary.restarts, summary.disconnections, summary.lost_events) == (2, 1, 0)


def test_settings_are_sent_again_after_a_reset(socket):
    silence = np.zeros(640, np.int16)

    def gains():
        return [board.gain_db for board in only(records.Board, socket.records)]

    with socket.monitored(60, Controls(gain_db=6)):
        for rounds in (1, 2):
            board = EmulatedBoard(built("emulated"))
            socket.run(board, np.zeros(3200, np.int16))
            socket.wait_for(
                lambda rounds=rounds: gains() == [0, 6] * rounds,
                lambda board=board: socket.run(board, silence, patience=0.05),
            )
        socket.run(board, np.zeros(60 * 16000, np.int16))


def test_an_event_lost_on_the_line_is_counted(socket):
    sound, board = TONES, EmulatedBoard(built("emulated"))
    with socket.monitored(len(sound) / 16000):
        for part in sound.reshape(-1, 640):
            board.hear(part)
            socket.send(board.output.replace(b"high", b"sigh"))
            board.output.clear()
    assert (socket.records[-1].events, socket.records[-1].lost_events) == (2, 1)


def test_a_missing_wire_to_the_board_is_named(socket):
    board = EmulatedBoard(built("emulated"))

    def speak():
        board.hear(np.zeros(3200, np.int16))
        socket.send(board.output)
        board.output.clear()

    with socket.monitored(60, Controls(gain_db=6)):
        socket.wait_for(lambda: socket.error, speak)
    assert "RX pin" in str(socket.error)


def test_a_strangers_device_is_never_written_to(socket, monkeypatch):
    monkeypatch.setattr("harken.link.monitor.SILENCE_SECONDS", 0.1)
    with socket.monitored(0.3, Controls(gain_db=6)):
        socket.send(NOISE)
    assert "silent" in socket.topics
    assert not select.select(socket.ends[:1], [], [], 0)[0]


def test_a_port_in_use_or_absent_is_explained(socket, cli, monkeypatch):
    monkeypatch.setattr("harken.link.monitor.FIRST_PORT_SECONDS", 0)
    with open_port(str(socket.path)):
        assert "another program has it open" in cli("monitor", "--port", socket.path).stderr
    assert "cannot open nowhere: No such file" in cli("monitor", "--port", "nowhere").stderr
    plug_in(monkeypatch, usb_port("/dev/ttyS0", None))
    assert "no USB serial port was found" in cli("monitor").stderr


def test_the_port_is_chosen_by_its_description(monkeypatch):
    adapter, other = usb_port("COM3", "0403:6001"), usb_port("COM4", "1a86:7523")
    plug_in(monkeypatch, adapter, usb_port("COM1", None))
    assert find_port().device == "COM3"
    plug_in(
        monkeypatch, adapter, usb_port("COM5", "2341:0043"), usb_port("COM7", "2e8a:000a", "Harken")
    )
    assert find_port().device == "COM7"
    plug_in(monkeypatch, adapter, usb_port("COM7", "2e8a:000a"))
    assert find_port().device == "COM7"
    plug_in(monkeypatch, adapter, other)
    with pytest.raises(HarkenError, match=r"several serial ports.*COM3.*COM4"):
        find_port()


def test_after_an_unplugging_only_the_same_device_is_taken(monkeypatch):
    board, printer = usb_port("COM7", "2e8a:000a"), usb_port("COM4", "1a86:7523")
    plug_in(monkeypatch, printer)
    with pytest.raises(HarkenError, match="no USB serial port"):
        find_port(like=board)
    plug_in(monkeypatch, printer, usb_port("COM8", "2e8a:000a"))
    assert find_port(like=board).device == "COM8"
