/* The front end's kernels for this core. Each replaces the plain C function of the same name, where
 * its contract is stated, and says so by defining HARKEN_TUNED_<NAME>. */
#ifndef HARKEN_FRONTEND_TUNED_H
#define HARKEN_FRONTEND_TUNED_H

#include "harken_frontend_plan.h"

/* Assembly needs its immediates as literals even without optimisation. These call `kernel` with
 * the literal that equals the variable, and an optimiser keeps that one branch. */
/* clang-format off */
#define HARKEN_WITH_SIZE(size, kernel, argument)                                                   \
    switch (size) {                                                                                \
    case 64: kernel(64, argument); break;                                                          \
    case 128: kernel(128, argument); break;                                                        \
    case 256: kernel(256, argument); break;                                                        \
    default: kernel(512, argument); break;                                                         \
    }
#define HARKEN_WITH_SIZE_AND_STRIDE(size, stride, kernel)                                          \
    switch (stride) {                                                                              \
    case 1: HARKEN_WITH_SIZE(size, kernel, 1) break;                                               \
    case 4: HARKEN_WITH_SIZE(size, kernel, 4) break;                                               \
    case 16: HARKEN_WITH_SIZE(size, kernel, 16) break;                                             \
    default: kernel(512, 64); break;                                                               \
    }
/* clang-format on */

/* Loops that need every register take their arguments in r0 to r3 and save the rest themselves, so
 * that they also build where the compiler reserves a frame pointer. */
#define HARKEN_ARGUMENTS(first, second, third, fourth)                                             \
    register uintptr_t r0 __asm__("r0") = (uintptr_t)(first);                                      \
    register uintptr_t r1 __asm__("r1") = (uintptr_t)(second);                                     \
    register uintptr_t r2 __asm__("r2") = (uintptr_t)(third);                                      \
    register uintptr_t r3 __asm__("r3") = (uintptr_t)(fourth)
#define HARKEN_LOOP(text, ...)                                                                     \
    __asm__ volatile(HARKEN_SAVE_REGISTERS text HARKEN_RESTORE_REGISTERS                           \
                     : "+r"(r0), "+r"(r1), "+r"(r2), "+r"(r3)                                      \
                     : __VA_ARGS__                                                                 \
                     : "r12", "lr", "cc", "memory" HARKEN_VECTOR_REGISTERS)

#if HARKEN_ARCH_MVE
#include "harken_frontend_mve.h"
#elif HARKEN_ARCH_DSP
#include "harken_frontend_dsp.h"
#elif HARKEN_ARCH_V6M
#include "harken_frontend_v6m.h"
#endif

#endif
