"""From the trained networks to a model folder: quantisation, measurement and calibration."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import keras
import numpy as np
from numpy.typing import NDArray

from harken.audio import SAMPLE_RATE, Samples
from harken.compiler import Network
from harken.detection import DetectorSettings
from harken.evaluation.phonemes import REFERENCE, measure, network_outputs
from harken.frontend import LOG_MEL, MICRO, FrontEndSettings
from harken.model import folder
from harken.model.info import ModelInfo, Source
from harken.phonetics import calibration
from harken.phonetics.advice import advise
from harken.phonetics.inventory import PHONEMES
from harken.phonetics.phrase import listening_for, parse_phrases
from harken.phonetics.settings import FALSE_ACCEPTS_PER_HOUR, DecoderSettings
from harken.progress import track
from harken_training import quantise
from harken_training.augment import Augmenter
from harken_training.phonemes import calibrating
from harken_training.phonemes.network import FRAMING, STRIDE, WINDOW
from harken_training.phonemes.scenes import Pool, SceneMaker
from harken_training.phonemes.speech import Labelled

_OWN_PHRASE = "hey harken"
_RECORDINGS_PER_STREAM = 100
_DECODER_COSTS: dict[FrontEndSettings, dict[str, Any]] = {
    MICRO: {},
    LOG_MEL: {
        "context_weight": 0.25,
        "blank_weight": 2,
        "poor": 4,
        "poor_times": 3,
        "gap_times": 8,
        "foreign": (4, 1.5),
        "pause": 0.0625,
        "zero_score": 15,
        "twin_margin": 8,
    },
}
"""Where they differ from the defaults. They were chosen on validation and synthetic voices."""


def _typical_windows(maker: SceneMaker) -> NDArray[np.int8]:
    rng, pool = np.random.default_rng(0), Pool(1)
    pool.scenes.extend(maker(rng) for _ in range(100))
    return pool.batch(rng, 600, 1)[0]


def _mean_steps(speech: Sequence[Labelled]) -> tuple[float, ...]:
    start, end, phoneme = np.concatenate([one.spoken for one in speech]).T
    counts, totals = (np.bincount(phoneme, w, len(PHONEMES)) for w in (None, end - start))
    steps = totals / np.maximum(counts, 1) / (STRIDE * FRAMING.step)
    return tuple(steps.clip(1).round(1).tolist())


def background_outputs(
    network: Network, front_end: FrontEndSettings, recordings: Sequence[Samples]
) -> NDArray[np.int8]:
    """The network's outputs for the recordings played one after another."""
    firsts = track(range(0, len(recordings), _RECORDINGS_PER_STREAM), "Listening to other speech")
    streams = (np.concatenate(recordings[at : at + _RECORDINGS_PER_STREAM]) for at in firsts)
    return np.concatenate([network_outputs(network, front_end, stream) for stream in streams])


def save(
    destination: Path,
    model: keras.Model,
    front_end: FrontEndSettings,
    reference: bytes | None,
    *,
    training: Sequence[Labelled],
    validation: Sequence[Labelled],
    background: Sequence[Samples],
    augmenter: Augmenter,
    phrases: int,
    sources: list[Source],
    recipe: dict[str, Any],
) -> None:
    """`background` is speech that the model has not trained on."""
    windows = _typical_windows(SceneMaker(training, augmenter, front_end))
    tflite = quantise.to_int8(model, front_end, windows)
    network = Network.from_bytes(tflite, destination.name)
    labelled = ((o.utterance.samples, o.segments) for o in validation if o.segments is not None)
    figures = measure(network, front_end, None, labelled)
    confusion = np.pad(figures.pop("confusion")["matrix"], (1, 0))
    own = parse_phrases([_OWN_PHRASE])
    settings = DecoderSettings(
        phrases=(own[0].spellings,),
        nats_per_logit=round(network.output.scale, 5),
        mean_steps=_mean_steps(training),
        **_DECODER_COSTS[front_end],
    )
    fitted, check = calibrating.calibrate(
        calibrating.language(training, confusion),
        settings,
        background_outputs(network, front_end, background),
        calibrating.unsaid_phrases(training, np.random.default_rng(0)),
        phrases,
    )
    threshold = advise(own, fitted, settings, FALSE_ACCEPTS_PER_HOUR)[0].threshold
    hours = sum(len(o.utterance.samples) for o in training if len(o.spoken)) / SAMPLE_RATE / 3600
    info = ModelInfo(
        labels=[_OWN_PHRASE],
        front_end=front_end,
        detector=DetectorSettings(
            thresholds={_OWN_PHRASE: threshold}, window=1, rearm_ms=500, peak_ms=120
        ),
        decoder=listening_for(own, settings),
        quality={"validation_on_own_alignments": figures, "calibration": check},
        sources=sources,
        recipe=recipe | {"hours": round(hours, 1)},
    )
    extra = {
        folder.FLOAT_NETWORK: quantise.to_float(model, (WINDOW, front_end.bands)),
        folder.KERAS: quantise.keras_file(model),
        calibration.FILE: fitted.to_bytes(),
    }
    folder.save(destination, info, tflite, extra | ({REFERENCE: reference} if reference else {}))
