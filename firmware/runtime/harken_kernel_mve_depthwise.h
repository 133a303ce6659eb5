/* A line of WIDTH pixels of a depthwise convolution or a pool on Helium, 16 channels at a time:
 * (input, output, constants).
 *
 * Widening takes every other lane, so q4 to q7 sum the channels that are 0, 2, 1 and 3 modulo 4,
 * and narrowing puts them back in order. The constants of 16 channels are those four vectors of
 * biases, the weights tap by tap (if WEIGHTED), then multipliers and shifts for each vector.
 *
 * r0 input   r1 output   r2 constants   r3 channels left   r5 next constant   r6 2^15
 * r12 zero point   q0, q1 halfword products of the even and the odd channels */
#ifndef HARKEN_KERNEL_MVE_DEPTHWISE_H
#define HARKEN_KERNEL_MVE_DEPTHWISE_H

#include "harken_kernel_mve_steps.h"

/* clang-format off */
/* For every 16 channels of every pixel: `begin`, `row` for each row, `end`; then stores q4. */
#define HARKEN_MVE_SLIDE(begin, row, end)                                                          \
    "BLOCKS = (CHANNELS + 15) / 16\n"                                                              \
    HARKEN_MVE_REPEAT("WIDTH", "1", 9,                                                             \
        "mov r5, r2\n"                                                                             \
        ".if CHANNELS % 16\n" HARKEN_MVE_SET("r3", "CHANNELS") ".endif\n"                          \
        HARKEN_MVE_REPEAT("BLOCKS", "1", 8,                                                        \
            begin                                                                                  \
            HARKEN_MVE_REPEAT("ROWS", "2", 7,                                                      \
                row HARKEN_MVE_ADVANCE("r0", "ROW_STEP - COLUMNS * COLUMN_STEP"))                  \
            end                                                                                    \
            ".if CHANNELS % 16; vctp.8 r3; subs r3, #16; vpst; vstrbt.8 q4, [r1], #16\n"           \
            ".else; vstrb.8 q4, [r1], #16\n"                                                       \
            ".endif\n"                                                                             \
            HARKEN_MVE_ADVANCE("r0", "16 - ROWS * ROW_STEP"))                                      \
        HARKEN_MVE_ADVANCE("r0", "X_STEP - 16 * BLOCKS")                                           \
        HARKEN_MVE_ADVANCE("r1", "CHANNELS - 16 * BLOCKS"))

#define HARKEN_MVE_FIRST_TAP                                                                       \
    HARKEN_MVE_LOAD("q1", "r0", "COLUMN_STEP")                                                     \
    ".if WEIGHTED\n"                                                                               \
    "vldrb.u8 q2, [r5], #16\n"                                                                     \
    "vmullb.s8 q0, q1, q2\n"                                                                       \
    "vmullt.s8 q1, q1, q2\n"                                                                       \
    ".else\n"                                                                                      \
    "vmovlb.s8 q0, q1\n"                                                                           \
    "vmovlt.s8 q1, q1\n"                                                                           \
    ".endif\n"

/* Two products fit a halfword, since no weight is -128. No register is left to keep the weights. */
#define HARKEN_MVE_SECOND_TAP                                                                      \
    HARKEN_MVE_LOAD("q3", "r0", "COLUMN_STEP")                                                     \
    ".if WEIGHTED; vldrb.u8 q2, [r5]; vmullb.s8 q2, q3, q2\n"                                      \
    ".else; vmovlb.s8 q2, q3\n"                                                                    \
    ".endif\n"                                                                                     \
    "vadd.i16 q0, q0, q2\n"                                                                        \
    ".if WEIGHTED; vldrb.u8 q2, [r5], #16; vmullt.s8 q2, q3, q2\n"                                 \
    ".else; vmovlt.s8 q2, q3\n"                                                                    \
    ".endif\n"                                                                                     \
    "vadd.i16 q1, q1, q2\n"

/* The high half of a word times 2^15, doubled, is its top halfword: one instruction adds that. */
#define HARKEN_MVE_ACCUMULATE                                                                      \
    "vqdmlah.s32 q5, q0, r6\n"                                                                     \
    "vmovlb.s16 q0, q0\n"                                                                          \
    "vqdmlah.s32 q7, q1, r6\n"                                                                     \
    "vadd.i32 q4, q4, q0\n"                                                                        \
    "vmovlb.s16 q1, q1\n"                                                                          \
    "vadd.i32 q6, q6, q1\n"

#define HARKEN_MVE_NARROW                                                                          \
    HARKEN_MVE_SCALE("q4", "q0")                                                                   \
    HARKEN_MVE_SCALE("q5", "q0")                                                                   \
    HARKEN_MVE_SCALE("q6", "q0")                                                                   \
    HARKEN_MVE_SCALE("q7", "q0")                                                                   \
    "vqmovnb.s32 q4, q4; vqmovnt.s32 q4, q5; vqadd.s16 q4, q4, r12\n"                              \
    "vqmovnb.s32 q6, q6; vqmovnt.s32 q6, q7; vqadd.s16 q6, q6, r12\n"                              \
    "vqmovnb.s16 q4, q4; vqmovnt.s16 q4, q6\n"

#define HARKEN_MVE_DEPTHWISE                                                                       \
    "push {r4-r9, lr}; vpush {d8-d15}\n"                                                           \
    "mov r6, #0x8000\n"                                                                            \
    "movw r12, #(ZERO_POINT & 0xFFFF)\n"                                                           \
    HARKEN_MVE_SLIDE(                                                                              \
        ".irp n, 4, 5, 6, 7; vldrw.u32 q\\n, [r5], #16; .endr\n",                                  \
        HARKEN_MVE_REPEAT_INNER("COLUMNS / 2", "2",                                                \
            HARKEN_MVE_FIRST_TAP HARKEN_MVE_SECOND_TAP HARKEN_MVE_ACCUMULATE)                      \
        ".if COLUMNS % 2\n" HARKEN_MVE_FIRST_TAP HARKEN_MVE_ACCUMULATE ".endif\n",                 \
        HARKEN_MVE_NARROW)                                                                         \
    "vpop {d8-d15}; pop {r4-r9, pc}\n"

#define HARKEN_MVE_MAX_POOL                                                                        \
    "push {r4-r9, lr}; vpush {d8-d9}\n"                                                            \
    HARKEN_MVE_SLIDE(                                                                              \
        "vmov.i8 q4, #0x80\n",                                                                     \
        HARKEN_MVE_REPEAT_INNER("COLUMNS", "4",                                                    \
            HARKEN_MVE_LOAD("q0", "r0", "COLUMN_STEP") "vmax.s8 q4, q4, q0\n"),                    \
        "")                                                                                        \
    "vpop {d8-d9}; pop {r4-r9, pc}\n"
/* clang-format on */

#endif
