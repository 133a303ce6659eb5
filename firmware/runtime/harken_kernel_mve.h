/* Kernels for Helium (Cortex-M55 and M85). harken/compiler/kernels/mve.py packs their constants. */
#ifndef HARKEN_KERNEL_MVE_H
#define HARKEN_KERNEL_MVE_H

#include "harken_kernel_assembly.h"

#if HARKEN_ARCH_MVE
#include "harken_kernel_mve_convolve.h"
#include "harken_kernel_mve_depthwise.h"
#include "harken_kernel_mve_elementwise.h"
#endif

#endif
