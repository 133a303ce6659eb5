"""A model's networks in other people's interpreters."""

from importlib.util import find_spec
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from harken import frontend
from harken.audio import Samples
from harken.model import folder
from harken.pipeline import Classification, Model, clips

Array = NDArray[Any]

_MICRO_ARENA = 16 << 20


def litert(tflite: bytes) -> Any:
    """An interpreter without XNNPACK, which rounds in its own way and prints as it starts."""
    from ai_edge_litert.interpreter import Interpreter, OpResolverType

    interpreter = Interpreter(
        model_content=tflite,
        experimental_op_resolver_type=OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES,
    )
    interpreter.allocate_tensors()
    return interpreter


def has_tflite_micro() -> bool:
    return find_spec("tflite_micro") is not None


def run_tflite_micro(tflite: bytes, inputs: Array) -> Array:
    """The stack of outputs, from a fresh state."""
    from tflite_micro.python.tflite_micro import runtime

    interpreter = runtime.Interpreter.from_bytes(tflite, arena_size=_MICRO_ARENA)
    shape = interpreter.get_input_details(0)["shape"]
    outputs = []
    for values in inputs:
        interpreter.set_input(np.ascontiguousarray(values).reshape(shape), 0)
        interpreter.invoke()
        outputs.append(interpreter.get_output(0).copy())
    return np.stack(outputs)


def step_windows(model: Model, features: NDArray[np.int8], frames: int) -> Array:
    """[steps, frames, bands]: what each step has heard, with silence before the start."""
    step = model.step_samples // model.info.front_end.step
    padded = np.pad(features, ((frames, 0), (0, 0)), constant_values=-128)
    return sliding_window_view(padded, frames, axis=0)[step::step].transpose(0, 2, 1)


class FloatNetwork:
    """The network before quantisation, on the same int8 features. For one thread at a time."""

    def __init__(self, model: Model, tflite: bytes) -> None:
        self._model, self._interpreter = model, litert(tflite)

    @classmethod
    def of(cls, model: Model) -> "FloatNetwork | None":
        if model.folder is None or not (model.folder / folder.FLOAT_NETWORK).exists():
            return None
        return cls(model, folder.read_file(model.folder, model.info, folder.FLOAT_NETWORK))

    def outputs(self, samples: Samples) -> NDArray[np.float32]:
        """[steps, outputs], row for row as `Model.scores`."""
        settings, interpreter = self._model.info.front_end, self._interpreter
        (source,), (result,) = interpreter.get_input_details(), interpreter.get_output_details()
        frames = int(np.prod(source["shape"])) // settings.bands
        windows = step_windows(self._model, frontend.features(settings, samples), frames)
        rows = np.empty((len(windows), np.prod(result["shape"])), np.float32)
        for row, window in zip(rows, windows, strict=True):
            real = frontend.real_values(settings, window)
            interpreter.set_tensor(source["index"], real.reshape(source["shape"]))
            interpreter.invoke()
            row[:] = interpreter.get_tensor(result["index"]).ravel()
        return rows

    def classify(self, clip: Samples) -> Classification:
        """As `Model.classify`. Not for a model with a phrase decoder, which takes only int8."""
        scores = self.outputs(clips.pad(clip))
        return Classification(*clips.pool(self._model.info, scores, self._model.step_samples))
