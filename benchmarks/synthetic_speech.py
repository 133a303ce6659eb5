"""How far synthetic speech goes on the eight commands. Each row trains a model.

python -m benchmarks.synthetic_speech SPEECH_COMMANDS [--voices DIR] [--row NAME]...
"""

import shutil
import tempfile
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import click
import numpy as np

import harken
from harken import audio, evaluation
from harken.cli import voice_options
from harken.datasets import Clip, Dataset, open_dataset
from harken_training.keywords import few_clips
from harken_training.keywords.training import Recipe, train
from harken_training.synthesis.dataset import write_dataset
from harken_training.synthesis.phrase import Phrase
from harken_training.synthesis.voices import VoiceChoice

WORDS = ("yes", "no", "up", "down", "left", "right", "go", "stop")
PHRASES = {word: Phrase.parse(word) for word in WORDS}
EXAMPLES = 720


class Folders:
    """The data sets to train on, each made when it is first wanted."""

    def __init__(self, real: Dataset, voices: VoiceChoice, root: Path) -> None:
        self.real, self.voices, self.root = real, voices, root

    def synthetic(self, engine: str = "") -> Recipe:
        folder = self.root / f"synthetic {engine}".strip()
        voices = replace(self.voices, engines=[engine]) if engine else self.voices
        if not folder.exists():
            count = EXAMPLES * 5 // 12 if engine else EXAMPLES
            phrases = list(PHRASES.values())
            write_dataset(phrases, folder, voices=voices, count=count, versions=["clean"])
        return Recipe(data=folder)

    def recorded(self, count: int) -> Recipe:
        """So many training clips of each word, all of them for training."""
        folder, rng = self.root / f"real {count}", np.random.default_rng(0)
        for word in WORDS:
            paths = [clip.path for clip in self.real.split("training") if clip.label == word]
            (folder / "train" / word).mkdir(parents=True, exist_ok=True)
            for index in rng.permutation(len(paths))[:count]:
                shutil.copy(paths[index], folder / "train" / word)
        return Recipe(data=folder)

    def plus_synthetic(self, recipe: Recipe) -> Recipe:
        return few_clips.balanced(few_clips.with_synthetic_speech(recipe, PHRASES, self.voices))


def with_backbone(recipe: Recipe) -> Recipe:
    return few_clips.with_backbone(recipe, PHRASES)


def without(recipe: Recipe, **shares: float) -> Recipe:
    conditions = replace(recipe.architecture.conditions, **shares)
    return replace(recipe, architecture=replace(recipe.architecture, conditions=conditions))


ROWS: dict[str, Callable[[Folders], Recipe]] = {
    "synthetic": lambda f: with_backbone(f.synthetic()),
    "synthetic-scratch": lambda f: f.synthetic(),
    "5": lambda f: with_backbone(f.recorded(5)),
    "5+synthetic": lambda f: f.plus_synthetic(with_backbone(f.recorded(5))),
    "20": lambda f: with_backbone(f.recorded(20)),
    "20+synthetic": lambda f: f.plus_synthetic(with_backbone(f.recorded(20))),
    "20-scratch": lambda f: f.recorded(20),
    "all": lambda f: with_backbone(Recipe(data=f.real.root, words=WORDS)),
    "all+synthetic": lambda f: f.plus_synthetic(
        with_backbone(Recipe(data=f.real.root, words=WORDS))
    ),
    "kokoro": lambda f: with_backbone(f.synthetic("kokoro")),
    "piper": lambda f: with_backbone(f.synthetic("piper")),
    "espeak": lambda f: with_backbone(f.synthetic("espeak")),
    "no-noise": lambda f: without(with_backbone(f.synthetic()), noise=0),
    "no-emphasis": lambda f: without(with_backbone(f.synthetic()), emphasis=0),
    "no-rooms": lambda f: without(with_backbone(f.synthetic()), room=0, colour=0),
}


def accuracy(model: harken.Model, clips: list[Clip]) -> str:
    named = [(clip.label, audio.read(clip.path)) for clip in clips if clip.label in WORDS]
    return f"{evaluation.confusion(model, named).accuracy:.1%} of {len(named)}"


@click.command(help=__doc__)
@click.argument("speech_commands")
@voice_options.voices
@click.option("--row", "rows", multiple=True, type=click.Choice(["commands", *ROWS]))
@click.option("--steps", default=2500, show_default=True)
@click.option("--split", default="test", type=click.Choice(["validation", "test"]))
def main(
    speech_commands: str, voices: Path | None, rows: tuple[str, ...], steps: int, split: str
) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folders = Folders(open_dataset(speech_commands), VoiceChoice(voices), Path(scratch))
        real = [clip for clip in folders.real.clips if clip.split == split]
        synthetic = open_dataset(folders.synthetic().data).split("test")
        print(f"{'trained on':<20}{'real clips':>16}{'synthetic clips':>18}")
        for name in rows or ["commands", *ROWS]:
            if name == "commands":
                model = harken.load(name)
            else:
                model = train(replace(ROWS[name](folders), steps=steps), Path(scratch, "model"))
            # Added synthetic speech includes the voices of the synthetic test.
            own = (
                ""
                if "+" in name or name in ("kokoro", "piper", "espeak")
                else accuracy(model, synthetic)
            )
            print(f"{name:<20}{accuracy(model, real):>16}{own:>18}", flush=True)


if __name__ == "__main__":
    main()
