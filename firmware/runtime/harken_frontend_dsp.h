/* The front end's kernels for the DSP instructions. Include harken_frontend_tuned.h instead. */
#ifndef HARKEN_FRONTEND_DSP_H
#define HARKEN_FRONTEND_DSP_H

/* clang-format off */
#define HARKEN_VECTOR_REGISTERS
#define HARKEN_SAVE_REGISTERS "push {r4-r11}\n"
#define HARKEN_RESTORE_REGISTERS "pop {r4-r11}\n"

/* `out` = z * factor, rounded by the 0x8000 in lr. `spare` must differ from the other three. */
#define HARKEN_TIMES(out, z, factor, spare)                                                        \
    "smlsd " #spare ", " #z ", " #factor ", lr\n"                                                  \
    "smladx " #out ", " #z ", " #factor ", lr\n"                                                   \
    "pkhtb " #out ", " #out ", " #spare ", asr #16\n"

#define HARKEN_TUNED_COPY_FOURS
HARKEN_INLINE void harken_copy_fours(harken_word_t *to, const harken_word_t *from, size_t fours) {
    HARKEN_ARGUMENTS(to, from, fours, 0);
    __asm__ volatile(
        "1: ldm r1!, {r3-r5, r12}\n stm r0!, {r3-r5, r12}\n"
        "subs r2, #1\n bne 1b\n"
        : "+r"(r0), "+r"(r1), "+r"(r2), "+r"(r3) : : "r4", "r5", "r12", "cc", "memory");
}

/* Takes a pair of samples into the lows in r2, the highs in r3 and the sum in r1. */
#define HARKEN_SURVEY(pair)                                                                        \
    "ssub16 r8, " #pair ", r2\n sel r2, r2, " #pair "\n"                                           \
    "ssub16 r8, " #pair ", r3\n sel r3, " #pair ", r3\n"                                           \
    "smlad r1, " #pair ", lr, r1\n"

#define HARKEN_TUNED_EXTENT_OF_EIGHTS
HARKEN_INLINE harken_extent_t harken_extent_of_eights(const int16_t *samples, int count) {
    const int32_t first = *(const harken_word_t *)(const void *)samples;
    HARKEN_ARGUMENTS(samples, samples + count, first, first);
    HARKEN_LOOP(
        "mov r12, r1\n movs r1, #0\n mov lr, #0x00010001\n"
        "1: ldm r0!, {r4-r7}\n"
        HARKEN_SURVEY(r4) HARKEN_SURVEY(r5) HARKEN_SURVEY(r6) HARKEN_SURVEY(r7)
        "cmp r0, r12\n bne 1b\n", );
    const harken_extent_t extent = {(int32_t)r1,
                                    (int16_t)harken_min((int16_t)r2, (int32_t)r2 >> 16),
                                    (int16_t)harken_max((int16_t)r3, (int32_t)r3 >> 16)};
    return extent;
}

/* The gain is in the bottom of r3 and the offset in r12. The result replaces `pair`. */
#define HARKEN_WINDOW_PAIR(pair, weights)                                                          \
    "smlabb r11, " #pair ", r3, r12\n smlatb " #pair ", " #pair ", r3, r12\n"                      \
    "smlabb r11, r11, " #weights ", lr\n smlabt " #pair ", " #pair ", " #weights ", lr\n"          \
    "pkhtb " #pair ", " #pair ", r11, asr #16\n"

#define HARKEN_TUNED_APPLY_WINDOW
HARKEN_INLINE void harken_apply_window(const int16_t *samples, const int16_t *window_q16, int count,
                                       harken_scaling_t scaling, harken_complex_t *out) {
    const uint32_t arguments[3] = {(uint32_t)scaling.gain, (uint32_t)(-scaling.mean * scaling.gain),
                                   (uintptr_t)(samples + count)};
    HARKEN_ARGUMENTS(samples, window_q16, out, arguments);
    HARKEN_LOOP(
        "ldr r10, [r3, #8]\n ldrd r3, r12, [r3]\n mov lr, #0x8000\n"
        "1: ldm r0!, {r4-r7}\n"
        "ldrd r8, r9, [r1], #8\n" HARKEN_WINDOW_PAIR(r4, r8) HARKEN_WINDOW_PAIR(r5, r9)
        "ldrd r8, r9, [r1], #8\n" HARKEN_WINDOW_PAIR(r6, r8) HARKEN_WINDOW_PAIR(r7, r9)
        "stm r2!, {r4-r7}\n"
        "cmp r0, r10\n bne 1b\n", );
}

