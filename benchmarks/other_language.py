"""A Spanish wake word trained on Kokoro alone, and tried on eSpeak NG. All of it is synthetic.

python -m benchmarks.other_language BACKGROUND... [--voices DIR]
"""

import tempfile
from pathlib import Path

import click

from harken.cli import voice_options
from harken.evaluation import listen_to_trials, trials
from harken_training.synthesis.formant import Espeak
from harken_training.synthesis.negatives import decoys
from harken_training.synthesis.phrase import Phrase
from harken_training.synthesis.speaking import speak, utterances
from harken_training.synthesis.voices import VoiceChoice
from harken_training.wake.material import Counts
from harken_training.wake.recipe import Recipe, train

PHRASE = Phrase.parse("oye Javier", "es")
CLIPS = 200


@click.command(help=__doc__)
@click.argument("background", nargs=-1, type=click.Path(exists=True, path_type=Path))
@voice_options.voices
def main(background: tuple[Path, ...], voices: Path | None) -> None:
    recipe = Recipe(
        phrases=[PHRASE],
        voices=VoiceChoice(voices, engines=["kokoro"]),
        background=background,
        counts={"kokoro": Counts(100, 40, 30)},
        steps=1500,
    )
    with tempfile.TemporaryDirectory() as scratch:
        model = train(recipe, Path(scratch, "model"))
    unseen = Espeak(PHRASE.language)
    spoken = {
        PHRASE.text: utterances(unseen, PHRASE, CLIPS),
        "other words": decoys(unseen, [PHRASE], CLIPS),
    }
    for name, said in spoken.items():
        played = trials((PHRASE.label, clip) for clip in speak(said))
        print(f"{name}: fires on {1 - listen_to_trials(model, played).missed():.1%} of {len(said)}")


if __name__ == "__main__":
    main()
