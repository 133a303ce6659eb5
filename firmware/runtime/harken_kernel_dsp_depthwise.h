/* Depthwise convolution with the DSP instructions: four channels by two taps at a time.
 *
 * Packed, for each four channels: their biases, their weights, their scales. The compact form has
 * byte weights, four doubled multipliers and a word of shifts. The fast form, for layers of many
 * pixels, has halfword weights, and a doubled multiplier and a factor for each channel. */
#ifndef HARKEN_KERNEL_DSP_DEPTHWISE_H
#define HARKEN_KERNEL_DSP_DEPTHWISE_H

#include "harken_kernel_dsp_assembly.h"

/* clang-format off */

/* Registers: r0 input, r1 packed, r2 output, r3-r6 sums, r7-r10 weights, r11, r12 and lr inputs.
 * The assembler counts taps in .Lharken_tap, and how far r0 has moved in .Lharken_moved. */
#define HARKEN_DSP_LOAD_TAP(reg)                                                                   \
    ".set .Lharken_at, (.Lharken_tap / %c[columns] * %c[row_step]"                                 \
    " + .Lharken_tap %% %c[columns] * %c[column_step] - .Lharken_moved)\n"                         \
    ".if (.Lharken_at < -255) || (.Lharken_at > 4095)\n"                                           \
    HARKEN_DSP_ADVANCE("r0", ".Lharken_at")                                                        \
    ".set .Lharken_moved, .Lharken_moved + .Lharken_at\n .set .Lharken_at, 0\n"                    \
    ".endif\n"                                                                                     \
    "ldr " reg ", [r0, #.Lharken_at]\n"                                                            \
    ".set .Lharken_tap, .Lharken_tap + 1\n"

/* The first weights arrive together with the biases. */
#define HARKEN_DSP_LOAD_WEIGHTS(registers)                                                         \
    ".if .Lharken_tap\n ldm r1!, {" registers "}\n"                                                \
    ".else\n ldm r1!, {r3-r6, " registers "}\n .endif\n"

#define HARKEN_DSP_TWO_TAPS                                                                        \
    ".if %c[fast]\n" HARKEN_DSP_LOAD_WEIGHTS("r7-r10") ".else\n" HARKEN_DSP_LOAD_WEIGHTS("r8, r10")\
    "sxtb16 r7, r8\n sxtb16 r8, r8, ror #8\n sxtb16 r9, r10\n sxtb16 r10, r10, ror #8\n"           \
    ".endif\n"                                                                                     \
    HARKEN_DSP_LOAD_TAP("r11") HARKEN_DSP_LOAD_TAP("r12")                                          \
    "pkhbt lr, r11, r12, lsl #16\n pkhtb r12, r12, r11, asr #16\n"                                 \
    "sxtb16 r11, lr\n smlad r3, r11, r7, r3\n sxtb16 r11, lr, ror #8\n smlad r4, r11, r8, r4\n"    \
    "sxtb16 r11, r12\n smlad r5, r11, r9, r5\n sxtb16 r11, r12, ror #8\n smlad r6, r11, r10, r6\n"

#define HARKEN_DSP_ONE_TAP                                                                         \
    ".if %c[fast]\n" HARKEN_DSP_LOAD_WEIGHTS("r7, r8") ".else\n"                                   \
    ".if .Lharken_tap == 0\n ldm r1!, {r3-r6}\n .endif\n"                                          \
    "ldr r8, [r1], #4\n sxtb16 r7, r8\n sxtb16 r8, r8, ror #8\n"                                   \
    ".endif\n"                                                                                     \
    HARKEN_DSP_LOAD_TAP("r12")                                                                     \
    "sxtb16 r11, r12\n smlabb r3, r11, r7, r3\n smlatt r5, r11, r7, r5\n"                          \
    "sxtb16 r11, r12, ror #8\n smlabb r4, r11, r8, r4\n smlatt r6, r11, r8, r6\n"

#define HARKEN_DSP_TWO_CHANNELS(a, b)                                                              \
    "ldm r1!, {r7-r10}\n"                                                                          \
    HARKEN_DSP_MULTIPLY(a, "r7") HARKEN_DSP_DIVIDE(a, "r8", "r12")                                 \
    HARKEN_DSP_MULTIPLY(b, "r9") HARKEN_DSP_DIVIDE(b, "r10", "r12")

/* Defines the kernel for a line of pixels; the arguments are as in harken_window_t. If the channels
 * do not fill the last group of four, it steps back and overlaps the one before.
 *
 * Packed starts with the zero point and the bytes of the whole groups.
 * Stack: zero point, end of whole groups, first group, end of output. */
#define HARKEN_DSP_DEPTHWISE(name, rows_, columns_, channels_, x_step_, row_step_, column_step_,   \
                             fast_, untipped_)                                                     \
    HARKEN_NOINLINE void name(const int8_t *input, const int32_t *packed, int8_t *output,          \
                              int32_t output_bytes) {                                              \
        HARKEN_DSP_BODY(input, packed, output, output_bytes,                                       \
            "adds r7, r2, r3\n ldm r1!, {r4, r5}\n add r5, r1\n mov r6, r1\n push {r4-r7}\n"       \
            ".set .Lharken_tap, 0\n .set .Lharken_moved, 0\n"                                      \
            "1: .rept %c[taps] / 2\n" HARKEN_DSP_TWO_TAPS ".endr\n"                                \
            ".if %c[taps] & 1\n" HARKEN_DSP_ONE_TAP ".endif\n"                                     \
            "ldrd r12, lr, [sp]\n"                                                                 \
            ".if %c[fast]\n"                                                                       \
            HARKEN_DSP_TWO_CHANNELS("r3", "r4") HARKEN_DSP_TWO_CHANNELS("r5", "r6")                \
            "strb r4, [r2, #1]\n strb r5, [r2, #2]\n strb r6, [r2, #3]\n strb r3, [r2], #4\n"      \
            ".else\n"                                                                              \
            "ldm r1!, {r7-r11}\n"                                                                  \
            HARKEN_DSP_MULTIPLY("r3", "r7") HARKEN_DSP_MULTIPLY("r4", "r8")                        \
            HARKEN_DSP_MULTIPLY("r5", "r9") HARKEN_DSP_MULTIPLY("r6", "r10")                       \
            HARKEN_DSP_STORE_FOUR("r3", "r4", "r5", "r6", "r11", "r12", "r2")                      \
            ".endif\n"                                                                             \
            HARKEN_DSP_ADVANCE("r0", "4 - .Lharken_moved")                                         \
            "cmp r1, lr\n blo 1b\n"                                                                \
            ".if %c[back]\n"                                                                       \
            "bhi 2f\n subs r0, #%c[back]\n subs r2, #%c[back]\n b 1b\n"                            \
            ".endif\n"                                                                             \
            "2:\n" HARKEN_DSP_ADVANCE("r0", "%c[onward]")                                          \
            "ldrd r1, r3, [sp, #8]\n cmp r2, r3\n bne 1b\n"                                        \
            "add sp, #16\n",                                                                       \
            [taps] "i"((rows_) * (columns_)), [columns] "i"(columns_), [row_step] "i"(row_step_),  \
            [column_step] "i"(column_step_), [onward] "i"((x_step_) - (channels_)),                \
            [back] "i"(-(channels_) & 3), [fast] "i"(fast_), [untipped] "i"(untipped_));           \
    }

/* clang-format on */

#endif
