"""Makes this model again: python recipe.py DATA [--voices DIR]

DATA is the folder that holds digits, speech_commands, speech, noise and rooms.
"""

from collections import Counter
from dataclasses import replace
from pathlib import Path

import click

from harken.datasets import Clip, open_dataset
from harken_training.keywords.architectures import ARCHITECTURES
from harken_training.keywords.few_clips import with_backbone, with_synthetic_speech
from harken_training.keywords.training import Recipe, train
from harken_training.provenance import stated_source
from harken_training.synthesis.material import Counts
from harken_training.synthesis.phrase import Phrase
from harken_training.synthesis.voices import VoiceChoice

DIGITS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]
COUNTS = {"kokoro": Counts(60, 0, 200), "piper": Counts(80, 0, 400), "espeak": Counts(30, 0, 50)}
SOURCES = {
    "CMU AN4": "BSD-style",
    "speechocean762 (Zhang and others)": "CC BY 4.0",
    "Speech Commands v0.01 and v0.02 (Pete Warden, Google)": "CC BY 4.0",
    "LibriSpeech dev-clean (Panayotov, Chen, Povey, Khudanpur)": "CC BY 4.0",
    "Picovoice speech-to-intent benchmark": "Apache-2.0",
    "ESC-10 (Karol J. Piczak), ambience and music from Freesound and others": "CC0, CC BY",
    "OpenAIR and MIT IR Survey impulse responses": "public domain, CC BY, CC BY-SA",
}


def said_alone(speech_commands: Path) -> list[Clip]:
    """Its digits. Six are rare here, and are repeated lest its sound become a cue for the rest."""
    clips = [c for c in open_dataset(speech_commands).split("training") if c.label in DIGITS]
    counts = Counter(clip.label for clip in clips)
    return [clip for clip in clips for _ in range(min(max(60 // counts[clip.label], 1), 10))]


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option("--voices", type=click.Path(exists=True, path_type=Path), help="Kokoro's voices.")
@click.option("-o", "--output", type=click.Path(path_type=Path), default=Path(__file__).parent)
def main(data: Path, voices: Path | None, output: Path) -> None:
    usual = ARCHITECTURES["streaming"]
    recipe = Recipe(
        data=data / "digits",
        words=DIGITS,
        background=[data / "speech" / "train"],
        noise=[data / "noise" / "train"],
        rooms=[data / "rooms"],
        architecture=replace(
            usual,
            conditions=replace(usual.conditions, narrow_band=0.4, snr_db=(8, 45)),
            firing=replace(usual.firing, false_alarm_weight=0.1),
        ),
        steps=6000,
        # Speech is full of "to", "for" and "won", and each counts as a false accept.
        false_accepts_per_hour=30,
        sources=[stated_source(*source) for source in SOURCES.items()],
        extra_clips=said_alone(data / "speech_commands"),
    )
    phrases = {digit: Phrase.parse(digit) for digit in DIGITS}
    # Chains for ten words would take over a seventh of an nRF52840's time.
    recipe = with_backbone(recipe, pronunciations={})
    train(with_synthetic_speech(recipe, phrases, VoiceChoice(voices), COUNTS), output)


if __name__ == "__main__":
    main()
