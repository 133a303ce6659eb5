"""A head start for a folder with few recordings: the backbone, and synthetic clips of its words."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from harken import audio
from harken.audio import SAMPLE_RATE
from harken.datasets import Clip, open_dataset
from harken.errors import HarkenError
from harken.evaluation.origin import SYNTHETIC_PREFIX, is_synthetic
from harken.frontend import LOG_MEL
from harken.model.folder import read_info
from harken.model.info import UNKNOWN
from harken.paths import cached_folder
from harken.phonetics.inventory import INDEX, from_ipa
from harken.pipeline.clips import pad
from harken.pipeline.phrases import PHONEME_MODELS
from harken.progress import console
from harken_training.keywords.training import Recipe, background_of
from harken_training.synthesis import material
from harken_training.synthesis.material import Counts
from harken_training.synthesis.phrase import Phrase
from harken_training.synthesis.voices import VoiceChoice
from harken_training.tuning import backbone

FEW_CLIPS = 50
"""Real training clips of the average word, below which the head start is given."""
COUNTS = {
    "kokoro": Counts(100, 0, 200),
    "piper": Counts(80, 0, 400),
    "espeak": Counts(20, 0, 50),
    "mbrola": Counts(20, 0, 50),
}
_STEPS = 2500
_LEARNING_RATE = 0.005
_CLIPS_CHECKED = 7
_LEAST_LIKENESS = 0.3


def with_backbone(recipe: Recipe, pronunciations: Mapping[str, Phrase]) -> Recipe:
    # Synthetic clips come with no room and no noise of their own.
    design = recipe.architecture
    conditions = replace(design.conditions, emphasis=1, noise=0.98, room=0.35, colour=0.6)
    # Clipping disturbs the backbone's features more than plain log-mel.
    conditions = replace(conditions, overload=0.4, overload_db=(0, 16))
    # With few examples a strict loss would answer "unknown" to every new voice.
    firing = replace(design.firing, false_alarm_weight=min(design.firing.false_alarm_weight, 0.15))
    return replace(
        recipe,
        architecture=replace(design, conditions=conditions, firing=firing),
        on_backbone=True,
        pronunciations=pronunciations,
        learning_rate=_LEARNING_RATE,
        steps=recipe.steps or _STEPS,
        extra_sources=[*recipe.extra_sources, *read_info(PHONEME_MODELS[design.front_end]).sources],
    )


def with_synthetic_speech(
    recipe: Recipe,
    phrases: Mapping[str, Phrase],
    voices: VoiceChoice,
    counts: Mapping[str, Counts] = COUNTS,
) -> Recipe:
    """Adds clips of the `phrases`, by label, and of other words."""
    synthetic = material.synthesize(list(phrases.values()), voices, counts, recipe.seed)
    groups = {**dict(zip(phrases, synthetic.phrases, strict=True)), UNKNOWN: synthetic.decoys}
    extra = []
    for label, clips in groups.items():
        written = cached_folder(
            "synthetic-words", [clip.samples.tobytes() for clip in clips], partial(_write, clips)
        )
        extra += [Clip(path, label, None) for path in audio.audio_in(written)]
    return replace(
        recipe,
        extra_clips=[*recipe.extra_clips, *extra],
        extra_sources=[*recipe.extra_sources, *synthetic.sources],
    )


def helped(recipe: Recipe, voices: VoiceChoice, language: str, say: Sequence[str]) -> Recipe:
    """The recipe as it is if the recordings are enough, and otherwise with all that helps."""
    clips = _training_clips(recipe)
    real = {label: _real(own) for label, own in clips.items()}
    if sum(map(len, real.values())) >= FEW_CLIPS * len(real):
        return recipe
    background_of(recipe, list(clips))  # A mistake in it should not wait for the synthesis.
    console.print("There are few real recordings, so training starts from the phoneme model.")
    phrases = _spoken_labels({label: real[label] or clips[label] for label in real}, language, say)
    recipe = with_backbone(recipe, phrases)
    wanted = {label: phrases[label] for label in phrases if clips[label] == real[label]}
    if wanted and (engines := _working_engines(voices, next(iter(wanted.values())))):
        console.print(f"Adding synthetic speech of {', '.join(wanted)}.")
        recipe = with_synthetic_speech(recipe, wanted, replace(voices, engines=engines))
    return balanced(recipe)


def balanced(recipe: Recipe) -> Recipe:
    """With the real clips repeated, or a few would drown among the synthetic ones."""
    repeats: list[Clip] = []
    for clips in _training_clips(recipe).values():
        if real := _real(clips):
            share = min(1, len(real) / 20) ** 0.5
            repeats += real * int((len(clips) - len(real)) * share / len(real))
    return replace(recipe, extra_clips=[*recipe.extra_clips, *repeats])


def _training_clips(recipe: Recipe) -> dict[str, list[Clip]]:
    dataset = open_dataset(recipe.data)
    by_label = defaultdict(list)
    for clip in *dataset.split("training"), *recipe.extra_clips:
        by_label[clip.label].append(clip)
    return {word: by_label[word] for word in dataset.words(recipe.words)}


def _real(clips: Sequence[Clip]) -> list[Clip]:
    return [clip for clip in clips if not is_synthetic(clip.path)]


def _spoken_labels(
    examples: Mapping[str, list[Clip]], language: str, say: Sequence[str]
) -> dict[str, Phrase]:
    """The labels that spell what their recordings say, unlike "cough" or "class1"."""
    Phrase.parse("1", language, say)  # A wrong option is an error; a wrong label is not.
    phrases = {}
    for label, clips in examples.items():
        try:
            phrase = Phrase.parse(label.replace("_", " "), language, say)
        except HarkenError:
            continue
        wanted = [INDEX[phoneme] for phoneme in from_ipa(phrase.ipa())]
        recordings = (pad(audio.read(clip.path)) for clip in clips[:_CLIPS_CHECKED])
        likeness = [
            backbone.phonemes_in(LOG_MEL, one).max(axis=0)[wanted].mean()
            for one in recordings
            if wanted
        ]
        if likeness and np.median(likeness) >= _LEAST_LIKENESS:
            phrases[label] = phrase
        elif clips:
            console.print(f"The recordings of {label} do not sound like /{phrase.ipa()}/.")
    return phrases


def _working_engines(voices: VoiceChoice, phrase: Phrase) -> list[str]:
    """The recordings can do without any engine, so a missing one is only remarked on."""
    working = []
    for engine in voices.engines:
        try:
            replace(voices, engines=[engine]).open(phrase)
            working.append(engine)
        except HarkenError as error:
            console.print(f"Going on without {engine}: {error}")
    return working if {"kokoro", "piper"} & set(working) else []


def _write(clips: Sequence[material.Clip], folder: Path) -> None:
    for number, clip in enumerate(clips):
        samples = np.pad(clip.samples, SAMPLE_RATE // 5)
        audio.write_wav(folder / f"{SYNTHETIC_PREFIX}{number:05}.wav", samples)
