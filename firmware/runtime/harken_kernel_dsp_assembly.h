/* What the DSP kernels in assembly share. They need all fourteen registers, and no compiler keeps
 * that many in use without spilling. */
#ifndef HARKEN_KERNEL_DSP_ASSEMBLY_H
#define HARKEN_KERNEL_DSP_ASSEMBLY_H

#include "harken_arch.h"

#pragma GCC diagnostic ignored "-Woverlength-strings"

/* clang-format off */

/* A function's whole body: `text` finds its arguments in r0 to r3, and may change any register.
 * What follows are its constant operands. */
#define HARKEN_DSP_BODY(input, packed, output, extra, text, ...)                                   \
    register const void *r0 __asm__("r0") = (input);                                               \
    register const void *r1 __asm__("r1") = (packed);                                              \
    register void *r2 __asm__("r2") = (output);                                                    \
    register int32_t r3 __asm__("r3") = (extra);                                                   \
    __asm__ volatile("push {r4-r11, lr}\n" text "pop {r4-r11, lr}\n"                               \
                     : "+r"(r0), "+r"(r1), "+r"(r2), "+r"(r3)                                      \
                     : __VA_ARGS__                                                                 \
                     : "r12", "cc", "memory")

/* Adds any constant of less than 2^24 in size to a register. */
#define HARKEN_DSP_ADVANCE(reg, bytes)                                                             \
    ".set .Lharken_bytes, " bytes "\n"                                                             \
    ".irp part, 0xFF0000, 0xF000, 0xFFF\n"                                                         \
    ".if .Lharken_bytes >= 0\n"                                                                    \
    ".if .Lharken_bytes & \\part\n add " reg ", " reg ", #(.Lharken_bytes & \\part)\n .endif\n"    \
    ".elseif (-.Lharken_bytes) & \\part\n"                                                         \
    "sub " reg ", " reg ", #((-.Lharken_bytes) & \\part)\n"                                        \
    ".endif\n"                                                                                     \
    ".endr\n"

/* Scaling a sum to int8 starts with sum * multiplier / 2^31. The multiplier is stored doubled,
 * which wraps to 2^32 less than that; adding the sum once more makes up for it. */
#define HARKEN_DSP_MULTIPLY(sum, doubled) "smmlar " sum ", " sum ", " doubled ", " sum "\n"

/* It ends with a shift whose halves round away from zero. The compact form takes the amount from
 * the low byte of `shifts`, and the rounding from the carry. */
#define HARKEN_DSP_SHIFT(sum, shifts, zero_point)                                                  \
    "add " sum ", " sum ", " sum ", asr #31\n"                                                     \
    "asrs " sum ", " sum ", " shifts "\n"                                                          \
    "adc " sum ", " sum ", " zero_point "\n"                                                       \
    "ssat " sum ", #8, " sum "\n"

/* The fast form multiplies by 2^(32 - shift) + 1: the 1 tips each half away from zero. Past a shift
 * of 11 it would tip other values too, so there it is left out and operand `untipped` is 1. */
#define HARKEN_DSP_DIVIDE(sum, factor, zero_point)                                                 \
    ".if %c[untipped]\n add " sum ", " sum ", " sum ", asr #31\n .endif\n"                         \
    "smmlar " sum ", " sum ", " factor ", " zero_point "\n"                                        \
    "ssat " sum ", #8, " sum "\n"

/* Four sums in the compact form, stored in turn at `to`, which advances. */
#define HARKEN_DSP_STORE_FOUR(a, b, c, d, shifts, zero_point, to)                                  \
    HARKEN_DSP_SHIFT(a, shifts, zero_point) "lsr " shifts ", " shifts ", #8\n"                     \
    HARKEN_DSP_SHIFT(b, shifts, zero_point) "lsr " shifts ", " shifts ", #8\n"                     \
    HARKEN_DSP_SHIFT(c, shifts, zero_point) "lsr " shifts ", " shifts ", #8\n"                     \
    HARKEN_DSP_SHIFT(d, shifts, zero_point)                                                        \
    "strb " b ", [" to ", #1]\n strb " c ", [" to ", #2]\n strb " d ", [" to ", #3]\n"             \
    "strb " a ", [" to "], #4\n"

/* clang-format on */

#endif
