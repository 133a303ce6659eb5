/* Convolutions and dense layers with the DSP instructions.
 *
 * A patch is first widened to pairs of int16. The weights of two filters share each halfword, as
 * 256 a + b, so one SMLAD sums 256 A + B and, after one SXTB16, a second sums B: four products for
 * three instructions, at a byte a weight. The compiler checks that 256 A fits int32.
 *
 * Where the filters do not fill the last group, that group steps back and overlaps the one before.
 */
#ifndef HARKEN_KERNEL_DSP_CONVOLVE_H
#define HARKEN_KERNEL_DSP_CONVOLVE_H

#include "harken_kernel_dsp_assembly.h"
#include "harken_kernel_sliding.h"

/* clang-format off */

#define HARKEN_DSP_TWO_FILTERS(high, low, weights, inputs)                                         \
    "smlad " high ", " weights ", " inputs ", " high "\n"                                          \
    "sxtb16 " weights ", " weights "\n"                                                            \
    "smlad " low ", " weights ", " inputs ", " low "\n"

#define HARKEN_DSP_EIGHT_INPUTS(high, low)                                                         \
    "ldm r1!, {r10, r11, r12, lr}\n"                                                               \
    HARKEN_DSP_TWO_FILTERS(high, low, "r10", "r6") HARKEN_DSP_TWO_FILTERS(high, low, "r11", "r7")  \
    HARKEN_DSP_TWO_FILTERS(high, low, "r12", "r8") HARKEN_DSP_TWO_FILTERS(high, low, "lr", "r9")

/* One pixel, four filters at a time, for any depth: the loop is eight blocks of eight inputs, and
 * is entered part of the way down. `finish` gets 256 A0, B0, 256 A1, B1 in r2 to r5.
 *
 * Packed: blocks, zero point, bytes of the whole groups, the step back; then the groups.
 * Stack: inputs, four zeros, entry, end of inputs, zero point, end of whole groups, output, back. */
#define HARKEN_DSP_ONE_PIXEL(finish)                                                               \
    "ldm r1!, {r7, r9, r10, r12}\n"                                                                \
    "add r8, r0, r7, lsl #4\n add r10, r10, r1\n mov r11, r2\n"                                    \
    "rsb r7, r7, #0\n and r7, r7, #7\n movs r6, #%c[block_bytes]\n"                                \
    "adr r5, 1f\n mla r7, r7, r6, r5\n orr r7, r7, #1\n"                                           \
    "movs r2, #0\n movs r3, #0\n movs r4, #0\n movs r5, #0\n"                                      \
    "push {r0, r2-r5, r7-r12}\n"                                                                   \
    "bx r7\n"                                                                                      \
    ".p2align 2\n"                                                                                 \
    "1: .rept 8\n"                                                                                 \
    "ldm r0!, {r6-r9}\n"                                                                           \
    HARKEN_DSP_EIGHT_INPUTS("r2", "r3") HARKEN_DSP_EIGHT_INPUTS("r4", "r5")                        \
    ".endr\n"                                                                                      \
    "ldr r6, [sp, #24]\n cmp r0, r6\n bne 1b\n"                                                    \
    "subs r2, r2, r3\n subs r4, r4, r5\n"                                                          \
    finish                                                                                         \
    "2: str r8, [sp, #36]\n cmp r1, r7\n"                                                          \
    "it lo\n ldmlo sp, {r0, r2-r5, pc}\n"                                                          \
    "bhi 3f\n"                                                                                     \
    "ldr r6, [sp, #40]\n cbz r6, 3f\n sub r8, r8, r6\n adds r7, #1\n b 2b\n"                       \
    "3: add sp, #44\n"

/* After a group's weights come four biases, four doubled multipliers and four bytes of shifts. */
HARKEN_NOINLINE void harken_dsp_one_pixel(const int32_t *wide, const int32_t *packed,
                                          int8_t *output) {
    HARKEN_DSP_BODY(wide, packed, output, 0, HARKEN_DSP_ONE_PIXEL(
        "ldm r1!, {r6-r12, lr}\n"
        "add r2, r6, r2, asr #8\n add r3, r7\n add r4, r8, r4, asr #8\n add r5, r9\n"
        HARKEN_DSP_MULTIPLY("r2", "r10") HARKEN_DSP_MULTIPLY("r3", "r11")
        HARKEN_DSP_MULTIPLY("r4", "r12") HARKEN_DSP_MULTIPLY("r5", "lr")
        "ldrd r6, r7, [sp, #28]\n ldr r8, [sp, #36]\n ldr r0, [r1], #4\n"
        HARKEN_DSP_STORE_FOUR("r2", "r3", "r4", "r5", "r0", "r6", "r8")),
        [block_bytes] "i"(27 * 4));
}

