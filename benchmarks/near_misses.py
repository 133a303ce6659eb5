"""How often "hey marvin", trained and typed, fires on new synthetic clips of like phrases.

python -m benchmarks.near_misses BACKGROUND... [--model TRAINED] [--voices DIR]
"""

import tempfile
from pathlib import Path

import click

import harken
from harken.cli import voice_options
from harken.evaluation import listen_to_trials, trials
from harken.pipeline.phrases import phrase_model
from harken_training.synthesis.phrase import Phrase
from harken_training.synthesis.speaking import speak, utterances
from harken_training.synthesis.voices import VoiceChoice
from harken_training.wake.recipe import Recipe, train

PHRASE = "hey marvin"
OTHERS = "hey", "marvin", "marvin hey", "hey there marvin", "hey martin", "hey marlin", "hey marvel"
CLIPS = {"kokoro": 30, "piper": 9, "espeak": 6}
"""From each voice of that kind."""
SEED = 1001


@click.command(help=__doc__)
@click.argument("background", nargs=-1, type=click.Path(path_type=Path))
@click.option("--model", help="One that is trained already.")
@voice_options.voices
def main(background: tuple[Path, ...], model: str | None, voices: Path | None) -> None:
    phrase, choice = Phrase.parse(PHRASE), VoiceChoice(voices)
    with tempfile.TemporaryDirectory() as scratch:
        recipe = Recipe(phrases=[phrase], voices=choice, background=background)
        trained = harken.load(model) if model else train(recipe, Path(scratch))
    models = trained, phrase_model([PHRASE])[0]
    print("| said | clips | trained fires | typed fires |\n| --- | --: | --: | --: |")
    for text in PHRASE, *OTHERS:
        wanted = [
            each
            for kind, engines in choice.open(phrase).items()
            for engine in engines
            for each in utterances(engine, Phrase.parse(text), CLIPS[kind], SEED)
        ]
        clips, cells = speak(wanted), [text, len(wanted)]
        for each in models:
            played = trials((each.labels[0], clip // 3) for clip in clips)
            cells.append(len(clips) - listen_to_trials(each, played).delays().count(None))
        print(f"| {' | '.join(map(str, cells))} |", flush=True)


if __name__ == "__main__":
    main()
