/* A line of WIDTH pixels of a convolution on Helium: (input, output, constants, work).
 *
 * The end of a pixel's patch stays in up to six vectors while all the filters pass by, four at a
 * time, so 16 products cost a load and a multiply. The constants are in the order of use: for each
 * four filters their biases, their weights in turns of 16 each, multipliers and shifts.
 *
 * r0 input   r1 output   r2 constants   r3 the patch   r5 next constant   r7 next input
 * r4, r6, r8, r10 sums   r12 zero point   q2 to q7 the held part of the patch */
#ifndef HARKEN_KERNEL_MVE_CONVOLVE_H
#define HARKEN_KERNEL_MVE_CONVOLVE_H

#include "harken_kernel_mve_steps.h"

/* clang-format off */
/* Puts ROWS x COLUMNS runs of CHANNELS bytes side by side. It may write 15 bytes more. */
#define HARKEN_MVE_GATHER                                                                          \
    "FULL = (CHANNELS - 1) / 16\n"                                                                 \
    "mov r7, r0; mov r5, r3\n"                                                                     \
    HARKEN_MVE_REPEAT("ROWS", "1", 4,                                                              \
        HARKEN_MVE_REPEAT("COLUMNS", "6", 6,                                                       \
            HARKEN_MVE_REPEAT_INNER("FULL", "2",                                                   \
                "vldrb.u8 q0, [r7], #16; vstrb.8 q0, [r5], #16\n")                                 \
            HARKEN_MVE_LOAD("q0", "r7", "COLUMN_STEP - 16 * FULL")                                 \
            "vstrb.8 q0, [r5], #(CHANNELS - 16 * FULL)\n")                                         \
        HARKEN_MVE_ADVANCE("r7", "ROW_STEP - COLUMNS * COLUMN_STEP"))

/* The last vector is zero past the end of the patch, so the weights need no padding. */
#define HARKEN_MVE_HOLD                                                                            \
    ".if STREAMED; mov r7, r3\n" HARKEN_MVE_ADVANCE("r7", "16 * STREAMED") ".endif\n"              \
    ".irp n, 2, 3, 4, 5, 6, 7; .if \\n - 1 <= HELD\n"                                              \
    "SUFFIXED = (\\n - 1 == HELD) && (LAST < 16)\n"                                                \
    ".if SUFFIXED && STREAMED\n"                                                                   \
    HARKEN_MVE_FIRST("LAST", "r4") "vldrbt.u8 q\\n, [r7, #(16 * \\n - 32)]\n"                      \
    ".elseif SUFFIXED\n"                                                                           \
    HARKEN_MVE_FIRST("LAST", "r4") "vldrbt.u8 q\\n, [r3, #(16 * \\n - 32)]\n"                      \
    ".elseif STREAMED; vldrb.u8 q\\n, [r7, #(16 * \\n - 32)]\n"                                    \
    ".else; vldrb.u8 q\\n, [r3, #(16 * \\n - 32)]\n"                                               \
    ".endif\n"                                                                                     \
    ".endif; .endr\n"

#define HARKEN_MVE_MULTIPLY(vector, bytes)                                                         \
    ".irp sum, 4, 6, 8, 10; .if \\sum / 2 - 2 < FILTERS\n"                                         \
    "vldrb.u8 q0, [r5], #(" bytes ")\n"                                                            \
    "vmladava.s8 r\\sum, q0, " vector "\n"                                                         \
    ".endif; .endr\n"

/* FILTERS outputs, 1 to 4. */
#define HARKEN_MVE_FILTERS                                                                         \
    "ldm r5!, {r4, r6, r8, r10}\n"                                                                 \
    ".if STREAMED; mov r7, r3; .endif\n"                                                           \
    HARKEN_MVE_REPEAT("STREAMED", "3", 11,                                                         \
        "vldrb.u8 q1, [r7], #16\n" HARKEN_MVE_MULTIPLY("q1", "16"))                                \
    ".irp n, 2, 3, 4, 5, 6, 7\n"                                                                   \
    ".if \\n - 1 < HELD\n" HARKEN_MVE_MULTIPLY("q\\n", "16")                                       \
    ".elseif \\n - 1 == HELD\n" HARKEN_MVE_MULTIPLY("q\\n", "LAST")                                \
    ".endif; .endr\n"                                                                              \
    "vmov q1[2], q1[0], r4, r8\n"                                                                  \
    "vmov q1[3], q1[1], r6, r10\n"                                                                 \
    HARKEN_MVE_SCALE("q1", "q0")                                                                   \
    "vadd.i32 q1, q1, r12\n"                                                                       \
    HARKEN_MVE_SATURATE("q1")                                                                      \
    ".if FILTERS == 4; vstrb.32 q1, [r1], #4\n"                                                    \
    ".else\n" HARKEN_MVE_FIRST("4 * FILTERS", "r4") "vstrbt.32 q1, [r1], #FILTERS\n"               \
    ".endif\n"

#define HARKEN_MVE_CONVOLVE                                                                        \
    "DEPTH = ROWS * COLUMNS * CHANNELS\n"                                                          \
    "HELD = (DEPTH + 15) / 16\n"                                                                   \
    "LAST = DEPTH + 16 - 16 * HELD\n"                                                              \
    "STREAMED = 0\n"                                                                               \
    ".if HELD > 6; STREAMED = HELD - 6; HELD = 6; .endif\n"                                        \
    "push {r4-r11, lr}\n"                                                                          \
    ".if HELD > 2; vpush {d8-d15}; .endif\n"                                                       \
    HARKEN_MVE_SET("r12", "ZERO_POINT")                                                            \
    HARKEN_MVE_REPEAT("WIDTH", "1", 9,                                                             \
        ".if DEPTH > CHANNELS\n" HARKEN_MVE_GATHER ".else; mov r3, r0; .endif\n"                   \
        HARKEN_MVE_HOLD                                                                            \
        "mov r5, r2\n"                                                                             \
        "FILTERS = 4\n"                                                                            \
        HARKEN_MVE_REPEAT_INNER("OUTPUTS / 4", "1", HARKEN_MVE_FILTERS)                            \
        "FILTERS = OUTPUTS % 4\n"                                                                  \
        ".if FILTERS\n" HARKEN_MVE_FILTERS ".endif\n"                                              \
        HARKEN_MVE_ADVANCE("r0", "X_STEP"))                                                        \
    ".if HELD > 2; vpop {d8-d15}; .endif\n"                                                        \
    "pop {r4-r11, pc}\n"
/* clang-format on */

#endif
