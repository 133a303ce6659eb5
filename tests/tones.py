"""A model whose keywords are two tones, so that a test knows exactly what must fire and when."""

import numpy as np

from harken.compiler.graph import Graph, Operator, Tensor
from harken.compiler.writer import write_graph
from harken.detection import DetectorSettings
from harken.frontend import features
from harken.frontend.settings import LOG_MEL
from harken.model.info import ModelInfo, Source
from harken.pipeline import Model

LOW, HIGH = 700, 3000
_FRAMES = 2


def tone(hertz, seconds=0.3, amplitude=3000):
    phase = 2 * np.pi * hertz * np.arange(round(16000 * seconds)) / 16000
    return np.rint(amplitude * np.sin(phase)).astype(np.int16)


def scene(seconds, *tones, hiss=3):
    """`tones` are pairs of a start time and a frequency."""
    samples = np.random.default_rng(0).normal(0, hiss, round(16000 * seconds)).astype(np.int16)
    for start, hertz in tones:
        sound = tone(hertz)
        samples[round(16000 * start) :][: len(sound)] += sound
    return samples


def tone_model(labels=("low", "high"), hertz=(LOW, HIGH), front_end=LOG_MEL, **detector):
    """Each output is the sigmoid of how far its tone's band stands above the top band."""
    weights = np.zeros((len(labels), _FRAMES, front_end.bands), np.int8)
    for row, each in zip(weights, hertz, strict=True):
        row[:, features(front_end, tone(each))[0].argmax()] = 1
        row[:, -1] = -1
    frames = Tensor((1, _FRAMES, front_end.bands), "int8", (front_end.scale,), (0,))
    matrix = weights.reshape(len(labels), -1)
    bias = np.full(len(labels), -70 * _FRAMES, np.int32)
    logits = Tensor((1, len(labels)), "int8", (0.125,), (0,))
    scores = Tensor(logits.shape, "int8", (1 / 256,), (-128,))
    constants = [
        Tensor(matrix.shape, "int8", (0.1 / front_end.scale,), (0,), matrix),
        Tensor(bias.shape, "int32", (0.1,), (0,), bias),
    ]
    operators = [
        Operator("FULLY_CONNECTED", [frames, *constants], [logits]),
        Operator("LOGISTIC", [logits], [scores]),
    ]
    info = ModelInfo(
        labels=list(labels),
        front_end=front_end,
        detector=DetectorSettings(thresholds=dict.fromkeys(labels, 0.8), **detector),
        sources=[Source("sine waves", "CC0", commercial=True)],
    )
    return Model(info, write_graph(Graph([frames], [scores], operators)), name="tones")


def labels_of(events):
    return [event.label for event in events]
