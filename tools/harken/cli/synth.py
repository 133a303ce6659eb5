from pathlib import Path

import click

from harken.cli import options, voice_options
from harken.progress import console

VERSIONS = ("clean", "normal", "noisy")


@click.command()
@click.argument("words", nargs=-1, required=True)
@options.output
@click.option(
    "--count",
    type=click.IntRange(1, 100_000),
    default=1200,
    show_default=True,
    help="Different examples of each word.",
)
@click.option(
    "--version",
    "versions",
    multiple=True,
    type=click.Choice(VERSIONS),
    default=VERSIONS,
    help="Write only this version of each example.",
)
@options.audio_option(
    "--background", "Recorded noise or speech to mix in, beside generated noise and babble."
)
@voice_options.language
@voice_options.say
@voice_options.voices
@voice_options.piper
@voice_options.engines
@options.seed
def command(
    words: tuple[str, ...],
    output: Path,
    count: int,
    versions: tuple[str, ...],
    background: tuple[Path, ...],
    language: str,
    say: tuple[str, ...],
    voices: Path | None,
    piper: tuple[str, ...],
    engines: tuple[str, ...],
    seed: int,
) -> None:
    """Synthesize a data set of WORDS, parted by spaces or commas; quote a phrase."""
    with options.needs_training():
        from harken_training.synthesis.dataset import write_dataset
        from harken_training.synthesis.phrase import parse_phrases
        from harken_training.synthesis.voices import VoiceChoice

    phrases = parse_phrases([text for word in words for text in word.split(",")], language, say)
    write_dataset(
        phrases,
        output,
        voices=VoiceChoice(voices, piper, engines),
        count=count,
        versions=versions,
        background=background,
        seed=seed,
    )
    console.print(f"Wrote {len(phrases) * count * len(set(versions)):,} clips to {output}")
