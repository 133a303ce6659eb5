"""What each shipped model's whole firmware takes of the nRF52840 and of the Pico.

HARKEN_RENODE=PREFIX HARKEN_RP2040JS=PREFIX python -m benchmarks.boards

The images run in Renode and rp2040js, as in the tests, and hear the start of the demo's audio.
"""

import os
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np

import harken
from benchmarks.emulators.pico import Pico
from benchmarks.emulators.renode import Renode
from benchmarks.emulators.serial_line import decode, only
from harken import audio
from harken.audio import SAMPLE_RATE, Samples
from harken.boards.board import load_board
from harken.boards.building import build_firmware
from harken.boards.emulator import EmulatedBoard
from harken.boards.firmware import BLOCK_SAMPLES, Firmware
from harken.boards.room import DEMO_AUDIO
from harken.link.messages import Status
from harken.pipeline.loading import shipped_models

SECONDS = 3


def instructions_in_renode(renode: Renode, firmware: Firmware, sound: Samples) -> float:
    pins, microphone = firmware.board.chip.pins, firmware.board.microphone
    wiring = {role: pins[getattr(microphone, role)] for role in ("clock", "data", "power")}
    renode.power_up(firmware.image, firmware.manifest.address, sound, **wiring)
    renode.run(0)
    before = renode.number("cpu ExecutedInstructions")
    renode.do(f'emulation RunFor "{SECONDS}"')
    return (renode.number("cpu ExecutedInstructions") - before) / SECONDS


def hear(board: EmulatedBoard, sound: Samples) -> tuple[float, Status | None]:
    """Returns the instructions a second, and the last status."""
    before, line = board.instructions, bytearray()
    for block in sound.reshape(-1, BLOCK_SAMPLES):
        board.hear(block)
        line += board.output
        board.output.clear()
    statuses = only(Status, decode(line))
    return (board.instructions - before) * SAMPLE_RATE / len(sound), [None, *statuses][-1]


def size(firmware: Firmware) -> str:
    return f"{firmware.manifest.flash / 1024:.0f} / {firmware.manifest.ram / 1024:.0f}"


def row(name: str, model: harken.Model, renode: Renode, pico: Pico) -> str:
    sound = audio.read(DEMO_AUDIO)[: SECONDS * SAMPLE_RATE]
    emulated, xiao, rp2040 = (
        build_firmware(model, load_board(board))
        for board in ("emulated", "xiao-nrf52840-sense", "pico")
    )
    _, status = hear(EmulatedBoard(emulated), sound)
    assert status
    report, machine = pico.monitor(rp2040, sound)
    cells = [
        name,
        size(xiao),
        f"{instructions_in_renode(renode, xiao, sound) / xiao.board.chip.hertz:.1%}",
        f"{status.busy_microseconds / 1e6 / SECONDS:.1%}",
        size(rp2040),
        f"{machine['cycles'] / machine['hertz'] / SECONDS:.1%}",
        f"{report.summary['dropped_seconds']:g}",
    ]
    return f"| {' | '.join(cells)} |"


def quiet_room(quiet: bool) -> float:
    model = harken.load("commands", gate=True)
    board = EmulatedBoard(build_firmware(model, load_board("emulated"), quiet=quiet))
    hiss = audio.to_pcm(np.random.default_rng(0).normal(0, 10 ** (-66 / 20), 4 * SAMPLE_RATE))
    hear(board, hiss)
    return hear(board, hiss)[0]


@click.command()
@click.argument("models", nargs=-1)
def main(models: tuple[str, ...]) -> None:
    """MODELS default to the shipped ones."""
    print(
        "| model | nRF52840 flash / RAM, KB | load by instructions | load by cycles "
        "| Pico flash / RAM, KB | load | dropped, s |\n| --- |" + " --: |" * 6
    )
    with (
        TemporaryDirectory() as folder,
        closing(Renode(Path(os.environ["HARKEN_RENODE"]), Path(folder))) as renode,
    ):
        pico = Pico(os.environ["HARKEN_RP2040JS"], Path(folder))
        for name in models or shipped_models():
            if (model := harken.load(name)).keywords:
                print(row(name, model, renode, pico), flush=True)
    for quiet in (False, True):
        options = "--gate --quiet" if quiet else "--gate"
        print(f"commands {options}, quiet room: {quiet_room(quiet):,.0f} M4 instructions a second")


if __name__ == "__main__":
    main()
