"""Drives Renode through its console. It opens no network port."""

import os
import subprocess
import threading
from pathlib import Path

import numpy as np

SETTLING_SAMPLES = 2048

PLATFORM = """
cpu: CPU.CortexM @ sysbus
    cpuType: "cortex-m4f"
    nvic: nvic
    PerformanceInMips: 64
nvic: IRQControllers.NVIC @ sysbus 0xE000E000
    -> cpu@0
flash: Memory.MappedMemory @ sysbus 0
    size: 0x100000
ram: Memory.MappedMemory @ sysbus 0x20000000
    size: 0x40000
clock: Miscellaneous.NRF_CLOCK @ sysbus 0x40000000
    -> nvic@0
uart: UART.PacedUart @ sysbus 0x40002000
    -> nvic@2
timer1: Timers.NRF52840_Timer @ sysbus 0x40009000
    numberOfEvents: 4
    -> nvic@9
port0: GPIOPort.NRF52840_GPIO @ sysbus 0x50000500
port1: GPIOPort.NRF52840_GPIO @ sysbus 0x50000800
pdm: Sound.StrictPdm @ sysbus 0x4001D000
    clockPin: {clock}
    dataPin: {data}
    powerPin: {power}
    -> nvic@29
"""


class Renode:
    def __init__(self, prefix, folder):
        self.folder = folder
        environment = {
            "CONDA_PREFIX": str(prefix),
            "DOTNET_ROOT": str(prefix / "lib/dotnet"),
            "XDG_CONFIG_HOME": str(folder),
            "TMPDIR": str(folder),
        }
        self.process = subprocess.Popen(
            [prefix / "bin/renode", "--console", "--disable-gui", "--plain"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env=os.environ | environment,
            text=True,
        )
        self.do("logLevel 3", *(f"i @{model}" for model in Path(__file__).parent.glob("*.cs")))

    def close(self):
        self.process.kill()
        self.process.communicate()

    def do(self, *commands):
        """Returns what the commands printed."""
        watchdog = threading.Timer(120, self.process.kill)
        watchdog.start()
        self.process.stdin.write("".join(f"{line}\n" for line in [*commands, "finished"]))
        self.process.stdin.flush()
        lines = []
        try:
            for line in self.process.stdout:
                if "No such command or device: finished" in line:  # it has no echo
                    assert "error" not in "".join(lines).lower(), "".join(lines)
                    return lines
                lines.append(line)
        finally:
            watchdog.cancel()
        raise AssertionError("Renode ended:\n" + "".join(lines))

    def number(self, command):
        return next(int(line, 16) for line in self.do(command) if line.startswith("0x"))

    def power_up(self, image, address, sound, *, clock, data, power):
        """Returns the board's serial port. Time stands still until `run`."""
        folder = self.folder
        self.do("Clear")
        noise = np.random.default_rng(0).integers(-30000, 30000, SETTLING_SAMPLES, np.int16)
        (folder / "sound").write_bytes(noise.tobytes() + sound.tobytes())
        (folder / "image").write_bytes(image)
        (folder / "pins").write_text("")
        (folder / "board.repl").write_text(PLATFORM.format(clock=clock, data=data, power=power))
        self.do(
            "mach create",
            f"machine LoadPlatformDescription @{folder}/board.repl",
            "logLevel 3",
            f"sysbus LoadBinary @{folder}/image {address}",
            f"cpu VectorTableOffset {address}",
            f'pdm Hear "{folder}/sound"',
            f'pdm LogPins "{folder}/pins"',
            f'emulation CreateUartPtyTerminal "line" "{folder}/port" true',
            "connector Connect uart line",
            'emulation SetGlobalQuantum "0.001"',
            "emulation SetGlobalAdvanceImmediately true",
        )
        return str(folder / "port")

    def run(self, seconds):
        self.do(f'emulation RunFor "{seconds + SETTLING_SAMPLES / 16000:.3f}"')

    def pin_changes(self):
        """Pairs of the time in the sound, and the mask of pins that are driven high."""
        rows = (map(int, line.split()) for line in (self.folder / "pins").read_text().splitlines())
        return [((sample - SETTLING_SAMPLES) / 16000, mask) for sample, mask in rows]
