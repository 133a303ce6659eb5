"""This computer's microphone."""

from collections.abc import Iterator
from queue import Empty, SimpleQueue
from types import ModuleType
from typing import Any

import av
import numpy as np

from harken.audio import SAMPLE_RATE, Samples
from harken.errors import HarkenError
from harken.progress import console

_BLOCK_SECONDS = 0.05
_PATIENCE_SECONDS = 5


def _sounddevice() -> ModuleType:
    try:
        import sounddevice
    except OSError as error:
        raise HarkenError(
            "the microphone needs PortAudio; on Debian or Ubuntu, install libportaudio2"
        ) from error
    return sounddevice


def microphone_blocks(device: str | None = None) -> Iterator[Samples]:
    """Endless 16 kHz audio. `device` is a number or part of a name; None is the system's choice."""
    sounddevice = _sounddevice()
    chosen = int(device) if device and device.isdigit() else device
    captured: SimpleQueue[Samples] = SimpleQueue()

    def on_audio(block: Samples, frames: int, time: Any, status: Any) -> None:
        if status.input_overflow:
            console.print("The computer was too busy, and some audio was lost.")
        captured.put(np.array(block).reshape(1, -1))

    try:
        # Many microphones offer only their own rate.
        rate = round(sounddevice.query_devices(chosen, "input")["default_samplerate"])
        resampler = av.AudioResampler("s16", "mono", SAMPLE_RATE)
        with sounddevice.InputStream(
            rate, round(rate * _BLOCK_SECONDS), chosen, 1, "int16", callback=on_audio
        ):
            while True:
                block = captured.get(timeout=_PATIENCE_SECONDS)
                frame = av.AudioFrame.from_ndarray(block, "s16", "mono")
                frame.sample_rate = rate
                yield from (part.to_ndarray()[0] for part in resampler.resample(frame))
    except Empty as error:
        raise HarkenError("the microphone has stopped; is it still plugged in?") from error
    except (sounddevice.PortAudioError, ValueError) as error:
        inputs = [each for each in sounddevice.query_devices() if each["max_input_channels"]]
        names = "".join(f"\n  {each['index']}: {each['name']}" for each in inputs)
        cure = f"Choose one with --device:{names}" if inputs else "This computer has none."
        raise HarkenError(f"cannot open the microphone ({error}). {cure}") from error
