"""Cutting a long take into one clip for each time that a word is said."""

from collections import deque
from collections.abc import Iterable, Iterator

import numpy as np

from harken.audio import SAMPLE_RATE, Samples, regrouped

FRAME = SAMPLE_RATE // 50
# In frames.
MARGIN = 10
PAUSE = 20
SHORTEST = 6
LONGEST = 200
_ROOM_MEMORY = 150

_OVER_ROOM = 4
"""Speech has this many times the amplitude of the room."""
_LEAST_SPEECH = 12


def _loud_and_quiet(blocks: Iterable[Samples]) -> Iterator[tuple[Samples, bool]]:
    levels: deque[float] = deque(maxlen=_ROOM_MEMORY)
    for number, frame in enumerate(regrouped(blocks, FRAME)):
        level = float(frame.std())
        # Recorders start with a moment of digital silence, which is not the room.
        if level >= 1 or number >= MARGIN:
            levels.append(level)
        yield frame, level > max(_OVER_ROOM * min(levels, default=0), _LEAST_SPEECH)
    # The end of the take ends the word.
    yield from [(np.empty(0, np.int16), False)] * PAUSE


def utterances(blocks: Iterable[Samples]) -> Iterator[Samples]:
    """Each burst of sound between pauses, with a margin. Clicks and long talk are left out."""
    before: deque[Samples] = deque(maxlen=MARGIN)
    burst: list[Samples] = []
    loud_frames = quiet_run = 0
    for frame, loud in _loud_and_quiet(blocks):
        if not burst and not loud:
            before.append(frame)
            continue
        burst.append(frame)
        loud_frames += loud
        quiet_run = 0 if loud else quiet_run + 1
        if quiet_run == PAUSE:
            if loud_frames >= SHORTEST and len(burst) - PAUSE <= LONGEST:
                yield np.concatenate([*before, *burst[: MARGIN - PAUSE]])
            before.extend(burst)
            burst, loud_frames = [], 0
