"""A wake word in another language, on an engine that it never trained on. The figure is synthetic.

python -m benchmarks.language NOISE SPEECH BACKGROUND... [--phrase TEXT] [--language CODE]

Kokoro's voices train it, and eSpeak NG's test it. False accepts are counted in SPEECH.
"""

import tempfile
from pathlib import Path

import click

from benchmarks.wake_words import conditions, row
from harken import audio
from harken.cli import voice_options
from harken.evaluation import listen_to_background, listen_to_trials
from harken_training.synthesis.dataset import write_dataset
from harken_training.synthesis.phrase import Phrase
from harken_training.synthesis.voices import VoiceChoice
from harken_training.wake.recipe import Recipe, train

CLIPS = 300


@click.command(help=__doc__)
@click.argument("noise")
@click.argument("speech")
@click.argument("background", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option("--phrase", "text", default="oye lucía", show_default=True)
@click.option("--language", default="es", show_default=True)
@voice_options.voices
def main(
    noise: str,
    speech: str,
    background: tuple[Path, ...],
    text: str,
    language: str,
    voices: Path | None,
) -> None:
    phrase, stream = Phrase.parse(text, language), audio.find_audio([speech])
    training, unheard = VoiceChoice(voices, engines=["kokoro"]), VoiceChoice(engines=["espeak"])
    with tempfile.TemporaryDirectory() as scratch:
        recipe = Recipe(phrases=[phrase], voices=training, background=background)
        model, clips = train(recipe, Path(scratch, "model")), Path(scratch, "clips")
        write_dataset([phrase], clips, voices=unheard, count=CLIPS, versions=["clean"])
        played = conditions(clips / phrase.label, audio.find_audio([noise]), stream)
        missed = [listen_to_trials(model, each).missed() for each in played.values()]
        accepts = listen_to_background(model, stream).false_accepts()
    print(f"{'missed, synthetic':<24}", *(f"{name:>13}" for name in played), f"{'accepts':>19}")
    row(phrase.label, missed, [len(accepts.events)], f"in {accepts.hours:.2f} h")


if __name__ == "__main__":
    main()
