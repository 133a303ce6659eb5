"""A head start for a folder with few recordings: the backbone, and synthetic clips of its words."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import keras
import numpy as np

from harken import audio
from harken.audio import SAMPLE_RATE
from harken.datasets import Clip, open_dataset
from harken.errors import HarkenError
from harken.evaluation.origin import SYNTHETIC_PREFIX, is_synthetic
from harken.model.folder import read_info
from harken.model.info import UNKNOWN
from harken.paths import cached_folder
from harken.phonetics.inventory import INDEX, from_ipa
from harken.pipeline.clips import pad
from harken.progress import console
from harken_training.keywords.training import Recipe
from harken_training.synthesis.phrase import Phrase
from harken_training.synthesis.voices import VoiceChoice
from harken_training.wake import material, network
from harken_training.wake.material import Counts

FEW_CLIPS = 50
"""Real training clips of the average word, below which the head start is given."""
COUNTS = {
    "kokoro": Counts(100, 0, 200),
    "piper": Counts(80, 0, 400),
    "espeak": Counts(20, 0, 50),
    "mbrola": Counts(20, 0, 50),
}
_STEPS = 2500
_LEARNING_RATE = 0.002
_CLIPS_CHECKED = 7
_LEAST_LIKENESS = 0.3


def on_backbone(outputs: int, word_frames: int) -> keras.Model:
    return network.phrase_logits(network.build(outputs, word_frames + 25))


def with_backbone(recipe: Recipe) -> Recipe:
    # Synthetic clips come with no room and no noise of their own.
    conditions = replace(recipe.architecture.conditions, noise=0.98, room=0.35, colour=0.6)
    return replace(
        recipe,
        architecture=replace(recipe.architecture, conditions=conditions),
        network=on_backbone,
        learning_rate=_LEARNING_RATE,
        steps=recipe.steps or _STEPS,
        extra_sources=[*recipe.extra_sources, *read_info(network.BACKBONE).sources],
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
    real = _real_clips(recipe)
    extra = []
    for label, clips in groups.items():
        written = cached_folder(
            "synthetic-words", [clip.samples.tobytes() for clip in clips], partial(_write, clips)
        )
        extra += [Clip(path, label, None) for path in audio.audio_in(written)]
        if own := real.get(label):
            # Repeated, or a few real clips would drown among the synthetic ones.
            extra += own * int(len(clips) * min(1, len(own) / 20) ** 0.5 / len(own))
    return replace(
        recipe,
        extra_clips=[*recipe.extra_clips, *extra],
        extra_sources=[*recipe.extra_sources, *synthetic.sources],
    )


def helped(recipe: Recipe, voices: VoiceChoice, language: str, say: Sequence[str]) -> Recipe:
    """The recipe as it is if the recordings are enough, and otherwise with all that helps."""
    real = _real_clips(recipe)
    if sum(map(len, real.values())) >= FEW_CLIPS * len(real):
        return recipe
    console.print("There are few real recordings, so training starts from the phoneme model.")
    recipe = with_backbone(recipe)
    phrases = _spoken_labels(real, language, say)
    if phrases and (engines := _working_engines(voices, next(iter(phrases.values())))):
        console.print(f"Adding synthetic speech of {', '.join(phrases)}.")
        recipe = with_synthetic_speech(recipe, phrases, replace(voices, engines=engines))
    return recipe


def _real_clips(recipe: Recipe) -> dict[str, list[Clip]]:
    dataset = open_dataset(recipe.data)
    by_label = defaultdict(list)
    for clip in dataset.split("training"):
        if not is_synthetic(clip.path):
            by_label[clip.label].append(clip)
    return {word: by_label[word] for word in dataset.words(recipe.words)}


def _spoken_labels(
    real: Mapping[str, list[Clip]], language: str, say: Sequence[str]
) -> dict[str, Phrase]:
    """The labels that spell what their recordings say, unlike "cough" or "class1"."""
    Phrase.parse("1", language, say)  # A wrong option is an error; a wrong label is not.
    phrases = {}
    for label, clips in real.items():
        try:
            phrase = Phrase.parse(label.replace("_", " "), language, say)
        except HarkenError:
            continue
        wanted = [INDEX[phoneme] for phoneme in from_ipa(phrase.ipa())]
        recordings = (pad(audio.read(clip.path)) for clip in clips[:_CLIPS_CHECKED])
        likeness = [
            network.phonemes_in(one).max(axis=0)[wanted].mean() for one in recordings if wanted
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
