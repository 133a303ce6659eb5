/* Kernels for cores with the DSP instructions: Cortex-M4, M7 and M33.
 * harken/compiler/kernels/dsp.py packs their constants. */
#ifndef HARKEN_KERNEL_DSP_H
#define HARKEN_KERNEL_DSP_H

#include "harken_arch.h"

#if HARKEN_ARCH_DSP
#include "harken_kernel_dsp_convolve.h"
#include "harken_kernel_dsp_depthwise.h"
#include "harken_kernel_dsp_stream.h"
#endif

#endif
