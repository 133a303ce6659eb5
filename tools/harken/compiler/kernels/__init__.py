"""Kernel choosers: for each kind of core, how a layer's constants are packed and what is called."""

from dataclasses import dataclass

from harken.compiler.kernels import dsp, mve, plain, v6m
from harken.compiler.kernels.site import Chooser


@dataclass(frozen=True)
class Core:
    name: str
    condition: str
    """A preprocessor expression. A layer goes to the first core that holds and accepts it."""
    header: str
    choose: Chooser


CORES = (
    Core("mve", "HARKEN_ARCH_MVE", "harken_kernel_mve.h", mve.choose),
    Core("dsp", "HARKEN_ARCH_DSP", "harken_kernel_dsp.h", dsp.choose),
    Core("v6m", "HARKEN_ARCH_V6M", "harken_kernel_v6m.h", v6m.choose),
    Core("plain", "1", "harken_kernel.h", plain.choose),
)
