"""How well the phoneme model, and the reference network beside it, name labelled phonemes."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from harken import audio, frontend
from harken.audio import Samples
from harken.comparison.interpreters import litert
from harken.compiler import Network
from harken.errors import HarkenError
from harken.frontend.settings import FrontEndSettings
from harken.model import folder as stored
from harken.phonetics import likeness
from harken.phonetics.inventory import PHONEMES
from harken.phonetics.labels import find_audio_of, label_files, read_labels
from harken.phonetics.outputs import LAG_FRAMES, OUTPUTS
from harken.phonetics.picture import pictures
from harken.phonetics.recognition import Recognition
from harken.pipeline import Model
from harken.progress import track

REFERENCE = "reference.tflite"
_STRIDE = 3

Labelled = tuple[Samples, NDArray[np.int32]]
"""A recording, and rows of first sample, end sample and phoneme."""


def network_outputs(
    network: Network, settings: FrontEndSettings, samples: Samples
) -> NDArray[np.int8]:
    """[steps, OUTPUTS] as a board computes them, until they have described the last sample."""
    tail = settings.samples(LAG_FRAMES + 2 * _STRIDE)
    features = frontend.features(settings, np.pad(samples, (0, tail)))
    lead = network.input.shape[1] - _STRIDE
    padded = np.pad(features, ((lead, 0), (0, 0)), constant_values=-128)
    return network.stream(padded).reshape(-1, OUTPUTS)


def recognise(network: Network, settings: FrontEndSettings, samples: Samples) -> Recognition:
    outputs = network_outputs(network, settings, samples)
    frames = np.arange(1, len(outputs) + 1) * _STRIDE - 1 - LAG_FRAMES
    logits = outputs * np.float32(network.output.scale)
    return Recognition(logits, frames * settings.step + settings.window // 2)


@dataclass
class Tally:
    """Segments by what was said and what was named, silence included but empty."""

    confusion: NDArray[np.int64] = field(default_factory=lambda: np.zeros((40, 40), np.int64))

    def add(self, said: NDArray[np.integer], named: NDArray[np.integer]) -> None:
        np.add.at(self.confusion, (said, named), 1)

    def figures(self) -> dict[str, Any]:
        return {
            "accuracy": round(float(self.confusion.trace() / self.confusion.sum()), 4),
            "segments": int(self.confusion.sum()),
            "confusion": {"labels": list(PHONEMES[1:]), "matrix": self.confusion[1:, 1:].tolist()},
        }


def measure(
    network: Network,
    settings: FrontEndSettings,
    reference: bytes | None,
    speech: Iterable[Labelled],
) -> dict[str, Any]:
    """The streaming network's figures and, under "reference", those of the reference."""
    streaming, classic, frames, errors = Tally(), Tally(), [], 0.0
    interpreter = litert(reference) if reference else None
    for samples, segments in speech:
        if not len(spoken := segments[segments[:, 2] > 0]):
            continue
        heard = recognise(network, settings, samples)
        streaming.add(spoken[:, 2], heard.segments(spoken))
        frames.append(heard.frames(segments))
        errors += likeness.distances(spoken[:, 2], [heard.unaided()], 1 - np.eye(len(PHONEMES)))[0]
        if interpreter:
            classic.add(spoken[:, 2], _name_pictures(interpreter, pictures(samples, spoken)))
    if not frames:
        raise HarkenError("the labels hold nothing but silence")
    figures = streaming.figures()
    figures["frame_accuracy"] = round(float(np.concatenate(frames).mean()), 4)
    figures["phoneme_error_rate"] = round(float(errors / figures["segments"]), 4)
    return figures | ({"reference": classic.figures()} if interpreter else {})


def _name_pictures(interpreter: Any, images: NDArray[np.float32]) -> NDArray[np.intp]:
    (source,), (result,) = interpreter.get_input_details(), interpreter.get_output_details()
    named = np.empty(len(images), np.intp)
    for index, image in enumerate(images):
        interpreter.set_tensor(source["index"], image[None])
        interpreter.invoke()
        named[index] = interpreter.get_tensor(result["index"]).argmax() + 1
    return named


def applies(model: Model, data: str | Path) -> bool:
    """Whether this is a phoneme model and DATA has phoneme labels, not a folder for each word."""
    return bool(model.info.decoder) and Path(data).is_dir() and bool(label_files(Path(data)))


def figures(model: Model, data: Path) -> dict[str, Any]:
    """`data` holds .phn files, beside their recordings or in a `phonemes` tree beside `speech`."""

    def speech() -> Iterator[Labelled]:
        for path in track(label_files(data), "Naming phonemes"):
            segments = np.array(read_labels(path), np.int32).reshape(-1, 3)
            samples = audio.read(find_audio_of(path))
            if len(segments) and segments[-1, 0] > len(samples):
                raise HarkenError(f"{path} goes on after its recording; count samples at 16 kHz")
            yield samples, segments

    reference = None
    if model.folder and REFERENCE in model.info.checksums:
        reference = stored.read_file(model.folder, model.info, REFERENCE)
    return measure(model.network, model.info.front_end, reference, speech())
