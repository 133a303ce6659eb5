/* Pieces of assembly that the Helium kernels share. */
#ifndef HARKEN_KERNEL_MVE_STEPS_H
#define HARKEN_KERNEL_MVE_STEPS_H

#include "harken_kernel_assembly.h"

/* clang-format off */
#define HARKEN_MVE_SET(reg, value)                                                                 \
    "movw " reg ", #((" value ") & 0xFFFF)\n"                                                      \
    ".if ((" value ") >> 16) & 0xFFFF; movt " reg ", #(((" value ") >> 16) & 0xFFFF); .endif\n"

/* |bytes| < 2^20. */
#define HARKEN_MVE_ADVANCE(reg, bytes)                                                             \
    "BYTES = " bytes "\n"                                                                          \
    ".if BYTES > 0; addw " reg ", " reg ", #(BYTES & 0xFFF); .endif\n"                             \
    ".if BYTES > 0xFFF; add " reg ", " reg ", #(BYTES & 0xFF000); .endif\n"                        \
    ".if BYTES < 0; subw " reg ", " reg ", #(-BYTES & 0xFFF); .endif\n"                            \
    ".if BYTES < -0xFFF; sub " reg ", " reg ", #(-BYTES & 0xFF000); .endif\n"

/* Loads 16 bytes, and moves the pointer on by any amount. */
#define HARKEN_MVE_LOAD(vector, reg, bytes)                                                        \
    ".if ((" bytes ") >= -127) && ((" bytes ") <= 127)\n"                                          \
    "vldrb.u8 " vector ", [" reg "], #(" bytes ")\n"                                               \
    ".else\n"                                                                                      \
    "vldrb.u8 " vector ", [" reg "]\n"                                                             \
    HARKEN_MVE_ADVANCE(reg, bytes)                                                                 \
    ".endif\n"

/* Counts in register `counter`, which also numbers the loop's label. */
#define HARKEN_MVE_REPEAT(count, unroll, counter, body)                                            \
    HARKEN_ASM_REPEAT(count, unroll, HARKEN_MVE_SET("r" #counter, "ROUNDS") #counter ":\n", body,  \
                      "subs r" #counter ", #1; bne " #counter "b\n")

/* The same in lr, one instruction cheaper. The loop must be shorter than 4 KB. */
#define HARKEN_MVE_REPEAT_INNER(count, unroll, body)                                               \
    HARKEN_ASM_REPEAT(count, unroll, HARKEN_MVE_SET("lr", "ROUNDS") "14:\n", body, "le lr, 14b\n")

/* Limits the next instruction, which takes the suffix t, to its first `bytes` bytes. */
#define HARKEN_MVE_FIRST(bytes, spare) "mov " spare ", #(" bytes "); vctp.8 " spare "; vpst\n"

/* Makes a rounding shift that follows take negative halves away from zero, where that matters. */
#define HARKEN_MVE_NUDGE(vector, spare)                                                            \
    ".if SYMMETRIC\n"                                                                              \
    "vshr.s32 " spare ", " vector ", #31\n"                                                        \
    "vadd.i32 " vector ", " vector ", " spare "\n"                                                 \
    ".endif\n"

/* Scales four sums by the four multipliers and the four left shifts (bytes) that r5 points to. */
#define HARKEN_MVE_SCALE(vector, spare)                                                            \
    "vldrb.u8 " spare ", [r5], #16\n"                                                              \
    "vqrdmulh.s32 " vector ", " vector ", " spare "\n"                                             \
    HARKEN_MVE_NUDGE(vector, spare)                                                                \
    "vldrb.s32 " spare ", [r5], #4\n"                                                              \
    "vrshl.s32 " vector ", " vector ", " spare "\n"

/* Leaves each word's value, saturated to int8, in its lowest byte. */
#define HARKEN_MVE_SATURATE(vector)                                                                \
    "vqmovnb.s32 " vector ", " vector "\n"                                                         \
    "vqmovnb.s16 " vector ", " vector "\n"
/* clang-format on */

#endif
