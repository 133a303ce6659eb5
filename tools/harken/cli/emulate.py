"""harken emulate"""

from contextlib import suppress
from pathlib import Path

import click

from harken.cli import options


@click.command("emulate")
@click.argument("folder", type=click.Path(path_type=Path))
@options.audio
def command(folder: Path, audio: tuple[Path, ...]) -> None:
    """Run the emulated board's firmware in FOLDER, and print its serial port.

    Its microphone hears AUDIO, or the demo's, over and over until Ctrl-C.
    """
    from harken.audio import find_audio
    from harken.boards import room, terminal
    from harken.boards.emulator import EmulatedBoard
    from harken.boards.firmware import Firmware
    from harken.progress import console

    def announce(port: str) -> None:
        click.echo(port)
        console.print(f"in another terminal: harken monitor --port {port}")

    board = EmulatedBoard(Firmware.load(folder))
    sound = room.play(find_audio(audio) or [room.DEMO_AUDIO], repeat=True, real_time=True)
    with suppress(KeyboardInterrupt):
        terminal.serve(board, sound, announce)
