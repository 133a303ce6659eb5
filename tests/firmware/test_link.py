"""The board's end of the protocol, on the host and under the sanitizers."""

import struct
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.emulators.serial_line import decode, only
from harken.link import wire
from harken.link.messages import Audio, Detection, Identity, Label, Reply, Request, Status
from harken.paths import firmware_dir
from harken.toolchain import Program

RECEIVE, FEED, DROP, LIMIT_LINE, ECHO_FRAMES = range(5)
TRIGGER = 1000

awkward_bytes = st.lists(st.sampled_from(b"\xc0\xdb\xdc\xdd\0\1") | st.integers(0, 255)).map(bytes)
any_message = awkward_bytes.filter(len) | st.builds(
    bytes.__mul__, st.sampled_from([b"\xc0", b"\xdb", b"a"]), st.integers(470, 482)
)


@pytest.fixture(scope="module")
def program():
    files = (Path(__file__).with_name("toy_link.c"), firmware_dir() / "runtime/harken_link.c")
    return Program({file.name: file.read_text() for file in files}, sanitize=True)


class Toy:
    def __init__(self, session):
        self.session, self.number = session, 0

    def run(self, operation, data=b""):
        return self.session.run(struct.pack("<H", operation) + data, 1 << 18)

    def feed(self, *parts):
        return decode(self.run(FEED, np.concatenate(parts, axis=None).astype("<i2").tobytes()))

    def ask(self, request, arguments=b"", repeat=False):
        self.number = (self.number + (not repeat)) % 256
        return decode(self.run(RECEIVE, wire.frame(bytes([request, self.number]) + arguments)))

    def accepts(self, request, arguments=b""):
        return only(Reply, self.ask(request, arguments))[0].accepted


@pytest.fixture
def toy(program):
    with program.start() as session:
        yield Toy(session)


@pytest.fixture(scope="module")
def shared_toy(program):
    with program.start() as session:
        yield Toy(session)


def test_it_names_itself_at_the_start_and_every_two_seconds(toy):
    said = toy.feed(np.zeros(64_000))
    assert only(Identity, said) == [Identity(1, 0xC0DBC0DB, 3, 2, 0, "toy", "")] * 3
    assert only(Label, said)[:3] == [
        Label(0, 100, "on"),
        Label(1, 100, "ü\ufffd\ufffd\ufffd"),
        Label(2, 255, "unknown"),
    ]


@pytest.mark.parametrize("chunk", [1, 160, 4097])
def test_any_chunking_gives_the_same_events_and_statuses(toy, chunk):
    sound = np.zeros(4097 if chunk == 1 else 9000)
    sound[[799, 3333]] = TRIGGER
    said = [each for at in range(0, len(sound), chunk) for each in toy.feed(sound[at : at + chunk])]
    assert only(Detection, said) == [Detection(0, 200, 800, "on"), Detection(0, 200, 3334, "on")]
    assert [status.clock for status in only(Status, said)] == list(range(0, len(sound), 3200))


def test_the_level_is_that_of_the_audio_without_its_offset(toy):
    tone = 5000 + 3277 * np.sin(np.arange(3200) * 0.3)
    assert only(Status, toy.feed(tone))[-1].level_db == pytest.approx(-23, abs=0.1)


def test_times_stay_right_across_the_wrap_of_32_bits(toy):
    toy.run(DROP, struct.pack("<I", 2**32 - 100))
    said = toy.feed(np.zeros(199), TRIGGER, np.zeros(3000))
    assert only(Detection, said)[0].clock == 2**32 + 100
    assert (only(Status, said)[0].clock, only(Status, said)[0].dropped) == (
        2**32 + 3100,
        2**32 - 100,
    )


def test_a_slow_line_loses_scores_and_audio_before_events(toy):
    toy.ask(Request.RECORD, b"\1")
    toy.run(LIMIT_LINE, struct.pack("<H", 200))
    block = np.arange(128)
    line = b"".join(
        toy.run(FEED, np.where(n % 20 == 0 and block == 5, TRIGGER, block).astype("<i2").tobytes())
        for n in range(420)
    )
    assert len(only(Detection, decode(line))) == 21
    assert 0 < len(only(Audio, decode(line))) < 400


