"""From a folder of clips to a calibrated model."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import keras
import numpy as np

from harken import evaluation
from harken.audio import SAMPLE_RATE, find_audio
from harken.datasets import Clip, Dataset, open_dataset
from harken.detection import DetectorSettings
from harken.errors import HarkenError
from harken.evaluation.selection import background_marks, training_marks
from harken.frontend import FrontEndSettings
from harken.model import folder
from harken.model.info import MAX_LABELS, SILENCE, UNKNOWN, ModelInfo, Source
from harken.pipeline import Model
from harken.progress import status
from harken_training import quantise
from harken_training.augment import Augmenter
from harken_training.background import CHUNK_HOURS, Background
from harken_training.bank import AudioBank
from harken_training.blocks import window_and_stride
from harken_training.calibration import Negatives
from harken_training.filter_history import FilterHistory
from harken_training.keywords.architectures import ARCHITECTURES, Architecture
from harken_training.keywords.batches import Batch, batches
from harken_training.keywords.learners import FromScratch, Learner, OnBackbone
from harken_training.keywords.loss import OTHER_LABELS
from harken_training.keywords.material import Material, gather
from harken_training.keywords.scenes import Scenes
from harken_training.mining import Miner, Searches
from harken_training.provenance import sources_of
from harken_training.synthesis.phrase import Phrase

MOST_WORDS = MAX_LABELS - OTHER_LABELS
STEPS_PER_CLIP = 2
FEWEST_STEPS = 2500
SHORTEST_SCENE_SECONDS = 1.28
SECONDS_BEYOND_WINDOW = 0.27
LEAST_BACKGROUND_SECONDS, MOST_CALIBRATION_HOURS = 30, 3
SEARCHES_AT = (0.06, 0.14, 0.24, 0.36, 0.5, 0.66, 0.8)
"""Shares of the training."""
STEPS_PER_HOUR_SEARCHED, KEPT_PER_HOUR = 3000, 300
QUANTISATION_BATCHES = 10
IMITATED_STRETCHES, IMITATED_SAMPLES = 120, 10 * SAMPLE_RATE
MOST_VALIDATION_CLIPS = 2000


@dataclass(frozen=True, kw_only=True)
class Recipe:
    data: str | Path
    """A folder with one sub-folder per label, or the name of a data set."""
    words: Sequence[str] = ()
    """The labels that fire; by default all. The rest are examples of "unknown"."""
    background: Sequence[Path] = ()
    noise: Sequence[Path] = ()
    rooms: Sequence[Path] = ()
    architecture: Architecture = ARCHITECTURES["streaming"]
    steps: int | None = None
    false_accepts_per_hour: float = 15
    seed: int = 0
    sources: Sequence[Source] = ()
    """By default, the folders above with the licences that they state."""
    on_backbone: bool = False
    """Tune the phoneme model of the architecture's front end, in place of its network."""
    pronunciations: Mapping[str, Phrase] = field(default_factory=dict)
    """By label, of the words that spell what is said. They help on the backbone."""
    learning_rate: float = 0.006
    extra_clips: Sequence[Clip] = ()
    """More to train on, such as synthetic speech."""
    extra_sources: Sequence[Source] = ()


def train(recipe: Recipe, output: Path) -> Model:
    """Train, quantise, calibrate and save a model."""
    folder.check_destination(output)
    dataset = open_dataset(recipe.data)
    words = dataset.words(recipe.words)
    if len(words) > MOST_WORDS:
        raise HarkenError(f"a model has at most {MOST_WORDS} words; choose some with --words")
    extra_clips = [replace(clip, split="training") for clip in recipe.extra_clips]
    enlarged = replace(dataset, clips=[*dataset.clips, *extra_clips])
    design, front_end = recipe.architecture, recipe.architecture.front_end
    speech = background_of(recipe, words)
    training, validation = gather(enlarged, words, speech)
    augment = _augmenter(recipe, dataset, training)

    keras.utils.set_random_seed(recipe.seed)
    rng = np.random.default_rng(recipe.seed)
    lengths = [one.stop - one.start for _, one in training.spoken]
    word_frames = int(np.percentile(lengths, 90)) // front_end.step
    learner: Learner
    if recipe.on_backbone:
        phrases = [recipe.pronunciations.get(word) for word in words]
        learner = OnBackbone(design, phrases, word_frames, recipe.seed)
    else:
        learner = FromScratch(design, len(words), word_frames)
    length = _scene_length(learner, front_end)
    steps = recipe.steps or min(max(STEPS_PER_CLIP * len(lengths), FEWEST_STEPS), design.most_steps)
    miner = _miner(speech, learner.logits, steps, recipe.seed) if speech else None
    scenes = Scenes(training, augment, length, pitch=design.variation.pitch, miner=miner)
    supply = partial(batches, scenes, front_end, design.variation, rng)
    history = _fit(learner, supply(), miner, steps, recipe.learning_rate)

    with status("Quantising"):
        tflite, files = _convert(learner.finished(), front_end, supply())
    with status("Calibrating"):
        if speech:
            stretches = speech.held_back_audio(MOST_CALIBRATION_HOURS)
        else:
            unseen = Scenes(validation, augment, length) if validation.spoken else scenes
            stretches = (unseen.chatter(rng, IMITATED_SAMPLES) for _ in range(IMITATED_STRETCHES))
        uncalibrated = Model(_describe(recipe, dataset, speech, words, steps), tflite)
        negatives = Negatives.heard_in(uncalibrated, stretches)
        info = negatives.calibrated(negatives.counted(recipe.false_accepts_per_hour))
        if not speech:  # A rate in imitated speech says too little about real speech.
            info.quality.clear()
        model = Model(info, tflite, folder=output)
        info.quality.update(_validation_figures(model, validation, rng))
    folder.save(output, model.info, tflite, files | history.files())
    return model


