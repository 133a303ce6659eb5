"""Turns a board's messages into records, and keeps the totals of a test of any length."""

from collections import Counter, deque

from harken.audio import SAMPLE_RATE
from harken.detection.settings import NEVER
from harken.link import messages, records
from harken.link.connection import Connection
from harken.link.microphone import ADVICE, OK, MicrophoneCheck

_STATUSES_PER_SECOND = 5


def _fraction(byte: int) -> float:
    return round(byte / 255, 3)


def _load(busy_microseconds: int, samples: int) -> float:
    return round(busy_microseconds * SAMPLE_RATE / 1e6 / max(1, samples), 4)


class Tally:
    def __init__(self, output: records.Output) -> None:
        self._output = output
        self._board: records.Board | None = None
        self._microphone = MicrophoneCheck()
        self._verdict = OK
        self._faults: set[str] = set()
        self._recent: deque[messages.Status] = deque(maxlen=_STATUSES_PER_SECOND + 1)
        self._events: Counter[str] = Counter()
        self._events_since_status = 0
        self._samples = self._dropped = self._busy_microseconds = self._lost_events = 0
        self._restarts = self._disconnections = 0
        self._peak_load = 0.0

    @property
    def seconds(self) -> float:
        return self._samples / SAMPLE_RATE

    def notice(self, topic: str, text: str) -> None:
        self._output(records.Notice(topic, text))

    def disconnected(self, reason: str) -> None:
        self._disconnections += 1
        self.notice("disconnected", f"{reason}; waiting for the board to come back")

    def take(self, message: messages.Message, connection: Connection) -> None:
        match message:
            case messages.Detection():
                self._detection(message)
            case messages.Scores():
                self._scores(message)
            case messages.Status():
                self._status(message)
            case messages.Label() if connection.identity and (labels := connection.labels):
                self._describe(connection.identity, labels)

    def _describe(self, identity: messages.Identity, labels: list[messages.Label]) -> None:
        board = records.Board(
            identity.board,
            identity.model,
            f"{identity.fingerprint:08x}",
            [label.text for label in labels],
            {each.text: _fraction(each.threshold) for each in labels if each.threshold != NEVER},
            identity.gain_db if identity.can_set_gain else None,
        )
        if board != self._board:
            if self._board and board.gain_db != self._board.gain_db:
                self._microphone = MicrophoneCheck()
            self._board = board
            self._output(board)

    def _detection(self, detection: messages.Detection) -> None:
        self._events[detection.label] += 1
        self._events_since_status += 1
        time = round(detection.clock / SAMPLE_RATE, 3)
        self._output(records.Event(time, detection.label, _fraction(detection.score)))

    def _scores(self, scores: messages.Scores) -> None:
        if self._board and len(scores.values) == len(self._board.labels):
            values = map(_fraction, scores.values)
            self._output(records.Scores(dict(zip(self._board.labels, values, strict=True))))

    def _status(self, status: messages.Status) -> None:
        if self._recent and status.clock < self._recent[-1].clock:
            self._restarts += 1
            self._recent.clear()
            self.notice("restarted", "the board has restarted")
        if self._recent:
            self._add(self._recent[-1], status)
        self._recent.append(status)
        self._events_since_status = 0
        self._judge_microphone(status)

        first = self._recent[0]
        load = _load(status.busy_microseconds - first.busy_microseconds, status.clock - first.clock)
        if len(self._recent) == self._recent.maxlen:
            self._peak_load = max(self._peak_load, load)
        time, dropped = status.clock / SAMPLE_RATE, self._dropped / SAMPLE_RATE
        self._output(records.Status(round(time, 3), round(status.level_db, 1), load, dropped))

    def _add(self, last: messages.Status, status: messages.Status) -> None:
        self._samples += status.clock - last.clock
        self._busy_microseconds += max(0, status.busy_microseconds - last.busy_microseconds)
        if (dropped := status.dropped - last.dropped) > 0:
            self._dropped += dropped
            self.notice("dropped", f"the board dropped {dropped * 1000 // SAMPLE_RATE} ms of audio")
        if (lost := status.events - last.events - self._events_since_status) > 0:
            self._lost_events += lost
            self.notice("lost", f"{lost} of the board's events did not get through")

    def _judge_microphone(self, status: messages.Status) -> None:
        verdict = self._microphone.update(status)
        if verdict and verdict != self._verdict:
            if self._verdict == "quiet" and verdict == OK:
                self._faults.discard("quiet")  # it was only the room
            self._verdict = verdict
            self._faults |= {verdict} - {OK}
            self.notice(verdict, ADVICE[verdict])

    def summary(self) -> records.Summary:
        events = self._events.total()
        per_hour = (events + self._lost_events) * 3600 / self.seconds if self._samples else 0
        load = _load(self._busy_microseconds, self._samples)
        return records.Summary(
            seconds=round(self.seconds, 3),
            events=events,
            events_by_label=dict(self._events),
            events_per_hour=round(per_hour, 2),
            lost_events=self._lost_events,
            dropped_seconds=self._dropped / SAMPLE_RATE,
            load=load,
            peak_load=max(load, self._peak_load),
            restarts=self._restarts,
            disconnections=self._disconnections,
            microphone=sorted(self._faults),
        )
