"""Kernel choosers: for each kind of core, how a layer's constants are packed and what is called."""

from dataclasses import dataclass

from harken.compiler.kernels import plain
from harken.compiler.kernels.site import Chooser


@dataclass(frozen=True)
class Core:
    name: str
    condition: str
    """A preprocessor expression. A layer goes to the first core that holds and accepts it."""
    header: str
    choose: Chooser


CORES = (Core("plain", "1", "harken_kernel.h", plain.choose),)
