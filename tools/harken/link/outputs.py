"""Where the monitor's records can go, other than to the screen."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from threading import Thread
from typing import IO, TextIO

import msgspec

from harken.errors import HarkenError
from harken.link.records import Event, Output, Record, Scores, Status
from harken.progress import console

MAX_RUNNING_PROGRAMS = 16
_STANDARD_ERROR = 2


def json_lines(file: TextIO, *, status_seconds: float, scores: bool = False) -> Output:
    """Writes each record at once, with the host's time as "at"; a status only now and then."""
    last_period = -1

    def write(record: Record) -> None:
        nonlocal last_period
        if isinstance(record, Scores) and not scores:
            return
        if isinstance(record, Status):
            period = int(record.time // status_seconds)
            if period == last_period:
                return
            last_period = period
        now = datetime.now().astimezone().isoformat(timespec="milliseconds")
        print(json.dumps(msgspec.to_builtins(record) | {"at": now}), file=file, flush=True)

    return write


def _split(command: str) -> list[str]:
    if shutil.which(command):
        return [command]  # a path with spaces needs no quotes
    words = shlex.shlex(command, posix=True)
    words.whitespace_split, words.commenters = True, ""
    words.escape = ""  # a backslash is part of a Windows path
    try:
        return list(words)
    except ValueError as error:
        raise HarkenError(f"cannot read the command {command!r}: {error}") from error


def _relay(output: IO[bytes]) -> None:
    with output:
        for line in output:
            sys.stderr.write(line.decode(errors="replace").rstrip() + "\n")


@contextmanager
def program_per_event(command: str) -> Iterator[Output]:
    """Runs `command` with each event's label as one more argument, without a shell or waiting."""
    name, *arguments = _split(command) or [""]
    program = shutil.which(name)
    if not program:
        raise HarkenError(
            f"there is no program {name!r} to run; give its path, or make it executable"
        )
    if program.lower().endswith((".bat", ".cmd")):
        raise HarkenError(f"Windows would run {program} through a shell; use a program or a script")
    running: list[subprocess.Popen[bytes]] = []

    def run(record: Record) -> None:
        if not isinstance(record, Event):
            return
        running[:] = [process for process in running if process.poll() is None]
        if len(running) >= MAX_RUNNING_PROGRAMS:
            console.print(f"skipped {record.label}: {name} is still running {len(running)} times")
            return
        details = {"HARKEN_SCORE": str(record.score), "HARKEN_TIME": str(record.time)}
        try:
            process = subprocess.Popen(
                [program, *arguments, record.label],
                stdin=subprocess.DEVNULL,
                # Standard output may be JSON. In a terminal, the bars would erase direct output.
                stdout=subprocess.PIPE if console.is_terminal else _STANDARD_ERROR,
                stderr=subprocess.STDOUT,
                env=os.environ | details,
            )
        except OSError as error:
            console.print(f"cannot run {program}: {error.strerror}")
            return
        running.append(process)
        if process.stdout:
            Thread(target=_relay, args=[process.stdout], daemon=True).start()

    yield run
    with suppress(KeyboardInterrupt):
        for process in running:
            process.wait()
