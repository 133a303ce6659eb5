from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

import click

from harken.cli import options

if TYPE_CHECKING:
    from harken.audio import Samples
    from harken.pipeline import Event


@click.command()
@options.model
@options.audio
@click.option("--mic", is_flag=True, help="Listen to this computer's microphone until Ctrl-C.")
@options.device
@options.target
@options.threshold
@options.then
@options.gate
@click.option(
    "--save-triggers",
    type=click.Path(file_okay=False, path_type=Path),
    help="Keep the audio of each detection in this folder.",
)
@options.as_json
def command(
    model: str,
    audio: tuple[Path, ...],
    mic: bool,
    device: str | None,
    target: str,
    threshold: float | None,
    then: str | None,
    gate: bool,
    save_triggers: Path | None,
    as_json: bool,
) -> None:
    """Find keywords in recordings, or live.

    Each file is heard from a fresh start.
    """
    from harken.audio import blocks
    from harken.cli.files import each_file
    from harken.listening.microphone import microphone_blocks
    from harken.listening.stream import TriggerSaver, events_in
    from harken.parallel import read_ahead
    from harken.pipeline import load
    from harken.progress import console

    if mic == bool(audio):
        raise click.UsageError("name audio files or folders, or else give --mic")
    loaded = load(model, then=then, gate=gate)

    def hear(name: str, stream: "Iterable[Samples]") -> "Iterator[Event]":
        saver = TriggerSaver(save_triggers, name) if save_triggers else None
        return events_in(loaded.listen(on=target, threshold=threshold), stream, saver)

    def show(source: Path | str, event: "Event") -> None:
        if as_json:
            options.print_json({"file": str(source), **event._asdict()})
        else:
            name = click.format_filename(source)
            click.echo(f"{name}  {event.time:7.2f} s  {event.label}  {event.score:.2f}")

    if mic:
        live = microphone_blocks(device)
        events = hear("microphone", chain([next(live)], live))
        console.print(f"Listening for: {', '.join(loaded.keywords)}. Ctrl-C stops.")
        with suppress(KeyboardInterrupt):
            for event in events:
                show("microphone", event)
        return

    found = False
    for file, heard in each_file(
        loaded, target, audio, lambda file: list(hear(file.stem, read_ahead(blocks(file))))
    ):
        for event in heard:
            show(file, event)
            found = True
    if not found:
        console.print("No events.")
