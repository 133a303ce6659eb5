"""harken monitor"""

import signal
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

import click

from harken.cli import options
from harken.cli.advice import describe

if TYPE_CHECKING:
    from harken.link.records import Output, Record

_FILE = click.Path(dir_okay=False, path_type=Path)


def _thresholds(
    context: click.Context, option: click.Parameter, values: tuple[str, ...]
) -> dict[str, float]:
    pairs = (value.rpartition("=")[::2] for value in values)
    return {label: click.FloatRange(0, 1)(value, option, context) for label, value in pairs}


def _outputs(
    stack: ExitStack, as_json: bool, scores: bool, log: Path | None, program: str | None
) -> "Output":
    from harken.link.display import terminal_display
    from harken.link.outputs import json_lines, program_per_event

    outputs = []
    if program is not None:
        outputs.append(stack.enter_context(program_per_event(program)))
    if log:
        file = stack.enter_context(log.open("a", encoding="utf-8"))
        outputs.append(json_lines(file, status_seconds=60, scores=scores))
    if as_json:
        outputs.append(json_lines(sys.stdout, status_seconds=1, scores=scores))
    else:
        outputs.append(stack.enter_context(terminal_display()))

    def to_all(record: "Record") -> None:
        for output in outputs:
            output(record)

    return to_all


@click.command("monitor")
@click.option("-p", "--port", help="A serial port, a pyserial URL, or emulated://FOLDER.")
@click.option("--baud", type=click.IntRange(min=9600), help="If it is not 460800.")
@click.option(
    "--threshold",
    "thresholds",
    multiple=True,
    callback=_thresholds,
    metavar="[LABEL=]SCORE",
    help="Set one keyword's threshold, or all. May be repeated.",
)
@click.option(
    "--gain", type=click.IntRange(-128, 127), metavar="DB", help="Set the microphone's gain."
)
@click.option(
    "--phrase",
    "phrases",
    multiple=True,
    metavar="TEXT",
    help="Listen for this instead, on a board with a `harken phrase` model. May be repeated.",
)
@click.option(
    "--say", multiple=True, metavar="WORD=PHONEMES", help="For --phrase: how a word is said."
)
@click.option("--exec", "program", metavar="COMMAND", help="Run this, plus the label, per event.")
@click.option("--log", type=_FILE, help="Append JSON lines to this file.")
@click.option("--record", type=_FILE, help="Save the board's microphone to this WAV file.")
@click.option(
    "--play", type=_FILE, help="Send this audio through the board, and compare with the host."
)
@click.option(
    "--model", metavar="MODEL", help="For --play: the board's model, if not a shipped one."
)
@options.then
@click.option(
    "--seconds", type=click.FloatRange(0, min_open=True), help="Stop after this much audio."
)
@options.as_json
@click.option("--scores", is_flag=True, help="Put the running scores in the JSON too.")
def command(
    port: str | None,
    baud: int | None,
    thresholds: dict[str, float],
    gain: int | None,
    phrases: tuple[str, ...],
    say: tuple[str, ...],
    program: str | None,
    log: Path | None,
    record: Path | None,
    play: Path | None,
    model: str | None,
    then: str | None,
    seconds: float | None,
    as_json: bool,
    scores: bool,
) -> None:
    """Show what a board hears, until Ctrl-C, and sum it up.

    The port is found by itself. Settings are sent again whenever the board restarts.
    """
    from harken.link.controls import Controls
    from harken.link.monitor import Monitor
    from harken.link.ports import BAUD
    from harken.link.recording import wav_recorder

    if (model or then) and not play:
        raise click.UsageError("--model and --then are only for --play")
    if say and not phrases:
        raise click.UsageError("--say is only for --phrase")
    if play and record:
        raise click.UsageError("--play replaces the microphone, so there is nothing to --record")
    if port and port.startswith("emulated:"):
        from harken.boards import protocol_emulated

        protocol_emulated.register()
    new_phrases, packed = None, None
    if phrases:
        from harken.link.phrases import BoardPhrases

        wanted = BoardPhrases(phrases, say, lambda advice: click.echo(describe(advice), err=True))
        new_phrases, packed = wanted.model_for, wanted.packed_for
    controls = Controls(thresholds, gain, packed, record=bool(record))
    with ExitStack() as stack:
        # A long test in the background, or under a service manager, gets its summary too.
        for number in (signal.SIGINT, signal.SIGTERM):
            previous = signal.signal(number, signal.default_int_handler)
            stack.callback(signal.signal, number, previous)
        on_audio = stack.enter_context(wav_recorder(record)) if record else None
        output = _outputs(stack, as_json, scores, log, program)
        monitor = Monitor(port, output, baud=baud or BAUD, controls=controls, on_audio=on_audio)
        if not play:
            monitor.run(seconds)
            return
        from harken.link.playback import Playback

        playback = Playback(play, output, model=model, then=then, phrases=new_phrases)
        monitor.run(seconds, task=playback)
    if not (playback.comparison and playback.comparison.equal):
        sys.exit(1)
