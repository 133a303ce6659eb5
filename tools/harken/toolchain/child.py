"""A process that is spoken to through its standard input and output."""

import weakref
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from subprocess import PIPE, Popen
from tempfile import TemporaryFile

from harken.toolchain.session import ProgramError


class Child:
    def __init__(self, command: Sequence[str], environment: Mapping[str, str] | None = None):
        with ExitStack() as stack:
            self._errors = stack.enter_context(TemporaryFile())
            process = Popen(command, stdin=PIPE, stdout=PIPE, stderr=self._errors, env=environment)
            stack.enter_context(suppress(OSError))  # closing may flush into a broken pipe
            stack.enter_context(process)
            stack.callback(process.kill)
            self.close = weakref.finalize(self, stack.pop_all().close)
        assert process.stdin and process.stdout
        self._process, self._input, self._output = process, process.stdin, process.stdout

    def send(self, data: bytes) -> None:
        try:
            self._input.write(data)
            self._input.flush()
        except OSError:
            raise self._failure() from None

    def receive(self, size: int) -> bytes:
        data = self._output.read(size)
        if len(data) < size:
            raise self._failure()
        return data

    def _failure(self) -> ProgramError:
        status = self._process.wait()
        self._errors.seek(0)
        report = self._errors.read(4000).decode(errors="replace").strip()
        return ProgramError(f"the program stopped with status {status}:\n{report}")
