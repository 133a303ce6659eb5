/* The DSP kernels that have no weights: pools, addition and copies. */
#ifndef HARKEN_KERNEL_DSP_STREAM_H
#define HARKEN_KERNEL_DSP_STREAM_H

#include "harken_kernel_dsp_assembly.h"
#include "harken_kernel_sliding.h"

HARKEN_INLINE int32_t harken_dsp_max_bytes(int32_t a, int32_t b) {
    int32_t highest;
    __asm__("ssub8 %0, %1, %2\n sel %0, %1, %2" : "=&r"(highest) : "r"(a), "r"(b) : "cc");
    return highest;
}

/* Of a group of four channels, the last of which steps back to end with the last channel. */
HARKEN_INLINE int32_t harken_dsp_first_channel(const harken_window_t *window, int32_t next) {
    return window->channels % 4 && next + 4 > window->channels ? window->channels - 4 : next;
}

HARKEN_INLINE int32_t harken_dsp_max_of_patch(const harken_window_t *window, const int8_t *patch) {
    int32_t highest = harken_load32(patch);
    HARKEN_UNROLL(8)
    for (int32_t column = 1; column < window->columns; ++column) {
        highest =
            harken_dsp_max_bytes(highest, harken_load32(harken_tap(window, patch, 0, column)));
    }
    for (int32_t row = 1; row < window->rows; ++row) {
        HARKEN_UNROLL(8)
        for (int32_t column = 0; column < window->columns; ++column) {
            int32_t word = harken_load32(harken_tap(window, patch, row, column));
            highest = harken_dsp_max_bytes(highest, word);
        }
    }
    return highest;
}

/* At least four channels. */
HARKEN_INLINE void harken_dsp_max_pool(const harken_window_t *window, const int8_t *input,
                                       int8_t *output) {
    HARKEN_UNROLL(1)
    for (int32_t y = 0; y < window->height; ++y) {
        HARKEN_UNROLL(1)
        for (int32_t x = 0; x < window->width; ++x, output += window->channels) {
            const int8_t *patch = harken_patch(window, input, y, x);
            HARKEN_UNROLL(2)
            for (int32_t next = 0; next < window->channels; next += 4) {
                int32_t first = harken_dsp_first_channel(window, next);
                harken_store32(output + first, harken_dsp_max_of_patch(window, patch + first));
            }
        }
    }
}

/* Adds four channels over up to 256 taps, so that each sum fits a halfword. */
HARKEN_INLINE void harken_dsp_add_taps(const harken_window_t *window, const int8_t *patch,
                                       int32_t rows, int32_t columns, int32_t sums[4]) {
    int32_t even = 0, odd = 0;
    HARKEN_UNROLL(4)
    for (int32_t row = 0; row < rows; ++row) {
        HARKEN_UNROLL(8)
        for (int32_t column = 0; column < columns; ++column) {
            int32_t word = harken_load32(harken_tap(window, patch, row, column));
            even = harken_sxtab16(even, word), odd = harken_sxtab16_ror8(odd, word);
        }
    }
    sums[0] += (int16_t)even, sums[1] += (int16_t)odd, sums[2] += even >> 16, sums[3] += odd >> 16;
}

HARKEN_INLINE void harken_dsp_sum_patch(const harken_window_t *window, const int8_t *patch,
                                        int32_t sums[4]) {
    if (window->rows * window->columns <= 256) {
        harken_dsp_add_taps(window, patch, window->rows, window->columns, sums);
        return;
    }
    HARKEN_UNROLL(1)
    for (int32_t row = 0; row < window->rows; ++row) {
        int32_t whole = window->columns / 256 * 256;
        HARKEN_UNROLL(1)
        for (int32_t column = 0; column < whole; column += 256) {
            harken_dsp_add_taps(window, harken_tap(window, patch, row, column), 1, 256, sums);
        }
        const int8_t *rest = harken_tap(window, patch, row, whole);
        harken_dsp_add_taps(window, rest, 1, window->columns - whole, sums);
    }
}

/* A sum pool or, if `scale` is null, an average pool. At least four channels. */
HARKEN_INLINE void harken_dsp_sum_pool(const harken_window_t *window, const int8_t *input,
                                       int8_t *output, const harken_scale_t *scale,
                                       const int32_t *divisors) {
    HARKEN_UNROLL(1)
    for (int32_t y = 0; y < window->height; ++y) {
        HARKEN_UNROLL(1)
        for (int32_t x = 0; x < window->width; ++x, output += window->channels) {
            const int8_t *patch = harken_patch(window, input, y, x);
            HARKEN_UNROLL(1)
            for (int32_t next = 0; next < window->channels; next += 4) {
                int32_t first = harken_dsp_first_channel(window, next), sums[4] = {0};
                const int8_t *from = patch + first;
                int8_t *to = output + first;
                HARKEN_OPAQUE(from);
                HARKEN_OPAQUE(to);
                harken_dsp_sum_patch(window, from, sums);
                HARKEN_UNROLL(4)
                for (int32_t i = 0; i < 4; ++i) {
                    to[i] = scale
                                ? harken_scaled(scale, sums[i])
                                : harken_average(window, sums[i], divisors[y * window->width + x]);
                }
            }
        }
    }
}

/* clang-format off */

