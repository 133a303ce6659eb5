"""harken demo"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from harken.cli import build, monitor, options


@click.command("demo")
@options.audio
@click.option("--model", default="commands", show_default=True, metavar="MODEL")
@options.as_json
@click.pass_context
def command(context: click.Context, audio: tuple[Path, ...], model: str, as_json: bool) -> None:
    """Build Cortex-M4 firmware, run it in an emulator, and watch its serial line.

    The emulated microphone hears AUDIO, or synthetic voices that say the eight commands.
    """
    from harken.audio import find_audio
    from harken.boards import protocol_emulated, room
    from harken.boards.board import load_board
    from harken.boards.building import build_firmware
    from harken.pipeline import load
    from harken.progress import console, status

    files = find_audio(audio) or [room.DEMO_AUDIO]
    loaded = load(model)
    with status(f"Compiling {loaded.name} to C and building Cortex-M4 firmware"):
        firmware = build_firmware(loaded, load_board("emulated"))
    console.print(build.describe(firmware.manifest))
    is_watched = sys.stdout.isatty() and not as_json
    with TemporaryDirectory() as folder:
        firmware.save(Path(folder))
        port = protocol_emulated.url(Path(folder), files, fast=not is_watched)
        context.invoke(monitor.command, port=port, thresholds={}, as_json=as_json)
