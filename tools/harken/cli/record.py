from itertools import islice
from pathlib import Path

import click

from harken.cli import options


@click.command()
@click.argument("words", nargs=-1, required=True)
@options.output
@click.option("--speaker", prompt="Who is speaking", help="Keeps a voice within one split.")
@click.option(
    "--count",
    type=click.IntRange(min=1),
    default=20,
    show_default=True,
    help="Clips of each word to take from the microphone.",
)
@click.option(
    "--take",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Split this recording of one word, said many times, instead of using the microphone.",
)
@options.device
def command(
    words: tuple[str, ...],
    output: Path,
    speaker: str,
    count: int,
    take: Path | None,
    device: str | None,
) -> None:
    """Record words into a folder that `harken train` reads.

    Run it again to add words or speakers: nothing is replaced.
    """
    from harken.audio import FULL_SCALE, blocks
    from harken.datasets.folders import SPEAKER_MARK
    from harken.errors import HarkenError
    from harken.listening.files import file_name, save_numbered
    from harken.listening.microphone import microphone_blocks
    from harken.listening.utterances import utterances
    from harken.progress import console

    wanted = [word.strip() for listed in words for word in listed.split(",") if word.strip()]
    if take and len(wanted) != 1:
        raise click.UsageError("--take splits a recording of one word; name just that word")
    stem = file_name(speaker.casefold()) + SPEAKER_MARK.rstrip("_")
    for word in wanted:
        if take:
            clips = utterances(blocks(take))
        else:
            click.pause(f'Press a key, then say "{word}" {count} times, with pauses.', err=True)
            clips = islice(utterances(microphone_blocks(device)), count)
        number = 0
        for number, clip in enumerate(clips, 1):
            path = save_numbered(output / file_name(word), stem, clip)
            remark = "  (clipped: move back a little)" if clip.max() == FULL_SCALE - 1 else ""
            console.print(f"{number:3}  {path}{remark}")
        if not number:
            raise HarkenError(f"{take} has no words with pauses of half a second between them")
