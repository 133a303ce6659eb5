"""From typed phrases to a calibrated model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from harken import evaluation
from harken.audio import find_audio
from harken.datasets.named import DEFAULT_CORPORA
from harken.detection import DetectorSettings
from harken.errors import HarkenError
from harken.evaluation.selection import background_marks
from harken.model import folder
from harken.model.info import ModelInfo, Source
from harken.pipeline import Model
from harken.pipeline.phrases import PHONEME_MODELS
from harken.progress import status
from harken_training import quantise
from harken_training.background import Background
from harken_training.calibration import Negatives
from harken_training.provenance import sources_of
from harken_training.synthesis import material
from harken_training.synthesis.material import Clip
from harken_training.synthesis.phrase import Phrase
from harken_training.synthesis.voices import VoiceChoice
from harken_training.wake import FRONT_END, recordings
from harken_training.wake.learning import Lessons, Schedule, learn
from harken_training.wake.loss import SMOOTHING_STEPS

MAX_PHRASES = 16
_LEAST_BACKGROUND_SECONDS, _MOST_CALIBRATION_HOURS = 300, 20
_HELD_OUT_EVERY = 25


@dataclass(frozen=True, kw_only=True)
class Recipe:
    phrases: Sequence[Phrase]
    voices: VoiceChoice = field(default_factory=VoiceChoice)
    background: Sequence[Path] = ()
    """By default, a corpus that is downloaded once."""
    noise: Sequence[Path] = ()
    rooms: Sequence[Path] = ()
    recordings: Sequence[Path] = ()
    """Of the phrase; if there are several, in a folder named for each."""
    false_triggers: Sequence[Path] = ()
    false_accepts_per_hour: float = 0.5
    seed: int = 0
    sources: Sequence[Source] = ()
    """By default, the folders above with the licences that they state."""
    counts: Mapping[str, material.Counts] = field(default_factory=lambda: material.COUNTS)
    steps: int | None = None


def train(recipe: Recipe, output: Path) -> Model:
    """Synthesize, train, quantise, calibrate and save a model."""
    _check(recipe)
    folder.check_destination(output)
    lessons, held_out = _gather(recipe)
    schedule = Schedule(steps=recipe.steps) if recipe.steps else Schedule()
    learnt = learn(lessons, schedule, recipe.seed)
    with status("Quantising"):
        tflite, extra = quantise.convert(learnt.model, FRONT_END, learnt.windows)
    with status("Calibrating"):
        uncalibrated = Model(_describe(recipe, lessons, schedule.steps), tflite)
        stretches = lessons.background.held_back_audio(_MOST_CALIBRATION_HOURS)
        negatives = Negatives.heard_in(uncalibrated, stretches)
        info = negatives.calibrated(negatives.fitted(recipe.false_accepts_per_hour))
    info.quality.update(_figures(Model(info, tflite), lessons, held_out))
    folder.save(output, info, tflite, extra)
    return Model(info, tflite, folder=output)


def _check(recipe: Recipe) -> None:
    if len(recipe.phrases) > MAX_PHRASES:
        raise HarkenError(f"a model has at most {MAX_PHRASES} phrases; train several models")
    if recipe.false_accepts_per_hour <= 0:
        raise HarkenError("no threshold can promise no false accepts; try --false-accepts 0.1")
    for phrase in recipe.phrases:
        for other in recipe.phrases:
            if other is not phrase and f"_{phrase.label}_" in f"_{other.label}_":
                raise HarkenError(
                    f"{other.text!r} holds {phrase.text!r}, which would fire as well; "
                    "reword one of them"
                )


def _gather(recipe: Recipe) -> tuple[Lessons, list[list[Clip]]]:
    """All to learn from, and for each phrase some synthetic clips to check the result with."""
    # What fails fastest comes first.
    labels = [phrase.label for phrase in recipe.phrases]
    own = recordings.by_phrase(find_audio(recipe.recordings), labels)
    false_triggers = recordings.false_triggers(find_audio(recipe.false_triggers))
    noise, rooms = find_audio(recipe.noise), find_audio(recipe.rooms)
    for phrase in recipe.phrases:
        if not recipe.voices.open(phrase).keys() & {"kokoro", "piper"}:
            raise HarkenError(
                "without a neural voice a wake word misses most real speakers; "
                "add kokoro or piper to --engines"
            )
    folders = recipe.background or [corpus.fetch() for corpus in DEFAULT_CORPORA]
    texts = [phrase.text for phrase in recipe.phrases]
    background = Background(folders, texts, FRONT_END, _LEAST_BACKGROUND_SECONDS)
    synthetic = material.synthesize(recipe.phrases, recipe.voices, recipe.counts, recipe.seed)
    held_out = [clips[::_HELD_OUT_EVERY] for clips in synthetic.phrases]
    for clips in synthetic.phrases:
        del clips[::_HELD_OUT_EVERY]
    lessons = Lessons(recipe.phrases, synthetic, background, own, false_triggers, noise, rooms)
    return lessons, held_out


def _describe(recipe: Recipe, lessons: Lessons, steps: int) -> ModelInfo:
    labels = [phrase.label for phrase in recipe.phrases]
    given = [*recipe.background, *recipe.noise, *recipe.rooms]
    given += [*recipe.recordings, *recipe.false_triggers]
    sources = [*(recipe.sources or sources_of(given)), *lessons.synthetic.sources]
    if not recipe.background:
        sources += [Source(one.title, one.licence, True, one.url) for one in DEFAULT_CORPORA]
    sources += folder.read_info(PHONEME_MODELS[FRONT_END]).sources
    return ModelInfo(
        labels=labels,
        front_end=FRONT_END,
        detector=DetectorSettings(
            thresholds=dict.fromkeys(labels, 0.5),
            window=SMOOTHING_STEPS,
            rearm_ms=450,
            # With one phrase there is no rival to wait for.
            peak_ms=60 if len(labels) > 1 else 0,
        ),
        sources=list(dict.fromkeys(sources)),
        recipe={
            "phrases": {phrase.text: phrase.ipa() for phrase in recipe.phrases},
            "language": recipe.phrases[0].language,
            "steps": steps,
            "seed": recipe.seed,
            "false_accepts_per_hour": recipe.false_accepts_per_hour,
            **background_marks(lessons.background.paths),
        },
    )


def _figures(model: Model, lessons: Lessons, held_out: list[list[Clip]]) -> dict[str, Any]:
    def firing(label: str, clips: Sequence[Clip]) -> dict[str, int]:
        played = evaluation.trials((label, clip.samples) for clip in clips)
        delays = evaluation.listen_to_trials(model, played).delays()
        return {"clips": len(clips), "fired": len(delays) - delays.count(None)}

    labels = model.labels
    figures = {
        "synthetic": {
            label: firing(label, clips) for label, clips in zip(labels, held_out, strict=True)
        },
        "own_recordings": {
            label: firing(label, clips) for label, clips in lessons.recordings.items()
        },
        "false_triggers": {
            label: firing(label, lessons.false_triggers)
            for label in labels
            if lessons.false_triggers
        },
    }
    return {name: counts for name, counts in figures.items() if counts}