/* Adds to `sums` instead, and has only weights in its groups. */
HARKEN_NOINLINE void harken_dsp_add_sums(const int32_t *wide, const int32_t *packed,
                                         int32_t *sums) {
    HARKEN_DSP_BODY(wide, packed, sums, 0, HARKEN_DSP_ONE_PIXEL(
        "ldrd r7, r8, [sp, #32]\n ldm r8, {r9-r12}\n"
        "add r9, r9, r2, asr #8\n add r10, r3\n add r11, r11, r4, asr #8\n add r12, r5\n"
        "stm r8!, {r9-r12}\n"),
        [block_bytes] "i"(27 * 4));
}

#define HARKEN_DSP_THIRD(text) ".if %c[pixels] > 2\n" text ".endif\n"
#define HARKEN_DSP_LOAD_PAIRS                                                                      \
    ".if %c[pixels] > 2\n ldm r0!, {r8-r10}\n .else\n ldm r0!, {r8, r9}\n .endif\n"

/* A pair of inputs of each pixel. */
#define HARKEN_DSP_PAIR(weights)                                                                   \
    HARKEN_DSP_LOAD_PAIRS                                                                          \
    "smlad r2, " weights ", r8, r2\n smlad r4, " weights ", r9, r4\n"                              \
    HARKEN_DSP_THIRD("smlad r6, " weights ", r10, r6\n")                                           \
    "sxtb16 " weights ", " weights "\n"                                                            \
    "smlad r3, " weights ", r8, r3\n smlad r5, " weights ", r9, r5\n"                              \
    HARKEN_DSP_THIRD("smlad r7, " weights ", r10, r7\n")

#define HARKEN_DSP_BLOCKS(count)                                                                   \
    ".rept " count "\n ldm r1!, {r11, r12, lr}\n"                                                  \
    HARKEN_DSP_PAIR("r11") HARKEN_DSP_PAIR("r12") HARKEN_DSP_PAIR("lr") ".endr\n"

#define HARKEN_DSP_FINISH(sum, place)                                                              \
    HARKEN_DSP_MULTIPLY(sum, "r9") HARKEN_DSP_DIVIDE(sum, "r10", "r11")                            \
    "strb " sum ", " place "\n"

/* Defines a kernel of two or three pixels by two filters, for `pairs` pairs of inputs. Up to three
 * pairs come first; of the blocks of three after them, a loop takes `unrolled` at a time.
 *
 * Packed, for each two filters: the weights, then bias, doubled multiplier and factor of each.
 * Stack: zero point, output, end of whole groups, end of inputs. */
