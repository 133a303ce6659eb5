"""The same audio through every form of each stage, and how far the results are apart."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import accumulate, cycle, zip_longest

import numpy as np
from numpy.typing import ArrayLike

from harken import frontend
from harken.audio import Samples
from harken.comparison.interpreters import (
    FloatNetwork,
    has_tflite_micro,
    run_tflite_micro,
    step_windows,
)
from harken.frontend import reference
from harken.pipeline import Event, Model, clips

_CHUNK_SIZES = (1, 160, 4097, 7, 333)
_WHOLE_WINDOWS = 32
"""Per file. A whole window costs many steps, so these are spread over the file."""
_TRACED_WINDOWS = 4


@dataclass
class Difference:
    """Between two forms of one stage, in steps of its int8 values."""

    stage: str
    first: str
    second: str
    must_be_identical: bool
    values: int = 0
    differing: int = 0
    """Values that are half a step apart or more."""
    largest: float = 0
    mean: float = 0

    def add(self, first: ArrayLike, second: ArrayLike) -> None:
        apart = np.abs(np.ravel(first).astype(np.float64) - np.ravel(second))
        if apart.size:
            self.values += apart.size
            self.differing += int((apart >= 0.5).sum())
            self.largest = max(self.largest, float(apart.max()))
            self.mean += float(apart.sum() - apart.size * self.mean) / self.values

    @property
    def failed(self) -> bool:
        return self.must_be_identical and self.differing > 0


Pair = tuple[Difference, ArrayLike, ArrayLike]


def _exact(stage: str, first: str, second: str) -> Difference:
    return Difference(stage, first, second, must_be_identical=True)


def _close(stage: str, first: str, second: str) -> Difference:
    return Difference(stage, first, second, must_be_identical=False)


def _front_end(model: Model, samples: Samples, target: str) -> Iterator[Pair]:
    settings = model.info.front_end
    host = frontend.features(settings, samples)
    yield _close("front end", "float64", "host"), reference.features(settings, samples), host
    yield _exact("front end", "host", target), host, frontend.features(settings, samples, on=target)


def _network(
    model: Model, samples: Samples, target: str, floating: FloatNetwork | None
) -> Iterator[Pair]:
    network, settings = model.network, model.info.front_end
    features, frames = frontend.features(settings, samples), network.input.size // settings.bands
    windows = step_windows(model, features, frames)
    inputs = windows.reshape(-1, *network.input.shape) if network.stateful else None
    if inputs is not None:
        whole = network.run(inputs)
    else:
        step = model.step_samples // settings.step
        lead = np.full((frames, settings.bands), -128, np.int8)
        streamed = network.stream(np.concatenate([lead, features])[step:])
        if floating:
            steps = floating.outputs(samples) / network.output.scale + network.output.zero_point
            yield _close("network", "float", "int8"), steps.clip(-128, 127), streamed
        chosen = slice(None, None, -(-len(windows) // _WHOLE_WINDOWS))
        inputs = windows[chosen].reshape(-1, *network.input.shape)
        whole = network.run(inputs)
        yield _exact("network", "whole window", "streamed"), whole, streamed[chosen]
    if has_tflite_micro():
        oracle = run_tflite_micro(model.tflite, inputs)
        yield _exact("network", "TFLite Micro", "host"), oracle, whole
    traced = inputs[len(inputs) // 2 :][:_TRACED_WINDOWS]
    on_target = network.trace(traced, on=target)
    for tensor, values in network.trace(traced).items():
        yield _exact("every layer", "host", target), values, on_target[tensor]


def _unlike(first: list[Event], second: list[Event]) -> list[bool]:
    return [one != other for one, other in zip_longest(first, second)]


def _in_chunks(model: Model, samples: Samples) -> list[Event]:
    events, start = [], 0
    with model.listen() as listener:
        for end in accumulate(cycle(_CHUNK_SIZES)):
            events += listener.feed(samples[start:end])
            if (start := end) >= len(samples):
                break
    return events


def _pipeline(model: Model, samples: Samples, target: str) -> Iterator[Pair]:
    with model.listen() as host, model.listen(on=target) as firmware:
        events, scores = host.feed_with_scores(samples)
        target_events, target_scores = firmware.feed_with_scores(samples)
    yield _exact("scores", "host", target), scores, target_scores
    yield _exact("events", "host", target), _unlike(events, target_events), 0
    yield _exact("events", "at once", "in chunks"), _unlike(events, _in_chunks(model, samples)), 0


def compare(model: Model, recordings: Iterable[Samples], target: str) -> list[Difference]:
    """Each recording is padded as `classify` pads it."""
    floating = FloatNetwork.of(model)
    totals: dict[tuple[str, str, str], Difference] = {}
    for clip in recordings:
        samples = clips.pad(clip)
        pairs = [
            *_front_end(model, samples, target),
            *_network(model, samples, target, floating),
            *_pipeline(model, samples, target),
        ]
        if floating and not model.info.decoder:
            unlike = floating.classify(clip).label != model.classify(clip).label
            pairs.append((_close("best label", "float", "int8"), [unlike], 0))
        for row, first, second in pairs:
            totals.setdefault((row.stage, row.first, row.second), row).add(first, second)
    return list(totals.values())
