from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from harken.cli import options, training_summary, voice_options
from harken.errors import HarkenError
from harken.progress import console

if TYPE_CHECKING:
    from harken_training.synthesis.phrase import Phrase


@click.command()
@click.argument("data", required=False)
@click.option("--phrase", "phrases", multiple=True, help="A wake word; repeat it for several.")
@options.output
@click.option("--words", default="", help="The labels that fire, parted by commas. [default: all]")
@options.audio_option(
    "--background", "Running speech and other sound that must not fire; hours of it."
)
@options.audio_option("--noise", "Noise to mix in, beside generated noise.")
@options.audio_option("--rooms", "Impulse responses of rooms.")
@options.audio_option("--recordings", "Your own recordings of the phrase.")
@options.audio_option("--false-triggers", "Clips that woke an earlier model of the phrase.")
@click.option(
    "--false-accepts",
    type=click.FloatRange(min=0),
    help="Per hour of speech, to set the thresholds for. [default: 15; 0.5 with --phrase]",
)
@click.option("--steps", type=click.IntRange(min=1), help="Batches to train on.")
@click.option(
    "--architecture",
    type=click.Choice(["streaming", "small-cnn"]),
    help="The network for DATA; small-cnn is the classic 32 x 32 model. [default: streaming]",
)
@click.option(
    "--from-scratch",
    is_flag=True,
    help="Use neither the phoneme model nor synthetic speech, however few the clips in DATA.",
)
@options.sources
@voice_options.language
@voice_options.say
@voice_options.voices
@voice_options.piper
@voice_options.engines
@options.seed
def command(
    data: str | None,
    phrases: tuple[str, ...],
    output: Path,
    words: str,
    recordings: tuple[Path, ...],
    false_triggers: tuple[Path, ...],
    false_accepts: float | None,
    architecture: str | None,
    from_scratch: bool,
    sources: tuple[tuple[str, str], ...],
    language: str,
    say: tuple[str, ...],
    voices: Path | None,
    piper: tuple[str, ...],
    engines: tuple[str, ...],
    **shared: Any,
) -> None:
    """Train a model on recordings, or a wake word from text.

    DATA is a folder with one sub-folder per label, or speech_commands.
    """
    if bool(data) == bool(phrases):
        raise click.UsageError("give DATA or --phrase; a phrase's own clips go in --recordings")
    if phrases and (words or architecture or from_scratch):
        raise click.UsageError("--words, --architecture and --from-scratch go with DATA")
    if data and (recordings or false_triggers):
        raise click.UsageError(
            "--recordings and --false-triggers go with --phrase; in DATA, put false triggers in a "
            "folder named unknown"
        )
    with options.needs_training():
        from harken.audio import blocks, find_audio
        from harken.datasets import open_dataset
        from harken.model.folder import check_destination
        from harken_training.provenance import stated_source
        from harken_training.synthesis.phrase import parse_phrases
        from harken_training.synthesis.voices import VoiceChoice

    check_destination(output)
    wanted = [word for word in words.split(",") if word.strip()]
    # A mistake should not wait for TensorFlow to load.
    if data:
        open_dataset(data).words(wanted)
    find_audio(shared["background"] + shared["noise"] + shared["rooms"])
    for path in find_audio(recordings + false_triggers):
        next(blocks(path), None)
    parsed = parse_phrases(phrases, language, say) if phrases else []
    if parsed and parsed[0].english:
        _warn_of_easy_phrases(parsed)
    choice = VoiceChoice(voices, piper, engines)
    for phrase in parsed:
        choice.open(phrase)
    shared["sources"] = [stated_source(*source) for source in sources]
    if false_accepts is not None:
        shared["false_accepts_per_hour"] = false_accepts
    with options.needs_training():
        from harken_training.keywords import architectures, few_clips, training
        from harken_training.wake import recipe

    if data:
        if architecture:
            shared["architecture"] = architectures.ARCHITECTURES[architecture]
        chosen = training.Recipe(data=data, words=wanted, **shared)
        if not from_scratch and architecture in (None, "streaming"):
            chosen = few_clips.helped(chosen, choice, language, say)
        info = training.train(chosen, output).info
    else:
        wake = recipe.Recipe(
            phrases=parsed,
            voices=choice,
            recordings=recordings,
            false_triggers=false_triggers,
            **shared,
        )
        info = recipe.train(wake, output).info
    training_summary.show(info, output)


def _warn_of_easy_phrases(phrases: "list[Phrase]") -> None:
    from harken.phonetics.inventory import from_ipa
    from harken.pipeline.phrases import phrase_model

    for phrase in phrases:
        text, say = phrase.text, [f"{w}={' '.join(from_ipa(ipa))}" for w, ipa in phrase.overrides]
        try:
            [advice] = phrase_model([text], say=say)[1]
        except HarkenError:  # The phoneme decoder has narrower limits than training has.
            continue
        if advice.triggers_easily:
            like = f" and sounds like {', '.join(advice.sounds_like)}" if advice.sounds_like else ""
            console.print(
                f'Warning: "{text}" triggers easily{like}. Three syllables or more work best.'
            )
