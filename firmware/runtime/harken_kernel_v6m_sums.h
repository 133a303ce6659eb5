/* Cortex-M0+ kernels that make one pixel of a convolution or a pool: (input, output, constants). */
#ifndef HARKEN_KERNEL_V6M_SUMS_H
#define HARKEN_KERNEL_V6M_SUMS_H

#include "harken_kernel_v6m_steps.h"

/* clang-format off */
/* Two products from one multiplication. The top half of (x0 + 2^16 x1) (w1 + 2^16 w0) is
 * x0 w0 + x1 w1, less a borrow that the carry of the shift puts back. */
#define HARKEN_V6M_TWO_PAIRS(sum)                                                                  \
    "ldm r2!, {r6, r7}\n"                                                                          \
    "muls r6, r4; asrs r6, #16; adcs " sum ", r6\n"                                                \
    "muls r7, r5; asrs r7, #16; adcs " sum ", r7\n"

/* The sums of 2 x COUPLES filters over 2 x STEPS such pairs of inputs. Weights are pairs too, in
 * turns of two for each filter of a couple: twice the flash for 0.6 of the time. */
#define HARKEN_V6M_PAIRS                                                                           \
    "push {r0-r7, lr}\n"                                                                           \
    "mov lr, r1\n"                                                                                 \
    HARKEN_V6M_SET("r3", "STEPS / 8 * 64") "adds r3, r0; mov r12, r3\n"                            \
    HARKEN_V6M_REPEAT("COUPLES", "1", 1,                                                           \
        "ldr r0, [sp]; movs r1, #0; movs r3, #0\n"                                                 \
        HARKEN_ASM_REPEAT("STEPS", "8", "4:\n",                                                    \
            "ldm r0!, {r4, r5}\n" HARKEN_V6M_TWO_PAIRS("r1") HARKEN_V6M_TWO_PAIRS("r3"),           \
            "cmp r0, r12; bne 4b\n")                                                               \
        "mov r0, lr; stm r0!, {r1, r3}; mov lr, r0\n")                                             \
    "add sp, #16; pop {r4-r7, pc}\n"

/* Up to four weights in a word, which is never taken apart: each sum takes it from one byte up, and
 * so also holds 256 times the next sum, modulo 2^32. */
#define HARKEN_V6M_NESTED_WEIGHTS(word, first, second, third, fourth)                              \
    ".if FILTERS > 2; lsrs r3, " word ", #24; muls r3, r1; add " fourth ", r3\n"                   \
    "lsrs r3, " word ", #16; muls r3, r1; add " third ", r3; .endif\n"                             \
    ".if FILTERS > 1; lsrs r3, " word ", #8; muls r3, r1; add " second ", r3; .endif\n"            \
    "muls " word ", r1; add " first ", " word "\n"

/* Takes four such sums in r4 to r7 apart, and stores them at r0. */
#define HARKEN_V6M_STORE_NESTED                                                                    \
    "lsls r3, r5, #8; subs r4, r3; lsls r3, r6, #8; subs r5, r3; lsls r3, r7, #8; subs r6, r3\n"   \
    "stm r0!, {r4-r7}\n"

/* FILTERS sums: 1, 2, 4 or 8. Stack slot 2 says where they go, and 3 where the input ends. */
#define HARKEN_V6M_BYTE_FILTERS                                                                    \
    "ldr r0, [sp]; ldm r0!, {r4-r7}; mov r8, r4; mov r9, r5\n"                                     \
    ".if FILTERS == 8; mov r10, r4; mov r11, r5; mov r12, r6; mov lr, r7; .endif\n"                \
    "4:\n.irp i, 0, 1, 2, 3\n"                                                                     \
    "ldrb r1, [r0, #\\i]\n"                                                                        \
    ".if FILTERS == 1; ldrb r4, [r2, #\\i]\n"                                                      \
    ".elseif FILTERS == 2; ldrh r4, [r2, #(2 * \\i)]\n"                                            \
    ".elseif FILTERS == 4; ldm r2!, {r4}\n"                                                        \
    ".else; ldm r2!, {r4, r5}\n" HARKEN_V6M_NESTED_WEIGHTS("r5", "r10", "r11", "r12", "lr")        \
    ".endif\n" HARKEN_V6M_NESTED_WEIGHTS("r4", "r8", "r9", "r6", "r7")                             \
    ".endr\n"                                                                                      \
    ".if FILTERS < 4; adds r2, #(4 * FILTERS); .endif\n"                                           \
    "adds r0, #4; ldr r3, [sp, #12]; cmp r0, r3; bne 4b\n"                                         \
    "ldr r0, [sp, #8]; mov r4, r8; mov r5, r9\n" HARKEN_V6M_STORE_NESTED                           \
    ".if FILTERS == 8; mov r4, r10; mov r5, r11; mov r6, r12; mov r7, lr\n"                        \
    HARKEN_V6M_STORE_NESTED "str r0, [sp, #8]; .endif\n"

