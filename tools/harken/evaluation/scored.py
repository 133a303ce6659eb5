"""The events of stored scores, at any threshold."""

import numpy as np
from numpy.typing import NDArray

from harken.detection import replay
from harken.pipeline import Event, Model


def events_of(model: Model, scores: NDArray[np.uint8], threshold: float | None) -> list[Event]:
    """What a listener gives on the audio that had these scores."""
    info, step = model.info, model.step_samples
    detector = info.detector if threshold is None else info.detector.with_threshold(threshold)
    first = step + info.front_end.window - info.front_end.step
    return [
        Event.from_c(first + at * step, info.labels[label], score)
        for at, label, score in replay(detector, info.labels, scores, step).tolist()
    ]