def test_a_host_that_comes_back_gets_no_stale_events(toy):
    toy.run(LIMIT_LINE, struct.pack("<H", 0))
    toy.feed(TRIGGER, np.zeros(31_999))
    toy.run(LIMIT_LINE, struct.pack("<H", 60_000))
    said = toy.feed(TRIGGER + 1, np.zeros(3199))
    assert [event.index for event in only(Detection, said)] == [1]
    assert only(Status, said)[-1].events == 2


def test_a_repeated_request_is_answered_but_obeyed_once(toy):
    toy.ask(Request.PLAY)
    trigger = struct.pack("<h", TRIGGER)
    assert len(only(Detection, toy.ask(Request.PLAY_AUDIO, trigger))) == 1
    assert toy.ask(Request.PLAY_AUDIO, trigger, repeat=True) == [Reply(2, True, 1)]


def test_the_microphone_comes_back_when_a_playing_host_vanishes(toy):
    toy.ask(Request.PLAY)
    assert toy.feed(TRIGGER, np.zeros(47_999)) == []
    assert only(Detection, toy.feed(TRIGGER))
    assert not toy.accepts(Request.PLAY_AUDIO, b"\0\0")


def test_thresholds_outlast_the_fresh_start_of_playing(toy):
    assert toy.accepts(Request.THRESHOLD, bytes([0, 250]))
    assert not toy.accepts(Request.THRESHOLD, bytes([3, 250]))
    toy.ask(Request.PLAY)
    said = toy.ask(Request.PLAY_AUDIO, struct.pack("<2h", TRIGGER, TRIGGER + 1))
    assert [event.index for event in only(Detection, said)] == [1]


def test_new_phrases_bring_their_names_and_bad_ones_leave_the_models_own(toy):
    assert toy.accepts(Request.PHRASE_DATA, b"\0\0\2\x10\xfflights on\0lig")
    assert toy.accepts(Request.PHRASE_DATA, b"\x10\0hts off\0\2")
    assert only(Label, toy.ask(Request.PHRASE_USE)) == [
        Label(0, 16, "lights on"),
        Label(1, 255, "lights off"),
    ]
    assert only(Detection, toy.feed(TRIGGER))[0].label == "lights on"
    assert toy.accepts(Request.PHRASE_DATA, b"\0\0\1\x10off\0\xff")
    assert not toy.accepts(Request.PHRASE_USE)
    assert only(Detection, toy.feed(TRIGGER))[0].label == "on"


def test_its_own_words_echoed_back_get_no_answer(toy):
    assert toy.run(RECEIVE, toy.run(FEED, bytes(6400))) == b""


@given(st.lists(st.tuples(awkward_bytes | st.just(bytes(2000)), any_message), max_size=5))
def test_both_ends_find_every_frame_amid_garbage_and_write_it_alike(shared_toy, pieces):
    stream = b"".join(garbage + wire.frame(message) for garbage, message in pieces)
    sent = [message for _, message in pieces]
    assert wire.Deframer().feed(stream) == sent
    assert shared_toy.run(ECHO_FRAMES, stream) == b"".join(map(wire.frame, sent))


@given(any_message, st.integers(0, 10_000))
def test_neither_end_takes_a_damaged_message(shared_toy, message, place):
    frame = bytearray(wire.frame(message))
    frame[1 + place // 8 % (len(frame) - 2)] ^= 1 << place % 8
    assert wire.Deframer().feed(bytes(frame)) == []
    assert shared_toy.run(ECHO_FRAMES, bytes(frame)) == b""


phrase_data = st.builds(
    lambda offset, count, rest: struct.pack("<HB", offset, count) + rest,
    st.sampled_from([0, 0, 0, 1, 480, 599, 65535]),
    st.integers(0, 14) | st.just(255),
    awkward_bytes,
)
requests = st.tuples(st.integers(0x80, 0x89), awkward_bytes | st.binary(min_size=478, max_size=480))
uploads = phrase_data.map(lambda data: [(Request.PHRASE_DATA, data), (Request.PHRASE_USE, b"")])


@settings(max_examples=300)
@given(st.lists(requests, max_size=4) | uploads)
def test_no_request_harms_the_board(shared_toy, sequence):
    for request, arguments in sequence:
        assert len(only(Reply, shared_toy.ask(request, arguments))) == (request > 0x80)
        shared_toy.feed(TRIGGER + np.arange(13), np.zeros(800))
    assert shared_toy.accepts(Request.HELLO)
    assert only(Status, shared_toy.feed(np.zeros(3200)))
