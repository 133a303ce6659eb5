/* Pieces of assembly that the Cortex-M0+ kernels share. */
#ifndef HARKEN_KERNEL_V6M_STEPS_H
#define HARKEN_KERNEL_V6M_STEPS_H

#include "harken_kernel_assembly.h"

/* clang-format off */
/* Byte by byte, since a literal pool could end up out of reach. */
#define HARKEN_V6M_SET(reg, value)                                                                 \
    "SIZE = " value "\n"                                                                           \
    ".if SIZE < 0; SIZE = -SIZE; .endif\n"                                                         \
    ".irp place, 24, 16, 8, 0\n"                                                                   \
    "BYTE = (SIZE >> \\place) & 255\n"                                                             \
    ".if SIZE >> (\\place + 8); lsls " reg ", #8; adds " reg ", #BYTE\n"                           \
    ".elseif BYTE || !\\place; movs " reg ", #BYTE\n"                                              \
    ".endif; .endr\n"                                                                              \
    ".if (" value ") < 0; rsbs " reg ", " reg ", #0; .endif\n"

/* May use r3. */
#define HARKEN_V6M_ADVANCE(reg, bytes)                                                             \
    "BYTES = " bytes "\n"                                                                          \
    ".if (BYTES > 255) || (BYTES < -255)\n" HARKEN_V6M_SET("r3", "BYTES") "adds " reg ", r3\n"     \
    ".elseif BYTES > 0; adds " reg ", #BYTES\n"                                                    \
    ".elseif BYTES < 0; subs " reg ", #-BYTES\n"                                                   \
    ".endif\n"

/* Frees r8 to r11, and keeps the input's address at [sp] and three loop counters above it. */
#define HARKEN_V6M_ENTER                                                                           \
    "push {r4-r7, lr}; mov r4, r8; mov r5, r9; mov r6, r10; mov r7, r11; push {r0-r7}\n"

#define HARKEN_V6M_LEAVE                                                                           \
    "pop {r0-r7}; mov r8, r4; mov r9, r5; mov r10, r6; mov r11, r7; pop {r4-r7, pc}\n"

/* Counts in stack slot 1, 2 or 3, using r3. The loop may be 2 KB long. */
#define HARKEN_V6M_REPEAT(count, unroll, slot, body)                                               \
    HARKEN_ASM_REPEAT(count, unroll,                                                               \
        HARKEN_V6M_SET("r3", "ROUNDS") #slot ": str r3, [sp, #(4 * " #slot ")]\n", body,           \
        "ldr r3, [sp, #(4 * " #slot ")]; subs r3, #1; beq 9f; b " #slot "b; 9:\n")

/* An inner loop of under 256 bytes, whose `body` moves r0 by `bytes`. It uses r3 and r12. */
#define HARKEN_V6M_WALK(count, unroll, bytes, body)                                                \
    HARKEN_ASM_REPEAT(count, unroll,                                                               \
        HARKEN_V6M_SET("r3", "ROUNDS * " unroll " * " bytes) "adds r3, r0; mov r12, r3\n"          \
        "4:\n", body,                                                                              \
        "cmp r0, r12; bne 4b\n")

/* Makes a rounding shift that follows take negative halves away from zero, where that matters. */
#define HARKEN_V6M_NUDGE(reg, spare)                                                               \
    ".if SYMMETRIC; asrs " spare ", " reg ", #31; adds " reg ", " spare "; .endif\n"

/* The nearest int8 to a value that is none. */
#define HARKEN_V6M_SATURATE(reg, spare)                                                            \
    "asrs " reg ", #31; movs " spare ", #127; eors " reg ", " spare "\n"
/* clang-format on */

#endif
