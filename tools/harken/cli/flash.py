"""harken flash"""

from pathlib import Path

import click


@click.command("flash")
@click.argument("folder", type=click.Path(path_type=Path))
@click.option("--drive", type=click.Path(path_type=Path), help="The bootloader's drive.")
@click.option("-p", "--port", help="The board's USB serial port.")
@click.option("--probe", is_flag=True, help="Use a debug probe, through pyOCD.")
def command(folder: Path, drive: Path | None, port: str | None, probe: bool) -> None:
    """Put the firmware that `harken build` wrote to FOLDER on its board.

    The board is found by itself, and checked before anything is written.
    """
    from harken.boards.firmware import Firmware
    from harken.boards.flashing import flash
    from harken.progress import status

    if sum(map(bool, (drive, port, probe))) > 1:
        raise click.UsageError("give only one of --drive, --port and --probe")
    firmware = Firmware.load(folder)
    with status(f"Flashing {firmware.board.name}"):
        route = flash(firmware, drive=drive, port=port, probe=probe)
    click.echo(f"flashed {firmware.manifest.model} to {firmware.board.name} through {route}")