/* Leaves the first output in r4, and what gives the others in r9 (second), r8 and r10. */
#define HARKEN_BUTTERFLY                                                                           \
    "ldr r9, [r0, %[quarter]]\n ldr r10, [r0, %[half]]\n ldr r11, [r0, %[three_quarters]]\n"       \
    "ldr r4, [r0], #4\n"                                                                           \
    "ssub16 r8, r4, r10\n sadd16 r4, r4, r10\n ssub16 r10, r9, r11\n sadd16 r11, r9, r11\n"        \
    "ssub16 r9, r4, r11\n shadd16 r4, r4, r11\n shadd16 r4, r4, r12\n"

/* r0 walks the input towards r3, r1 the output, and r2 the twiddles, which r5 to r7 hold. */
#define HARKEN_PASS(size, stride)                                                                  \
    HARKEN_LOOP(                                                                                   \
        "mov r12, #0x00010001\n mov lr, #0x8000\n"                                                 \
        ".if " #stride " == 1\n"                                                                   \
        "1: ldm r2!, {r5-r7}\n" HARKEN_BUTTERFLY                                                   \
        HARKEN_TIMES(r6, r9, r6, r11)                                                              \
        "ssax r9, r8, r10\n" HARKEN_TIMES(r5, r9, r5, r11)                                         \
        "sasx r9, r8, r10\n" HARKEN_TIMES(r7, r9, r7, r11)                                         \
        "stm r1!, {r4-r7}\n"                                                                       \
        "cmp r0, r3\n bne 1b\n"                                                                    \
        ".else\n"                                                                                  \
        "push {r3}\n"                                                                              \
        "1: ldm r2, {r5-r7}\n add r3, r0, #4 * " #stride "\n"                                      \
        "2:" HARKEN_BUTTERFLY                                                                      \
        HARKEN_TIMES(r9, r9, r6, r11) "str r9, [r1, #8 * " #stride "]\n"                           \
        "ssax r9, r8, r10\n" HARKEN_TIMES(r9, r9, r5, r11) "str r9, [r1, #4 * " #stride "]\n"      \
        "sasx r9, r8, r10\n" HARKEN_TIMES(r9, r9, r7, r11) "str r9, [r1, #12 * " #stride "]\n"     \
        "str r4, [r1], #4\n"                                                                       \
        "cmp r0, r3\n bne 2b\n"                                                                    \
        "add r1, r1, #12 * " #stride "\n add r2, r2, #12 * " #stride "\n"                          \
        "ldr r3, [sp]\n cmp r0, r3\n bne 1b\n"                                                     \
        "add sp, #4\n"                                                                             \
        ".endif\n",                                                                                \
        [quarter] "n"(size), [half] "n"(2 * size), [three_quarters] "n"(3 * size))

#define HARKEN_TUNED_FFT_PASS
HARKEN_INLINE void harken_fft_pass(const harken_complex_t *in, harken_complex_t *out, int size,
                                   int stride, const harken_factor_t *twiddles) {
    HARKEN_ARGUMENTS(in, out, twiddles, in + size / 4);
    HARKEN_WITH_SIZE_AND_STRIDE(size, stride, HARKEN_PASS)
}

#define HARKEN_FOUR_POINTS(a, b, c, d)                                                             \
    "sadd16 r12, " #a ", " #c "\n ssub16 lr, " #a ", " #c "\n"                                     \
    "sadd16 " #c ", " #b ", " #d "\n ssub16 " #d ", " #b ", " #d "\n"                              \
    "sadd16 " #a ", r12, " #c "\n ssub16 " #c ", r12, " #c "\n"                                    \
    "ssax " #b ", lr, " #d "\n sasx " #d ", lr, " #d "\n"

