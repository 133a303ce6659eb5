import numpy as np
import pytest

from harken import audio


@pytest.fixture(scope="session")
def speech(data):
    """Ten seconds of lossless speech, with its pauses, from four recordings."""
    clips = audio.find_audio([data("wake_words") / "jarvis"])[::50]
    return np.concatenate([audio.read(clip) for clip in clips])[:160_000]


@pytest.fixture(scope="session")
def hard_signals():
    """Signals that reach the ends of the arithmetic, by name."""
    random = np.random.default_rng(0)
    time = np.arange(2400)

    def square(wave):
        return np.where(wave >= 0, 32767, -32768)

    signals = {
        "silence": np.zeros(len(time)),
        "impulse": np.where(time == 1200, -32768, 0),
        "sweep": 32767 * np.sin(np.pi * time**2 / (2 * len(time))),
        "square": square(np.sin(time / 9)),
        "swept square": square(np.sin(np.pi * time**2 / (2 * len(time)))),
        "highest tone": square(np.cos(np.pi * time)),
        "clipped noise": square(random.normal(size=len(time))),
        "lopsided clipping": square(random.normal(1.5, size=len(time))),
        "step": square(time - 1200),
        "least hiss": random.integers(-1, 2, len(time)),
        "fading noise": random.normal(size=len(time)) * np.geomspace(6000, 1, len(time)),
    }
    return {name: signal.astype(np.int16) for name, signal in signals.items()}
