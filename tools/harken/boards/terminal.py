"""The emulated board behind a pseudo-terminal, which any program opens as a serial port."""

import os
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress

from harken.audio import Samples
from harken.boards.emulator import LINE_BUFFER, EmulatedBoard
from harken.errors import HarkenError


def serve(
    board: EmulatedBoard, sound: Iterable[Samples], announce: Callable[[str], object]
) -> None:
    """Tells `announce` the port's name, then runs the board until `sound` ends."""
    if sys.platform == "win32":
        raise HarkenError(
            "Windows has no pseudo-terminals; use `harken monitor --port emulated://FOLDER`"
        )
    import select
    import tty

    ours, theirs = os.openpty()
    try:
        tty.setraw(theirs)  # or what the board says would be echoed back to it
        os.set_blocking(ours, False)
        announce(os.ttyname(theirs))
        for samples in sound:
            board.hear(samples)
            # A host that is sending audio goes at its own pace, not at the microphone's.
            for _ in range(64):
                with suppress(BlockingIOError):
                    os.write(ours, board.output)
                board.output.clear()  # as on a UART, what nobody takes is gone
                if not select.select([ours], [], [], 0.002)[0]:
                    break
                board.receive(os.read(ours, LINE_BUFFER))
    finally:
        os.close(ours)
        os.close(theirs)