/* Two transforms at a time. r0 walks the first half towards r3, and r1 the second. */
#define HARKEN_LAST_FOURS(size, unused)                                                            \
    HARKEN_LOOP(                                                                                   \
        "1: ldrd r4, r5, [r0]\n ldrd r6, r7, [r0, %[quarter]]\n"                                   \
        "ldrd r8, r9, [r1]\n ldrd r10, r11, [r1, %[quarter]]\n"                                    \
        HARKEN_FOUR_POINTS(r4, r6, r8, r10) HARKEN_FOUR_POINTS(r5, r7, r9, r11)                    \
        "strd r6, r7, [r0, %[quarter]]\n strd r4, r5, [r0], #8\n"                                  \
        "strd r10, r11, [r1, %[quarter]]\n strd r8, r9, [r1], #8\n"                                \
        "cmp r0, r3\n bne 1b\n",                                                                   \
        [quarter] "n"(size))

#define HARKEN_TUNED_FFT_FINISH
HARKEN_INLINE void harken_fft_finish_by_four(harken_complex_t *z, int size) {
    HARKEN_ARGUMENTS(z, z + size / 2, 0, z + size / 4);
    HARKEN_WITH_SIZE(size, HARKEN_LAST_FOURS, 0)
}

HARKEN_INLINE void harken_fft_finish_by_two(harken_complex_t *z, int size) {
    for (int i = 0; i < size / 2; i++) {
        const int32_t a = z[i], b = z[size / 2 + i];
        z[i] = harken_sadd16(a, b);
        z[size / 2 + i] = harken_ssub16(a, b);
    }
}

/* Swapping the parts of `high` lets the exchanging instructions conjugate it. */
#define HARKEN_MIRROR(low, high, factor)                                                           \
    "ror r10, " #high ", #16\n sasx r11, " #low ", r10\n" HARKEN_TIMES(r11, r11, factor, r12)      \
    "ssub16 " #high ", " #low ", r11\n ssax " #low ", r11, r10\n"                                  \
    "smuad " #high ", " #high ", " #high "\n smuad " #low ", " #low ", " #low "\n"

#define HARKEN_TUNED_REAL_POWERS
HARKEN_INLINE void harken_real_powers(harken_complex_t *z, int size,
                                      const harken_factor_t *factors) {
    HARKEN_ARGUMENTS(z + 1, z + size - 2, factors, factors + size / 2);
    HARKEN_LOOP(
        "mov lr, #0x8000\n"
        "1: ldrd r4, r5, [r0]\n ldrd r6, r7, [r1]\n ldrd r8, r9, [r2], #8\n"
        HARKEN_MIRROR(r4, r7, r8) HARKEN_MIRROR(r5, r6, r9)
        "strd r4, r5, [r0], #8\n strd r6, r7, [r1], #-8\n"
        "cmp r2, r3\n bne 1b\n", );
}

#define HARKEN_TUNED_WEIGH_RUN
HARKEN_INLINE uint64_t harken_weigh_run(const harken_uword_t **power, const uint32_t **weights,
                                        uint32_t count, uint32_t *total) {
    uint32_t low = 0, high = 0, sum = 0, first, second, first_weight, second_weight;
    __asm__(
        "lsrs %[count], %[count], #1\n bcc 1f\n"
        "ldr %[a], [%[power]], #4\n ldr %[wa], [%[weights]], #4\n"
        "umlal %[low], %[high], %[a], %[wa]\n mov %[sum], %[a]\n"
        "1: beq 3f\n"
        "2: ldrd %[a], %[b], [%[power]], #8\n ldrd %[wa], %[wb], [%[weights]], #8\n"
        "umlal %[low], %[high], %[a], %[wa]\n add %[sum], %[sum], %[a]\n"
        "umlal %[low], %[high], %[b], %[wb]\n add %[sum], %[sum], %[b]\n"
        "subs %[count], %[count], #1\n bne 2b\n"
        "3:\n"
        : [power] "+r"(*power), [weights] "+r"(*weights), [count] "+r"(count), [low] "+r"(low),
          [high] "+r"(high), [sum] "+r"(sum), [a] "=&r"(first), [b] "=&r"(second),
          [wa] "=&r"(first_weight), [wb] "=&r"(second_weight)
        :
        : "cc", "memory");
    *total = sum;
    return (uint64_t)high << 32 | low;
}
/* clang-format on */

#endif