#define HARKEN_DSP_TILE(name, pixels_, pairs_, unrolled_, outputs_, untipped_)                     \
    HARKEN_NOINLINE void name(const int32_t *wide, const int32_t *packed, int8_t *output,          \
                              int32_t zero_point) {                                                \
        HARKEN_DSP_BODY(wide, packed, output, zero_point,                                          \
            "mov r4, r2\n mov r5, r1\n mov r6, r0\n"                                               \
            HARKEN_DSP_ADVANCE("r5", "%c[outputs] / 2 * (4 * %c[pairs] + 24)")                     \
            HARKEN_DSP_ADVANCE("r6", "%c[wide_bytes]")                                             \
            "push {r3-r6}\n"                                                                       \
            "1: .if %c[first] == 1\n ldr r11, [r1], #4\n"                                          \
            ".elseif %c[first] == 2\n ldm r1!, {r11, r12}\n"                                       \
            ".else\n ldm r1!, {r11, r12, lr}\n .endif\n"                                           \
            HARKEN_DSP_LOAD_PAIRS                                                                  \
            "smuad r2, r11, r8\n smuad r4, r11, r9\n" HARKEN_DSP_THIRD("smuad r6, r11, r10\n")     \
            "sxtb16 r11, r11\n"                                                                    \
            "smuad r3, r11, r8\n smuad r5, r11, r9\n" HARKEN_DSP_THIRD("smuad r7, r11, r10\n")     \
            ".if %c[first] > 1\n" HARKEN_DSP_PAIR("r12") ".endif\n"                                \
            ".if %c[first] > 2\n" HARKEN_DSP_PAIR("lr") ".endif\n"                                 \
            ".if %c[blocks] < 2 * %c[unrolled]\n" HARKEN_DSP_BLOCKS("%c[blocks]") ".else\n"        \
            HARKEN_DSP_BLOCKS("%c[blocks] %% %c[unrolled]")                                        \
            "2:\n" HARKEN_DSP_BLOCKS("%c[unrolled]")                                               \
            "ldr r8, [sp, #12]\n cmp r0, r8\n bne 2b\n"                                            \
            ".endif\n"                                                                             \
            "ldm sp, {r11, r12, lr}\n"                                                             \
            "ldm r1!, {r8-r10}\n"                                                                  \
            "subs r2, r2, r3\n add r2, r8, r2, asr #8\n subs r4, r4, r5\n add r4, r8, r4, asr #8\n"\
            HARKEN_DSP_THIRD("subs r6, r6, r7\n add r6, r8, r6, asr #8\n"                          \
                             HARKEN_DSP_FINISH("r6", "[r12, #(2 * %c[outputs])]"))                 \
            HARKEN_DSP_FINISH("r4", "[r12, #%c[outputs]]") HARKEN_DSP_FINISH("r2", "[r12], #1")    \
            "ldm r1!, {r8-r10}\n"                                                                  \
            "add r3, r8\n add r5, r8\n"                                                            \
            HARKEN_DSP_THIRD("add r7, r8\n" HARKEN_DSP_FINISH("r7", "[r12, #(2 * %c[outputs])]"))  \
            HARKEN_DSP_FINISH("r5", "[r12, #%c[outputs]]") HARKEN_DSP_FINISH("r3", "[r12], #1")    \
            HARKEN_DSP_ADVANCE("r0", "-%c[wide_bytes]")                                            \
            "str r12, [sp, #4]\n cmp r1, lr\n blo 1b\n"                                            \
            ".if %c[outputs] & 1\n"                                                                \
            "sub r12, r12, #1\n str r12, [sp, #4]\n beq 1b\n"                                      \
            ".endif\n"                                                                             \
            "add sp, #16\n",                                                                       \
            [pixels] "i"(pixels_), [pairs] "i"(pairs_), [wide_bytes] "i"(4 * (pixels_) * (pairs_)),\
            [first] "i"(((pairs_) - 1) % 3 + 1), [blocks] "i"(((pairs_) - 1) / 3),                 \
            [unrolled] "i"(unrolled_), [outputs] "i"(outputs_), [untipped] "i"(untipped_));        \
    }

/* clang-format on */

typedef void harken_dsp_tile_t(const int32_t *wide, const int32_t *packed, int8_t *output,
                               int32_t zero_point);

typedef struct {
    int8_t bytes[4];
} __attribute__((may_alias)) harken_four_bytes_t;

#define HARKEN_DSP_WORD_AT(pointer) "m"(*(const harken_four_bytes_t *)(pointer))

/* Four bytes of each pixel in turn: bytes 0 and 2 as a pair, then bytes 1 and 3. */
HARKEN_INLINE int32_t *harken_dsp_widen_word(const int8_t *const *patches, int pixels,
                                             int32_t offset, int32_t *to) {
    if (pixels == 1) {
        __asm__ volatile("ldr r3, %1\n sxtb16 r2, r3\n sxtb16 r3, r3, ror #8\n stm %0!, {r2, r3}"
                         : "+r"(to)
                         : HARKEN_DSP_WORD_AT(patches[0] + offset)
                         : "r2", "r3", "memory");
    } else if (pixels == 2) {
        __asm__ volatile("ldr r3, %1\n ldr r12, %2\n sxtb16 r1, r3\n sxtb16 r2, r12\n"
                         "sxtb16 r3, r3, ror #8\n sxtb16 r12, r12, ror #8\n stm %0!, {r1-r3, r12}"
                         : "+r"(to)
                         : HARKEN_DSP_WORD_AT(patches[0] + offset),
                           HARKEN_DSP_WORD_AT(patches[1] + offset)
                         : "r1", "r2", "r3", "r12", "memory");
    } else {
        __asm__ volatile("ldr r4, %1\n ldr r5, %2\n ldr r12, %3\n"
                         "sxtb16 r1, r4\n sxtb16 r2, r5\n sxtb16 r3, r12\n"
                         "sxtb16 r4, r4, ror #8\n sxtb16 r5, r5, ror #8\n sxtb16 r12, r12, ror #8\n"
                         "stm %0!, {r1-r5, r12}"
                         : "+r"(to)
                         : HARKEN_DSP_WORD_AT(patches[0] + offset),
                           HARKEN_DSP_WORD_AT(patches[1] + offset),
                           HARKEN_DSP_WORD_AT(patches[2] + offset)
                         : "r1", "r2", "r3", "r4", "r5", "r12", "memory");
    }
    return to;
}