/* Registers: r0 a, r3 b, r2 output, r4-r6 the factors and offset, r7 and r8 counters. */
#define HARKEN_DSP_ADD_RUN(count)                                                                  \
    ".set .Lharken_i, 0\n .rept " count "\n"                                                       \
    "ldrsb r1, [r0, #(.Lharken_i * %c[a_step])]\n ldrsb r12, [r3, #(.Lharken_i * %c[b_step])]\n"   \
    "mla r1, r1, r4, r6\n mla r1, r12, r5, r1\n ssat r1, #8, r1, asr #%c[shift]\n"                 \
    "strb r1, [r2, #.Lharken_i]\n"                                                                 \
    ".set .Lharken_i, .Lharken_i + 1\n .endr\n"

/* Defines harken_linear_add for `rows` runs of `count`; `linear` is a, b, offset. The runs of the
 * output are adjacent, those of the inputs start `a_row_step` and `b_row_step` apart. */
#define HARKEN_DSP_LINEAR_ADD(name, rows_, count_, a_row_step, a_step_, b_row_step, b_step_, shift_)\
    HARKEN_NOINLINE void name(const int8_t *a, const int32_t *linear, int8_t *output,              \
                              const int8_t *b) {                                                   \
        HARKEN_DSP_BODY(a, linear, output, (int32_t)b,                                             \
            "ldm r1, {r4-r6}\n movs r7, #0\n" HARKEN_DSP_ADVANCE("r7", "%c[rows]")                 \
            "1: .if %c[loops]\n mov r8, r2\n" HARKEN_DSP_ADVANCE("r8", "8 * %c[loops]")            \
            "2:\n" HARKEN_DSP_ADD_RUN("8")                                                         \
            "adds r0, #(8 * %c[a_step])\n adds r3, #(8 * %c[b_step])\n adds r2, #8\n"              \
            "cmp r2, r8\n bne 2b\n .endif\n"                                                       \
            HARKEN_DSP_ADD_RUN("%c[rest]") HARKEN_DSP_ADVANCE("r2", "%c[rest]")                    \
            HARKEN_DSP_ADVANCE("r0", "%c[a_row] - 8 * %c[loops] * %c[a_step]")                     \
            HARKEN_DSP_ADVANCE("r3", "%c[b_row] - 8 * %c[loops] * %c[b_step]")                     \
            "subs r7, #1\n bne 1b\n",                                                              \
            [rows] "i"(rows_), [loops] "i"((count_) > 20 ? (count_) / 8 : 0),                      \
            [rest] "i"((count_) > 20 ? (count_) % 8 : (count_)), [a_row] "i"(a_row_step),          \
            [a_step] "i"(a_step_), [b_row] "i"(b_row_step), [b_step] "i"(b_step_),                 \
            [shift] "i"(shift_));                                                                  \
    }

/* clang-format on */

#define HARKEN_DSP_EIGHT_WORDS "{r2-r6, r8, r10, r12}\n"
#define HARKEN_DSP_MOVE_32 "ldm %1!, " HARKEN_DSP_EIGHT_WORDS "stm %0!, " HARKEN_DSP_EIGHT_WORDS
#define HARKEN_DSP_MOVE(text)                                                                      \
    __asm__ volatile(text                                                                          \
                     : "+r"(to), "+r"(from)                                                        \
                     :                                                                             \
                     : "r2", "r3", "r4", "r5", "r6", "r8", "r10", "r12", "memory")

/* Upwards through memory, so the source may overlap from above. */
HARKEN_INLINE void harken_dsp_copy(const int8_t *from, int8_t *to, int32_t count, int aligned) {
    if (aligned) {
        HARKEN_UNROLL(1)
        for (const int8_t *end = to + count / 128 * 128; to != end;) {
            HARKEN_DSP_MOVE(
                HARKEN_DSP_MOVE_32 HARKEN_DSP_MOVE_32 HARKEN_DSP_MOVE_32 HARKEN_DSP_MOVE_32);
        }
        HARKEN_UNROLL(3)
        for (int32_t i = 0; i < count % 128 / 32; ++i) {
            HARKEN_DSP_MOVE(HARKEN_DSP_MOVE_32);
        }
        count %= 32;
    }
    HARKEN_UNROLL(8)
    for (int32_t i = 0; i < count / 4; ++i) {
        int32_t word = harken_load32(from + 4 * i);
        HARKEN_OPAQUE(word); /* or the loop may become a call to memmove */
        harken_store32(to + 4 * i, word);
    }
    for (int32_t i = count / 4 * 4; i < count; ++i) {
        to[i] = from[i];
    }
}

/* `to` is aligned. */
HARKEN_INLINE void harken_dsp_fill(int8_t *to, int8_t value, int32_t count) {
    const uint32_t word = (uint8_t)value * 0x01010101u;
    int8_t *end = to + count / 64 * 64;
    if (count >= 64) {
        __asm__ volatile("mov r2, %2\n mov r3, %2\n mov r4, %2\n mov r5, %2\n"
                         "1: stm %0!, {r2-r5}\n stm %0!, {r2-r5}\n"
                         "stm %0!, {r2-r5}\n stm %0!, {r2-r5}\n"
                         "cmp %0, %1\n bne 1b"
                         : "+&r"(to)
                         : "r"(end), "r"(word)
                         : "r2", "r3", "r4", "r5", "cc", "memory");
    }
    harken_memset(end, value, (size_t)count % 64);
}

#endif
