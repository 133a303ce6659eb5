"""harken build"""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from harken.cli import options

if TYPE_CHECKING:
    from harken.boards.firmware import Manifest


def describe(manifest: "Manifest") -> str:
    code = " (code and weights run from there)" * manifest.board.chip.runs_from_ram
    return (
        f"{manifest.model} for {manifest.board.name}: {manifest.flash / 1024:.1f} KB of flash, "
        f"{manifest.ram / 1024:.1f} KB of RAM{code}, about {manifest.load:.0%} of the core"
    )


@click.command("build")
@options.model
@click.option(
    "--board",
    required=True,
    metavar="BOARD",
    help="pico, xiao-nrf52840-sense, nano33ble-sense, feather-nrf52840-sense, emulated, "
    "or a .toml file.",
)
@options.output
@options.then
@options.gate
@options.threshold
@click.option(
    "--gain", type=int, metavar="DB", help="The microphone's gain, in place of the board's."
)
@click.option("--quiet", is_flag=True, help="Save power: no serial line and no LED, only pins.")
@options.compiler
@options.as_json
def command(
    model: str,
    board: str,
    output: Path,
    then: str | None,
    gate: bool,
    threshold: float | None,
    gain: int | None,
    quiet: bool,
    compiler: str,
    as_json: bool,
) -> None:
    """Build a board's firmware, or say why the model does not fit."""
    import msgspec

    from harken.boards.board import load_board
    from harken.boards.building import build_firmware
    from harken.boards.firmware import MANIFEST
    from harken.paths import check_replaceable
    from harken.pipeline import load
    from harken.progress import status

    chosen = load_board(board, gain_db=gain)
    loaded = load(model, then=then, gate=gate).with_threshold(threshold)
    check_replaceable(output, MANIFEST)
    with status(f"Building {loaded.name} for {chosen.name}"):
        firmware = build_firmware(loaded, chosen, quiet=quiet, compiler=compiler)
    files = [str(file) for file in firmware.save(output)]
    manifest = firmware.manifest
    if as_json:
        options.print_json(msgspec.to_builtins(manifest) | {"board": chosen.name, "files": files})
        return
    click.echo(describe(manifest))
    if manifest.pins:
        click.echo("pins: " + ", ".join(f"{label} {pin}" for label, pin in manifest.pins.items()))
    if unwired := [label for label in loaded.keywords if label not in manifest.pins]:
        click.echo("no pin for: " + ", ".join(unwired))
    click.echo("wrote " + ", ".join(files))
