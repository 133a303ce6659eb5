from pathlib import Path
from typing import TYPE_CHECKING

import click

from harken.cli import options
from harken.cli.advice import describe
from harken.phonetics.settings import FALSE_ACCEPTS_PER_HOUR

if TYPE_CHECKING:
    from harken.phonetics.advice import Advice


def _as_json(advice: "Advice") -> dict[str, object]:
    return vars(advice) | {
        "phrase": advice.phrase.text,
        "pronunciations": advice.phrase.spellings,
        "origins": {word.text: word.origin for word in advice.phrase.words},
    }


@click.command()
@click.argument("texts", metavar="TEXT...", nargs=-1, required=True)
@click.option(
    "-o",
    "--output",
    type=click.Path(file_okay=False, path_type=Path),
    help="The model folder to write. Without it there is only advice.",
)
@click.option(
    "--say",
    multiple=True,
    metavar="WORD=PHONEMES",
    help='Pronounce a word so, in ARPAbet: "tomato=T AH M AA T OW". Repeat it for variants.',
)
@click.option(
    "--false-accepts",
    type=click.FloatRange(0, 1000, min_open=True),
    default=FALSE_ACCEPTS_PER_HOUR,
    show_default=True,
    help="The false accepts of each phrase in an hour of speech that its threshold is set for.",
)
@click.option("--model", metavar="MODEL", help="A phoneme model. [default: phonemes_mel]")
@options.as_json
def command(
    texts: tuple[str, ...],
    output: Path | None,
    say: tuple[str, ...],
    false_accepts: float,
    model: str | None,
    as_json: bool,
) -> None:
    """Make wake words from English text, in seconds.

    Quote each phrase: harken phrase "hey marvin" "lights off" -o marvin
    """
    from harken.pipeline.phrases import phrase_model, save_phrase_model
    from harken.progress import console

    made, advice = phrase_model(texts, say=say, false_accepts_per_hour=false_accepts, base=model)
    if not as_json:
        for each in advice:
            click.echo(describe(each))
    if output:
        save_phrase_model(made, output)
        console.print(f"Wrote {output}")
    if as_json:
        options.print_json({"phrases": [_as_json(each) for each in advice]})
    console.print(
        "These are English pronunciations; --say changes them. For other languages, and for a "
        "model trained on the phrase, use `harken train --phrase`."
    )