def background_of(recipe: Recipe, words: Sequence[str]) -> Background | None:
    if not recipe.background:
        return None
    front_end = recipe.architecture.front_end
    return Background(recipe.background, words, front_end, LEAST_BACKGROUND_SECONDS)


def _augmenter(recipe: Recipe, dataset: Dataset, training: Material) -> Augmenter:
    silences = [clip.path for clip in dataset.split("training") if clip.label == SILENCE]
    noise = AudioBank.from_files([*dataset.noise, *silences, *find_audio(recipe.noise)], "noise")
    return Augmenter(
        recipe.architecture.conditions,
        noise=noise if noise.total_samples else None,
        speech=training.speech,
        rooms=find_audio(recipe.rooms),
    )


def _scene_length(learner: Learner, front_end: FrontEndSettings) -> int:
    """In samples: a whole number of the network's steps."""
    window, stride = (frames * front_end.step for frames in learner.window_and_stride)
    seconds = max(window / SAMPLE_RATE + SECONDS_BEYOND_WINDOW, SHORTEST_SCENE_SECONDS)
    return round(seconds * SAMPLE_RATE / stride) * stride


def _miner(speech: Background, logits: keras.Model, steps: int, seed: int) -> Miner:
    keywords = keras.ops.log_softmax(logits.output)[..., :-OTHER_LABELS]
    hours = min(steps / STEPS_PER_HOUR_SEARCHED, len(speech.training) * CHUNK_HOURS)
    searches = Searches(
        steps=frozenset(int(share * steps) for share in SEARCHES_AT),
        most_hours=max(hours, CHUNK_HOURS),
        kept=math.ceil(KEPT_PER_HOUR * hours),
    )
    rng = np.random.default_rng([seed, steps])
    return Miner(speech, keras.Model(logits.input, keywords), searches, rng)


def _fit(
    learner: Learner, supply: Iterator[Batch], miner: Miner | None, steps: int, learning_rate: float
) -> FilterHistory:
    history = FilterHistory(learner.logits, steps)

    def after_step(step: int, _: object) -> None:
        history.after_step(step)
        if miner:
            miner.after_step(step)

    supply = miner.feeding(supply) if miner else supply
    learner.fit(supply, steps, learning_rate=learning_rate, after_step=after_step)
    return history


def _convert(
    network: keras.Model, front_end: FrontEndSettings, supply: Iterator[Batch]
) -> tuple[bytes, dict[str, bytes]]:
    final = keras.Model(network.input, keras.layers.Softmax(name="scores")(network.output))
    stream = np.concatenate([batch.features for batch in islice(supply, QUANTISATION_BATCHES)])
    window, bands = window_and_stride(network)[0], front_end.bands
    frames = quantise.int8_values(front_end, stream).reshape(-1, bands)
    windows = frames[: len(frames) // window * window].reshape(-1, window, bands)
    return quantise.convert(final, front_end, windows)


def _describe(
    recipe: Recipe, dataset: Dataset, speech: Background | None, words: list[str], steps: int
) -> ModelInfo:
    folders = [recipe.data, *recipe.background, *recipe.noise, *recipe.rooms]
    detector = DetectorSettings(
        thresholds=dict.fromkeys(words, 0.5),
        window=recipe.architecture.firing.smoothing_steps,
        rearm_ms=280,
        peak_ms=80,
    )
    return ModelInfo(
        labels=[*words, UNKNOWN, SILENCE],
        front_end=recipe.architecture.front_end,
        detector=detector,
        sources=[*(recipe.sources or sources_of(folders)), *recipe.extra_sources],
        recipe={
            "steps": steps,
            "seed": recipe.seed,
            "false_accepts_per_hour": recipe.false_accepts_per_hour,
            **training_marks(dataset.split("training")),
            **background_marks(speech.paths if speech else ()),
        },
    )


def _validation_figures(
    model: Model, validation: Material, rng: np.random.Generator
) -> dict[str, Any]:
    spoken = validation.spoken
    chosen = [spoken[index] for index in rng.permutation(len(spoken))[:MOST_VALIDATION_CLIPS]]
    clips = [(model.labels[label], validation.clip(one)) for label, one in chosen]
    if not clips:
        return {}
    figures = {
        "clips": len(clips),
        "accuracy": round(evaluation.confusion(model, clips).accuracy or 0, 4),
        "one_right_event": round(evaluation.one_event_share(model, clips), 4),
    }
    return {"validation": figures}
