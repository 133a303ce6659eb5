"""The application's main loop, on the emulated board."""

import numpy as np
import pytest

from benchmarks.emulators.serial_line import decode, only
from harken import audio
from harken.boards.emulator import EmulatedBoard
from harken.link import wire
from harken.link.messages import Detection, Request, Status
from harken.toolchain.image import Image
from tests.firmware.support import TONES, built, commands, host_events

BLOCK = 128
LED = 0


def hear(board, sound):
    """Returns what the board said, and the time at which each pin rose or fell."""
    line, edges = bytearray(), []
    for at in range(0, len(sound), BLOCK):
        before = dict(board.pins)
        board.hear(sound[at : at + BLOCK])
        edges += [
            (pin, high, (at + BLOCK) / 16000) for pin, high in board.pins.items() - before.items()
        ]
        line += board.output
        board.output.clear()
    return decode(line), edges


def events(said):
    return [(e.clock / 16000, e.label, round(e.score / 255, 3)) for e in only(Detection, said)]


@pytest.fixture
def sound():
    return TONES


def test_counters_that_wrap_change_nothing(sound):
    """The ring's counters wrap after half a second, and the timer after a millisecond."""
    firmware = built("emulated")
    said, _ = hear(EmulatedBoard(firmware), sound)
    assert events(said) == host_events("tones", sound)
    status = only(Status, said)[-1]
    assert (status.clock, status.dropped) == (len(sound), 0)
    load = status.busy_microseconds / 1e6 / (len(sound) / 16000)
    assert firmware.manifest.load < load < firmware.manifest.load + 0.02


@pytest.mark.parametrize("quiet", [False, True])
def test_a_detection_raises_its_pin_for_half_a_second(sound, quiet):
    firmware = built("emulated", quiet=quiet)
    said, edges = hear(EmulatedBoard(firmware), sound)
    expected = []
    for time, label, _ in host_events("tones", sound):
        for pin in [int(firmware.manifest.pins[label][1:])] + [LED] * (not quiet):
            expected += [(pin, True, time), (pin, False, time + 0.5)]
    assert np.array(sorted(edges)) == pytest.approx(np.array(sorted(expected)), abs=0.02)
    assert bool(said) != quiet


def test_a_host_that_stops_reading_never_stalls_detection(sound):
    board = EmulatedBoard(built("emulated"))
    board.output += bytes(4096 - len(board.output))
    flashes = 0
    for block in sound.reshape(-1, BLOCK):
        was_lit = board.pins[LED]
        board.hear(block)
        flashes += board.pins[LED] > was_lit
    assert len(board.output) == 4096
    board.output.clear()
    status = only(Status, hear(board, np.zeros(3200, np.int16))[0])[-1]
    assert flashes == status.events == len(host_events("tones", sound))
    assert status.dropped == 0


def test_a_stall_of_300_ms_is_counted_and_detection_recovers(sound):
    board, stalled = EmulatedBoard(built("emulated")), 38 * BLOCK
    board.hear(sound[:stalled])
    said, _ = hear(board, sound[stalled:])
    assert only(Status, said)[-1].dropped == stalled - BLOCK
    expected = host_events("tones", sound[stalled - BLOCK :])
    late = (stalled - BLOCK) / 16000
    assert [(round(time - late, 3), *rest) for time, *rest in events(said)] == expected


def test_a_stall_of_200_ms_loses_nothing(sound):
    board = EmulatedBoard(built("emulated"))
    for part in sound.reshape(-1, 3200):
        board.hear(part)
    assert events(decode(board.output)) == host_events("tones", sound)


def test_with_the_gate_a_quiet_room_costs_under_a_million_instructions_a_second(data):
    board, sound = EmulatedBoard(built("emulated", "commands", gate=True)), commands(data)
    room = audio.to_pcm(np.random.default_rng(0).normal(0, 10 ** (-66 / 20), 6 * 16000))
    said, _ = hear(board, room[:64_000])
    before = board.instructions
    said += hear(board, room[64_000:])[0]
    assert (board.instructions - before) / 2 < 1_000_000
    said += hear(board, sound)[0]
    assert events(said) == host_events("commands", np.concatenate([room, sound]), gate=True)


def test_the_reported_ram_covers_what_is_used(data):
    firmware = built("emulated", "commands")
    board, ram = EmulatedBoard(firmware), firmware.board.chip.ram
    board.receive(wire.frame(bytes([Request.PLAY, 1])))
    for number, chunk in enumerate(commands(data).reshape(-1, 200)):
        board.receive(wire.frame(bytes([Request.PLAY_AUDIO, number % 256]) + chunk.tobytes()))
    assert events(decode(board.output))
    static = Image.read(firmware.elf).symbols["bss_end"] - ram.start
    stack = len(board._machine.read(ram.start + static, len(ram) - static).lstrip(b"\0"))
    assert 256 < firmware.manifest.ram - static - stack < 1024
