"""A model's C, opened between its front end and its network."""

import numpy as np
from numpy.typing import NDArray

from harken.csource import Sources, render
from harken.pipeline import Model
from harken.toolchain import Program

_FEATURES = np.uint32(1).tobytes()
_SCORES_AT = 4


def probe_sources(model: Model) -> Sources:
    sources = model.sources("model")
    sources["model.c"] = "#define model_frontend_frame probe_frame\n" + sources["model.c"]
    return sources | {"probe.c": render("harken.evaluation", "probe.c")}


class Probe:
    def __init__(self, model: Model) -> None:
        self._program = Program(probe_sources(model))
        self._features_at = _SCORES_AT + len(model.labels)

    def scores(self, features: NDArray[np.int8]) -> NDArray[np.uint8]:
        """What `model.scores` gives for audio with these features, [frames, bands]."""
        frames, size = len(features), self._features_at + features.shape[1]
        with self._program.start() as session:
            reply = session.run(_FEATURES + features.tobytes(), frames * size)
        records = np.frombuffer(reply, np.uint8).reshape(frames, size)
        return records[records[:, 0] == 1, _SCORES_AT : self._features_at]
