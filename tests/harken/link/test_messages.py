import struct

from hypothesis import given, settings
from hypothesis import strategies as st

from harken.link import wire
from harken.link.connection import Connection
from harken.link.messages import Detection, parse
from harken.link.tally import Tally


def test_a_frame_is_as_documented():
    assert wire.frame(b"\x81\x01").hex(" ") == "c0 81 01 63 8b 46 14 c0"


@given(st.lists(st.binary(min_size=1, max_size=60), max_size=8), st.integers(1, 40))
def test_messages_survive_any_chunking(sent, chunk):
    stream, deframer = b"".join(map(wire.frame, sent)), wire.Deframer()
    pieces = (stream[at : at + chunk] for at in range(0, len(stream), chunk))
    assert [message for piece in pieces for message in deframer.feed(piece)] == sent


def test_endless_garbage_is_not_kept():
    deframer = wire.Deframer()
    for _ in range(100):
        deframer.feed(bytes(10_000))
    assert len(deframer._unfinished) < 1000
    assert deframer.feed(wire.frame(b"\4")) == [b"\4"]


def test_a_label_cannot_steer_the_terminal():
    message = struct.pack("<BBBQ", 3, 0, 9, 5) + "\x1b[2Jżółw\0".encode() + b"\xff"
    assert parse(message) == Detection(0, 9, 5, "\ufffd[2Jżółw\ufffd\ufffd")


def test_unknown_and_short_messages_are_ignored():
    assert [parse(data) for data in (b"", b"\x63abc", b"\5" + bytes(47))] == [None] * 3


class Line:
    def __init__(self, data):
        self.data, self.in_waiting = data, len(data)

    def read(self, size):
        return self.data


fields = st.lists(
    st.sampled_from([0, 0, 1, 2, 255]) | st.integers(0, 255), min_size=48, max_size=60
)
nonsense = st.builds(
    lambda kind, rest, cut: (bytes([kind, 1, *rest]))[:cut],
    st.integers(0, 8),
    fields,
    st.integers(1, 99),
)


@settings(max_examples=200)
@given(st.lists(nonsense, max_size=14))
def test_well_framed_nonsense_does_no_harm(sent):
    tally = Tally(lambda record: None)
    connection = Connection(
        Line(b"".join(map(wire.frame, sent))), lambda message: tally.take(message, connection)
    )
    connection.poll()
    summary = tally.summary()
    assert min(summary.seconds, summary.load, summary.dropped_seconds, summary.lost_events) >= 0