/* The sums of 8 x EIGHTS + LAST filters over 4 x STEPS inputs, at a byte a weight. Both are offset
 * by 128; four nested sums before the input undo that. */
#define HARKEN_V6M_BYTES                                                                           \
    HARKEN_V6M_ENTER                                                                               \
    HARKEN_V6M_SET("r3", "16 + 4 * STEPS") "adds r3, r0; str r3, [sp, #12]; str r1, [sp, #8]\n"    \
    "FILTERS = 8\n"                                                                                \
    HARKEN_V6M_REPEAT("EIGHTS", "1", 1, HARKEN_V6M_BYTE_FILTERS)                                   \
    "FILTERS = LAST\n"                                                                             \
    ".if FILTERS\n" HARKEN_V6M_BYTE_FILTERS ".endif\n"                                             \
    HARKEN_V6M_LEAVE

#define HARKEN_V6M_TAP(offset, sum)                                                                \
    "ldrsb r1, [r0, " offset "]\n"                                                                 \
    ".if WEIGHTED; ldrsb r3, [r2, " offset "]; muls r1, r3; .endif\n"                              \
    "add " sum ", r1\n"

/* The sum of each channel over a patch, four channels at a time: weights are [fours][taps][4]. */
#define HARKEN_V6M_DEPTHWISE                                                                       \
    HARKEN_V6M_ENTER                                                                               \
    "mov lr, r1\n"                                                                                 \
    "movs r4, #0; movs r5, #1; movs r6, #2; movs r7, #3\n"                                         \
    HARKEN_V6M_REPEAT("(CHANNELS + 3) / 4", "1", 1,                                                \
        "mov r8, r4; mov r9, r4; mov r10, r4; mov r11, r4\n"                                       \
        HARKEN_V6M_REPEAT("ROWS", "2", 2,                                                          \
            HARKEN_V6M_WALK("COLUMNS", "3", "COLUMN_STEP",                                         \
                HARKEN_V6M_TAP("r4", "r8") HARKEN_V6M_TAP("r5", "r9")                              \
                HARKEN_V6M_TAP("r6", "r10") HARKEN_V6M_TAP("r7", "r11")                            \
                ".if WEIGHTED; adds r2, #4; .endif\n"                                              \
                HARKEN_V6M_ADVANCE("r0", "COLUMN_STEP"))                                           \
            HARKEN_V6M_ADVANCE("r0", "ROW_STEP - COLUMNS * COLUMN_STEP"))                          \
        "mov r3, lr\n"                                                                             \
        ".irp sum, 8, 9, 10, 11; mov r1, r\\sum; stm r3!, {r1}; .endr\n"                           \
        "mov lr, r3\n"                                                                             \
        HARKEN_V6M_ADVANCE("r0", "4 - ROWS * ROW_STEP"))                                           \
    HARKEN_V6M_LEAVE

/* From sums to outputs, up to the address in r3. Each has three words: bias, multiplier, shift.
 * The 64-bit product is made from halves; nothing overflows while |sum + bias| < 2^30. */
#define HARKEN_V6M_SCALE                                                                           \
    "push {r4-r7, lr}\n"                                                                           \
    "mov lr, r3\n"                                                                                 \
    HARKEN_V6M_SET("r3", "ZERO_POINT") "mov r12, r3\n"                                             \
    "1: ldm r0!, {r3}; ldm r2!, {r4, r5}; adds r3, r4\n"                                           \
    ".if ZERO_POINT == -128; ble 4f; .endif\n"                                                     \
    "sxth r4, r3; subs r3, r4; asrs r3, #16\n"              /* the sum is 2^16 r3 + r4 */          \
    "uxth r6, r5; muls r6, r4; asrs r6, #16\n"                                                     \
    "uxth r7, r5; muls r7, r3; adds r6, r7\n"                                                      \
    "lsrs r5, #16; muls r4, r5; adds r6, r4\n"                                                     \
    "muls r3, r5; asrs r6, #15; adcs r6, r3; adds r3, r6\n" /* the rounded product over 2^31 */    \
    HARKEN_V6M_NUDGE("r3", "r4")                                                                   \
    "ldm r2!, {r5}; mov r4, r12\n"                                                                 \
    ".if SHIFTED; asrs r3, r5; adcs r3, r4; .else; adds r3, r4; .endif\n"                          \
    ".if ZERO_POINT == -128; cmp r3, #127; bgt 3f\n"                                               \
    ".else; sxtb r4, r3; cmp r4, r3; bne 3f\n"                                                     \
    ".endif\n"                                                                                     \
    "2: strb r3, [r1]; adds r1, #1; cmp r1, lr; bne 1b\n"                                          \
    "pop {r4-r7, pc}\n"                                                                            \
    "3:" HARKEN_V6M_SATURATE("r3", "r4") "b 2b\n"                                                  \
    "4: mov r3, r12; adds r2, #4\n"                         /* a ReLU's zero */                    \
    "strb r3, [r1]; adds r1, #1; cmp r1, lr; bne 1b\n"                                             \
    "pop {r4-r7, pc}\n"
/* clang-format on */

#endif
