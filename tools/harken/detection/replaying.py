"""The C detector on stored scores, so that thresholds are tried without running the network."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from harken.csource import render
from harken.detection.settings import DetectorSettings
from harken.toolchain import Program

_FIRING = np.dtype([("step", "<u4"), ("label", "<u4"), ("score", "<u4")])


@cache
def _program() -> Program:
    return Program({"replay.c": render("harken.detection", "replay.c")})


def replay(
    settings: DetectorSettings, labels: Sequence[str], scores: NDArray[np.uint8], step_samples: int
) -> NDArray[np.void]:
    """The events of `scores` [steps, labels]: an array with the fields step, label and score."""
    request = (
        np.array(settings.config(len(labels), step_samples), "<u2").tobytes()
        + bytes(settings.threshold_bytes(labels))
        + scores.tobytes()
    )
    with _program().start() as session:
        reply = session.run(request, (len(scores) // 2 + 1) * _FIRING.itemsize)
    return np.frombuffer(reply, _FIRING)