HARKEN_INLINE int32_t harken_dsp_tap_offset(const harken_window_t *window, int32_t tap) {
    return tap / window->columns * window->row_step + tap % window->columns * window->column_step;
}

/* The words of one tap, four at a time. */
HARKEN_INLINE int32_t *harken_dsp_widen_tap(const int8_t *const *patches, int pixels,
                                            int32_t offset, int32_t words, int32_t *to) {
    const int8_t *at[3] = {patches[0] + offset, patches[pixels / 2] + offset,
                           patches[pixels - 1] + offset};
    HARKEN_UNROLL(1)
    for (int32_t left = words / 4; left; --left, at[0] += 16, at[1] += 16, at[2] += 16) {
        HARKEN_UNROLL(3)
        for (int pixel = 0; pixel < pixels; ++pixel) {
            HARKEN_OPAQUE(at[pixel]);
        }
        HARKEN_UNROLL(4)
        for (int32_t i = 0; i < 4; ++i) {
            to = harken_dsp_widen_word(at, pixels, 4 * i, to);
        }
    }
    HARKEN_UNROLL(4)
    for (int32_t i = 0; i < words % 4; ++i) {
        to = harken_dsp_widen_word(at, pixels, 4 * i, to);
    }
    return to;
}

/* The first `words` words of every tap, then the bytes that are left of each, one by one. */
HARKEN_INLINE void harken_dsp_widen(const harken_window_t *window, int32_t words,
                                    const int8_t *const *patches, int pixels, int32_t *to) {
    typedef int16_t __attribute__((may_alias)) half_t;
    int32_t taps = window->rows * window->columns, left = window->channels - 4 * words;
    if (pixels == 3 && taps * words <= 24) {
        HARKEN_UNROLL(24)
        for (int32_t i = 0; i < taps * words; ++i) {
            int32_t offset = harken_dsp_tap_offset(window, i / words) + 4 * (i % words);
            to = harken_dsp_widen_word(patches, pixels, offset, to);
        }
    } else {
        HARKEN_UNROLL(1)
        for (int32_t row = 0; row < window->rows; ++row) {
            HARKEN_UNROLL(1)
            for (int32_t column = 0; column < window->columns; ++column) {
                int32_t offset = row * window->row_step + column * window->column_step;
                to = harken_dsp_widen_tap(patches, pixels, offset, words, to);
            }
        }
    }
    HARKEN_UNROLL(24)
    for (int32_t i = 0; i < taps * left; ++i) {
        int32_t offset = harken_dsp_tap_offset(window, i / left) + 4 * words + i % left;
        HARKEN_UNROLL(3)
        for (int pixel = 0; pixel < pixels; ++pixel) {
            ((half_t *)to)[2 * (i / 2 * pixels + pixel) + i % 2] = patches[pixel][offset];
        }
    }
}

HARKEN_INLINE void harken_dsp_convolve(const harken_window_t *window, int32_t words,
                                       const int8_t *input, const int32_t *packed, int8_t *output,
                                       int32_t *wide) {
    HARKEN_UNROLL(1)
    for (int32_t y = 0; y < window->height; ++y) {
        HARKEN_UNROLL(1)
        for (int32_t x = 0; x < window->width; ++x, output += window->outputs) {
            const int8_t *patch = harken_patch(window, input, y, x);
            harken_dsp_widen(window, words, &patch, 1, wide);
            harken_dsp_one_pixel(wide, packed, output);
        }
    }
}

/* Pixels `begin` to `end`, a tile at a time; the last tile may overlap the one before. Packed
 * starts with the zero point. */
