"""From a folder of clips to a calibrated model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any

import keras
import msgspec
import numpy as np

from harken import evaluation
from harken.audio import SAMPLE_RATE, find_audio
from harken.datasets import Clip, Dataset, open_dataset
from harken.detection import DetectorSettings
from harken.errors import HarkenError
from harken.evaluation.selection import training_marks
from harken.frontend import MICRO
from harken.model import folder
from harken.model.info import MAX_LABELS, SILENCE, UNKNOWN, ModelInfo, Source
from harken.pipeline import Model
from harken.progress import status
from harken_training import quantise
from harken_training.augment import Augmenter, Conditions
from harken_training.bank import AudioBank
from harken_training.blocks import window_and_stride
from harken_training.filter_history import FilterHistory
from harken_training.fitting import fit
from harken_training.keywords import calibration, networks
from harken_training.keywords.batches import batches
from harken_training.keywords.loss import SMOOTHING_STEPS, StreamLoss
from harken_training.keywords.material import Material, gather
from harken_training.keywords.scenes import Scenes
from harken_training.provenance import source_of

FRONT_END = MICRO
BATCH = 32
STEPS_PER_CLIP = 3
FEWEST_STEPS, MOST_STEPS = 2500, 20_000
MOST_VALIDATION_CLIPS = 2000
CONDITIONS = Conditions(
    room=0.2, noise=0.85, snr_db=(2, 40), white_share=0.3, recorded_share=0.4, colour=0.3
)


@dataclass(frozen=True, kw_only=True)
class Recipe:
    data: str | Path
    """A folder with one sub-folder per label, or the name of a data set."""
    words: Sequence[str] = ()
    """The labels that fire; by default all. The rest are examples of "unknown"."""
    background: Sequence[Path] = ()
    noise: Sequence[Path] = ()
    rooms: Sequence[Path] = ()
    steps: int | None = None
    false_accepts_per_hour: float = 10
    seed: int = 0
    sources: Sequence[Source] = ()
    """By default, the folders above with the licences that they state."""
    conditions: Conditions = CONDITIONS
    network: Callable[[int, int], keras.Model] | None = None
    """From the number of outputs and a long word's frames; by default `networks.streaming`."""
    learning_rate: float = 0.006
    extra_clips: Sequence[Clip] = ()
    """More to train on, such as synthetic speech."""
    extra_sources: Sequence[Source] = ()


def train(recipe: Recipe, output: Path) -> Model:
    """Train, quantise, calibrate and save a model."""
    folder.check_destination(output)
    dataset = open_dataset(recipe.data)
    words = dataset.words(recipe.words)
    if len(words) > MAX_LABELS - 2:
        raise HarkenError(f"a model has at most {MAX_LABELS - 2} words; choose some with --words")
    background = _bank(find_audio(recipe.background), "the background")
    extra_clips = [replace(clip, split="training") for clip in recipe.extra_clips]
    enlarged = replace(dataset, clips=[*dataset.clips, *extra_clips])
    training, validation = gather(enlarged, words, background)
    silences = [clip.path for clip in dataset.split("training") if clip.label == SILENCE]
    noise = _bank([*dataset.noise, *silences, *find_audio(recipe.noise)], "noise")
    rooms = find_audio(recipe.rooms)
    augment = Augmenter(recipe.conditions, noise=noise, speech=training.speech, rooms=rooms)

    keras.utils.set_random_seed(recipe.seed)
    rng = np.random.default_rng(recipe.seed)
    lengths = [one.stop - one.start for _, one in training.spoken]
    word_frames = int(np.percentile(lengths, 90)) // FRONT_END.step
    network = (recipe.network or _default_network)(len(words) + 2, word_frames)
    window, stride = window_and_stride(network)
    scenes = Scenes(training, augment, (max(window, 101) + 27) // stride * stride * FRONT_END.step)
    supply = batches(scenes, FRONT_END, BATCH, rng)
    steps = recipe.steps or min(max(STEPS_PER_CLIP * len(lengths), FEWEST_STEPS), MOST_STEPS)
    loss = StreamLoss(network, FRONT_END.step / SAMPLE_RATE)
    history = FilterHistory(network, steps)
    fit(
        network,
        loss,
        map(loss.joined, supply),
        steps,
        learning_rate=recipe.learning_rate,
        after_step=history.after_step,
        last_native=networks.last_spectral_layer(network),
    )

    with status("Quantising"):
        final = keras.Model(network.input, keras.layers.Softmax(name="scores")(network.output))
        examples = np.concatenate([batch.features for batch in islice(supply, 12)])
        windows = np.stack([one[rng.integers(len(one) - window) :][:window] for one in examples])
        tflite = quantise.to_int8(final, FRONT_END, quantise.int8_values(FRONT_END, windows))
        extra = {
            folder.FLOAT_NETWORK: quantise.to_float(final, windows.shape[1:]),
            folder.KERAS: quantise.keras_file(final),
            **history.files(),
        }
    info = _describe(recipe, dataset, words, steps)
    with status("Calibrating"):
        unseen = validation if validation.spoken or validation.speech else training
        negatives = Scenes(unseen, augment, scenes.length)
        info = _calibrated(Model(info, tflite), unseen, negatives, recipe, rng)
        info.quality.update(_validation_figures(Model(info, tflite), validation, rng))
    folder.save(output, info, tflite, extra)
    return Model(info, tflite, folder=output)


def _default_network(outputs: int, word_frames: int) -> keras.Model:
    return networks.streaming(outputs, FRONT_END.bands, word_frames)


def _bank(paths: Sequence[Path], description: str) -> AudioBank | None:
    if not paths:
        return None
    bank = AudioBank.from_files(paths, description)
    if bank.total_samples < SAMPLE_RATE:
        raise HarkenError(f"{paths[0]} is too short for {description}; give at least a second")
    return bank


def _describe(recipe: Recipe, dataset: Dataset, words: list[str], steps: int) -> ModelInfo:
    folders = [recipe.data, *recipe.background, *recipe.noise, *recipe.rooms]
    detector = DetectorSettings(
        thresholds=dict.fromkeys(words, 0.5), window=SMOOTHING_STEPS, rearm_ms=280, peak_ms=80
    )
    return ModelInfo(
        labels=[*words, UNKNOWN, SILENCE],
        front_end=FRONT_END,
        detector=detector,
        sources=[*(recipe.sources or map(source_of, folders)), *recipe.extra_sources],
        recipe={"steps": steps, "seed": recipe.seed, **training_marks(dataset.split("training"))},
    )


def _calibrated(
    model: Model, unseen: Material, scenes: Scenes, recipe: Recipe, rng: np.random.Generator
) -> ModelInfo:
    if unseen.speech:
        blocks = calibration.held_back_speech(unseen.speech)
    else:
        blocks = calibration.imitated_speech(scenes, rng)
    scores = calibration.stream_scores(model, blocks)
    threshold = calibration.choose_threshold(model, scores, recipe.false_accepts_per_hour)
    quality = {}
    if unseen.speech:
        rate = calibration.events_per_hour(model, scores, threshold)
        quality["calibration"] = {
            "hours": round(calibration.hours_of(model, scores), 3),
            "false_accepts_per_hour": round(rate, 1),
        }
    detector = model.info.detector.with_threshold(threshold)
    return msgspec.structs.replace(model.info, detector=detector, quality=quality)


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
