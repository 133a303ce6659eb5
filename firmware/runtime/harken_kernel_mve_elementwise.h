/* Helium kernels over runs of elements. Their loops are tail-predicated: they touch no byte past
 * the end of a run. */
#ifndef HARKEN_KERNEL_MVE_ELEMENTWISE_H
#define HARKEN_KERNEL_MVE_ELEMENTWISE_H

#include "harken_kernel_mve_steps.h"

/* clang-format off */
/* (a, output, b): `combine` makes q0 from four of a in q0 and four of b in q1, for ROWS runs of
 * COUNT elements. If BROADCAST, b has one value a run. */
#define HARKEN_MVE_BINARY(combine)                                                                 \
    "WALKED = (COUNT + 3) / 4 * 4\n"                                                               \
    HARKEN_MVE_SET("r8", "COUNT")                                                                  \
    HARKEN_MVE_REPEAT("ROWS", "1", 7,                                                              \
        ".if BROADCAST; ldrsb lr, [r2]; vdup.32 q1, lr; .endif\n"                                  \
        "dlstp.32 lr, r8\n"                                                                        \
        "1: vldrb.s32 q0, [r0], #4\n"                                                              \
        ".if !BROADCAST; vldrb.s32 q1, [r2], #4; .endif\n"                                         \
        combine                                                                                    \
        HARKEN_MVE_SATURATE("q0")                                                                  \
        "vstrb.32 q0, [r1], #4\n"                                                                  \
        "letp lr, 1b\n"                                                                            \
        HARKEN_MVE_ADVANCE("r0", "A_STEP - WALKED")                                                \
        HARKEN_MVE_ADVANCE("r1", "OUTPUT_STEP - WALKED")                                           \
        HARKEN_MVE_ADVANCE("r2", "B_STEP - WALKED * (1 - BROADCAST)"))

#define HARKEN_MVE_LINEAR_ADD                                                                      \
    "push {r4-r8, lr}\n"                                                                           \
    HARKEN_MVE_SET("r3", "A_FACTOR") "vdup.32 q2, r3\n"                                            \
    HARKEN_MVE_SET("r3", "B_FACTOR")                                                               \
    HARKEN_MVE_SET("r4", "OFFSET")                                                                 \
    HARKEN_MVE_SET("r12", "-SHIFT")                                                                \
    HARKEN_MVE_BINARY("vmlas.s32 q0, q2, r4; vmla.s32 q0, q1, r3; vshl.s32 q0, r12\n")             \
    "pop {r4-r8, pc}\n"

#define HARKEN_MVE_PRODUCT                                                                         \
    "push {r4-r8, lr}\n"                                                                           \
    HARKEN_MVE_SET("r3", "A_ZERO")                                                                 \
    HARKEN_MVE_SET("r4", "B_ZERO")                                                                 \
    HARKEN_MVE_SET("r5", "MULTIPLIER")                                                             \
    HARKEN_MVE_SET("r6", "-SHIFT")                                                                 \
    HARKEN_MVE_SET("r12", "ZERO_POINT")                                                            \
    HARKEN_MVE_BINARY(                                                                             \
        "vsub.i32 q0, q0, r3; vsub.i32 q2, q1, r4; vmul.i32 q0, q0, q2\n"                          \
        "vqrdmulh.s32 q0, q0, r5\n"                                                                \
        HARKEN_MVE_NUDGE("q0", "q2")                                                               \
        "vrshl.s32 q0, r6; vadd.i32 q0, q0, r12\n")                                                \
    "pop {r4-r8, pc}\n"
/* clang-format on */

/* Runs `body` on `count` bytes, 16 at a time. It may use q0 and q1, and `value`. */
#define HARKEN_MVE_BYTES(before, body, from, to, count, value)                                     \
    __asm__ volatile(before "dlstp.8 lr, %2\n1: " body "\nvstrb.8 q0, [%1], #16\nletp lr, 1b"      \
                     : "+&r"(from), "+&r"(to)                                                      \
                     : "r"(count), "r"(value)                                                      \
                     : "q0", "q1", "lr", "memory")

/* The two may overlap if `to` is the lower. */
HARKEN_INLINE void harken_mve_copy(const int8_t *from, int8_t *to, int32_t count) {
    HARKEN_MVE_BYTES("", "vldrb.u8 q0, [%0], #16", from, to, count, count);
}

HARKEN_INLINE void harken_mve_fill(int32_t value, int8_t *to, int32_t count) {
    const int8_t *unused = to;
    HARKEN_MVE_BYTES("vdup.8 q0, %3\n", "", unused, to, count, value);
}

HARKEN_INLINE void harken_mve_look_up(const int8_t *table, const int8_t *from, int8_t *to,
                                      int32_t count) {
    HARKEN_MVE_BYTES("", "vldrb.u8 q1, [%0], #16\nvldrb.u8 q0, [%3, q1]", from, to, count, table);
}

#endif
