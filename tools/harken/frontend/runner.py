"""The C front end, run from Python on the host or on an emulated core."""

from functools import cache
from importlib.resources import files

import numpy as np
from numpy.typing import ArrayLike, NDArray

from harken.audio import to_pcm
from harken.csource import Sources
from harken.frontend.codegen import generate
from harken.frontend.settings import FrontEndSettings
from harken.toolchain import Program


def program_sources(settings: FrontEndSettings) -> Sources:
    """The front end as a program from int16 samples to int8 features."""
    main = "features_program.c"
    text = files("harken.frontend").joinpath("templates", main).read_text(encoding="utf-8")
    return {**generate(settings, "mel"), main: text}


@cache
def _program(settings: FrontEndSettings, target: str) -> Program:
    return Program(program_sources(settings), target=target)


def real_values(settings: FrontEndSettings, values: NDArray[np.int8]) -> NDArray[np.float32]:
    """What a float network takes in place of the int8 features."""
    return (values.astype(np.float32) - settings.zero_point) * np.float32(settings.scale)


def features(settings: FrontEndSettings, samples: ArrayLike, on: str = "host") -> NDArray[np.int8]:
    """[frames, bands] from a cold start. Threads may call this at once and run in parallel."""
    samples = to_pcm(samples)
    with _program(settings, on).start() as session:
        output = session.run(samples, settings.frames(len(samples)) * settings.bands)
    return np.frombuffer(output, np.int8).reshape(-1, settings.bands)
