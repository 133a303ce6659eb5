"""Runs a UF2 file in rp2040js, through pico.mjs."""

import json
import os
import subprocess
import tty
from pathlib import Path

from benchmarks.emulators.serial_line import monitoring


class Pico:
    def __init__(self, package, folder):
        self.package, self.folder = package, folder

    def run(self, firmware, sound, *, line="usb", terminal=subprocess.DEVNULL, **settings):
        """Returns the emulator's report. `terminal` is the other end of the serial line."""
        files = {name: self.folder / name for name in ("uf2", "sound", "report", "settings")}
        files["uf2"].write_bytes(firmware.uf2)
        files["sound"].write_bytes(sound.tobytes())
        defaults = {"package": self.package, "samples": len(sound) + 800, "channel": 0}
        text = json.dumps(files | defaults | settings | {"line": line}, default=str)
        files["settings"].write_text(text)
        command = ["node", Path(__file__).with_name("pico.mjs"), files["settings"]]
        subprocess.run(command, stdin=terminal, stdout=terminal, check=True, timeout=600)
        report = json.loads(files["report"].read_text())
        assert report["errors"] == []
        return report

    def monitor(self, firmware, sound, *options, **settings):
        """Returns the monitor's report and the emulator's."""
        ours, theirs = os.openpty()
        try:
            tty.setraw(theirs)
            seconds = len(sound) / 16000 - 0.2  # it misses the status of the board's start
            with monitoring(os.ttyname(theirs), "--seconds", seconds, *options) as finish:
                machine = self.run(firmware, sound, terminal=ours, **settings)
                return finish(), machine
        finally:
            os.close(ours)
            os.close(theirs)
