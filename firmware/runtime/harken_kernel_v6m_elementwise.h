/* Cortex-M0+ kernels over runs of elements. */
#ifndef HARKEN_KERNEL_V6M_ELEMENTWISE_H
#define HARKEN_KERNEL_V6M_ELEMENTWISE_H

#include "harken_kernel_v6m_steps.h"

/* clang-format off */
/* (a, output, b): `combine` makes r6 from a in r6 and b in r7, for ROWS runs of COUNT elements.
 * If BROADCAST, b has one value a run. */
#define HARKEN_V6M_BINARY(combine)                                                                 \
    HARKEN_V6M_REPEAT("ROWS", "1", 1,                                                              \
        HARKEN_V6M_SET("r3", "COUNT - 1")                                                          \
        "4: ldrsb r6, [r0, r3]\n"                                                                  \
        ".if BROADCAST; ldrb r7, [r2]; sxtb r7, r7; .else; ldrsb r7, [r2, r3]; .endif\n"           \
        combine                                                                                    \
        "sxtb r7, r6; cmp r7, r6; beq 5f\n"                                                        \
        HARKEN_V6M_SATURATE("r6", "r7")                                                            \
        "5: strb r6, [r1, r3]; subs r3, #1; bpl 4b\n"                                              \
        HARKEN_V6M_ADVANCE("r0", "A_STEP")                                                         \
        HARKEN_V6M_ADVANCE("r1", "OUTPUT_STEP")                                                    \
        HARKEN_V6M_ADVANCE("r2", "B_STEP"))

#define HARKEN_V6M_LINEAR_ADD                                                                      \
    HARKEN_V6M_ENTER                                                                               \
    HARKEN_V6M_SET("r4", "OFFSET") "mov r8, r4\n"                                                  \
    HARKEN_V6M_SET("r4", "A_FACTOR")                                                               \
    HARKEN_V6M_SET("r5", "B_FACTOR")                                                               \
    HARKEN_V6M_BINARY(                                                                             \
        "muls r6, r4; muls r7, r5; adds r6, r7; add r6, r8\n"                                      \
        ".if SHIFT; asrs r6, #SHIFT; .endif\n")                                                    \
    HARKEN_V6M_LEAVE

/* The product is under 2^16, so its products with the multiplier's signed halves fit a word. */
#define HARKEN_V6M_PRODUCT                                                                         \
    HARKEN_V6M_ENTER                                                                               \
    HARKEN_V6M_SET("r4", "-A_ZERO") "mov r8, r4\n"                                                 \
    HARKEN_V6M_SET("r4", "-B_ZERO") "mov r9, r4\n"                                                 \
    HARKEN_V6M_SET("r4", "ZERO_POINT") "mov r10, r4\n"                                             \
    "HIGH = (MULTIPLIER + 0x8000) >> 16\n"                                                         \
    HARKEN_V6M_SET("r4", "MULTIPLIER - (HIGH << 16)")                                              \
    HARKEN_V6M_SET("r5", "HIGH")                                                                   \
    HARKEN_V6M_BINARY(                                                                             \
        "add r6, r8; add r7, r9; muls r6, r7\n"                                                    \
        "movs r7, r4; muls r7, r6; asrs r7, #16; muls r6, r5; adds r6, r7\n"                       \
        "movs r7, #0; asrs r6, #15; adcs r6, r7\n"                                                 \
        HARKEN_V6M_NUDGE("r6", "r7")                                                               \
        ".if SHIFT; mov r7, r10; asrs r6, #SHIFT; adcs r6, r7; .else; add r6, r10; .endif\n")      \
    HARKEN_V6M_LEAVE

/* (input, output): WORDS aligned words. The two may overlap if the output is the lower. */
#define HARKEN_V6M_COPY                                                                            \
    "push {r4-r7, lr}\n"                                                                           \
    HARKEN_V6M_WALK("WORDS / 6", "4", "24", "ldm r0!, {r2-r7}; stm r1!, {r2-r7}\n")                \
    ".rept WORDS % 6; ldm r0!, {r2}; stm r1!, {r2}; .endr\n"                                       \
    "pop {r4-r7, pc}\n"
/* clang-format on */

#endif
