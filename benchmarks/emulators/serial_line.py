"""Reading what an emulated board writes, directly or through `harken monitor`."""

import json
import subprocess
import sys
from contextlib import contextmanager

from harken.link import messages, wire


def decode(data):
    return [messages.parse(message) for message in wire.Deframer().feed(bytes(data))]


def only(kind, items):
    return [item for item in items if isinstance(item, kind)]


class Report:
    """What `harken monitor --json` printed."""

    def __init__(self, text):
        self.records = [json.loads(line) for line in text.splitlines()]

    def all(self, kind):
        return [record for record in self.records if record["type"] == kind]

    @property
    def events(self):
        return [(event["time"], event["label"], event["score"]) for event in self.all("event")]

    @property
    def topics(self):
        return [notice["topic"] for notice in self.all("notice")]

    @property
    def summary(self):
        (summary,) = self.all("summary")
        return summary


@contextmanager
def monitoring(port, *options):
    """Runs the command in a process of its own. Yields, once the port is open, a function that
    waits for its end, perhaps after a signal, and returns its report."""
    command = [sys.executable, "-m", "harken", "monitor", "--json", "--port", port]
    with subprocess.Popen(
        [*command, *map(str, options)], stdout=subprocess.PIPE, text=True
    ) as process:

        def finish(signal=None):
            if signal:
                process.send_signal(signal)
            output, _ = process.communicate(timeout=120)
            assert process.returncode == 0, output
            return Report(output)

        try:
            first = json.loads(process.stdout.buffer.raw.readline())
            assert first["topic"] == "connected"
            yield finish
        finally:
            process.kill()