HARKEN_INLINE void harken_dsp_convolve_tiles(const harken_window_t *window, int32_t words,
                                             harken_dsp_tile_t *tile, uint32_t pixels,
                                             uint32_t begin, uint32_t end, const int8_t *input,
                                             const int32_t *packed, int8_t *output, int32_t *wide) {
    const uint32_t width = (uint32_t)window->width;
    const int wraps = window->height > 1 && (width % pixels || begin % pixels || end % pixels);
    const int32_t to_next_line = window->y_step - window->width * window->x_step;
    HARKEN_UNROLL(1)
    for (uint32_t next = begin; next < end; next += pixels) {
        uint32_t first = (end - begin) % pixels && next > end - pixels ? end - pixels : next;
        uint32_t y = window->height > 1 ? first / width : 0, x = first - y * width;
        const int8_t *patches[3] = {harken_patch(window, input, (int32_t)y, (int32_t)x)};
        HARKEN_UNROLL(2)
        for (uint32_t i = 1; i < pixels; ++i) {
            patches[i] =
                patches[i - 1] + (window->x_step + (wraps && x + i == width ? to_next_line : 0));
        }
        harken_dsp_widen(window, words, patches, (int)pixels, wide);
        tile(wide, packed + 1, output + first * (uint32_t)window->outputs, packed[0]);
    }
}

/* For sums too large for 256 A, or unusual scales: the patch is taken in pieces of `piece` bytes,
 * a multiple of 8, each packed for harken_dsp_add_sums. `sums` is rounded up to four filters. */
HARKEN_INLINE void harken_dsp_convolve_deep(const harken_window_t *window, const int8_t *input,
                                            int8_t *output, const harken_filters_t *filters,
                                            int32_t *sums, int8_t *gathered, int32_t piece,
                                            int32_t *wide) {
    const int32_t depth = window->rows * window->columns * window->channels;
    const int32_t filled = (window->outputs + 3) / 4 * 4;
    HARKEN_UNROLL(1)
    for (int32_t pixel = 0; pixel < window->height * window->width; ++pixel) {
        const int8_t *patch = harken_whole_patch(window, input, pixel, gathered);
        const int32_t *packed = (const int32_t *)(const void *)filters->weights;
        harken_memset(sums, 0, (size_t)filled * sizeof *sums);
        HARKEN_UNROLL(1)
        for (int32_t done = 0; done < depth; done += piece, packed += 4 + filled * piece / 4) {
            const int8_t *at = patch + done, *end = patch + depth;
            end = end - at > piece ? at + piece : end;
            HARKEN_UNROLL(1)
            for (int32_t *to = wide; at < end; at += 8) {
                to = harken_dsp_widen_word(&at, 1, 4, harken_dsp_widen_word(&at, 1, 0, to));
            }
            harken_dsp_add_sums(wide, packed, sums);
        }
        harken_scale_channels(filters, sums, output + pixel * window->outputs, window->outputs);
    }
}

/* For up to three filters, which do not repay widening. Weights: four of each filter in turn. */
HARKEN_INLINE void harken_dsp_convolve_few(const harken_window_t *window, const int8_t *input,
                                           int8_t *output, const harken_filters_t *filters,
                                           int8_t *gathered) {
    const int32_t words = (window->rows * window->columns * window->channels + 3) / 4;
    HARKEN_UNROLL(1)
    for (int32_t pixel = 0; pixel < window->height * window->width; ++pixel) {
        const int8_t *patch = harken_whole_patch(window, input, pixel, gathered);
        const harken_word_t *weights = (const harken_word_t *)(const void *)filters->weights;
        int32_t sums[3] = {0};
        HARKEN_OPAQUE(weights);
        HARKEN_UNROLL(4)
        for (int32_t i = 0; i < words; ++i, patch += 4) {
            int32_t inputs = harken_load32(patch);
            int32_t even = harken_sxtb16(inputs), odd = harken_sxtb16_ror8(inputs);
            HARKEN_UNROLL(3)
            for (int32_t filter = 0; filter < window->outputs; ++filter, ++weights) {
                sums[filter] = harken_smlad(even, harken_sxtb16(*weights), sums[filter]);
                sums[filter] = harken_smlad(odd, harken_sxtb16_ror8(*weights), sums[filter]);
            }
        }
        harken_scale_channels(filters, sums, output + pixel * window->outputs, window->outputs);
    }
}

#endif
