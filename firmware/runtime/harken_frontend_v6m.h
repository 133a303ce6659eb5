/* The front end's kernels for Cortex-M0+, whose eight working registers compilers use poorly.
 * Include harken_frontend_tuned.h instead. */
#ifndef HARKEN_FRONTEND_V6M_H
#define HARKEN_FRONTEND_V6M_H

/* clang-format off */
#define HARKEN_VECTOR_REGISTERS
#define HARKEN_SAVE_REGISTERS                                                                      \
    ".syntax unified\n push {r4-r7}\n"                                                             \
    "mov r4, r8\n mov r5, r9\n mov r6, r10\n mov r7, r11\n push {r4-r7}\n"
#define HARKEN_RESTORE_REGISTERS                                                                   \
    "pop {r4-r7}\n mov r8, r4\n mov r9, r5\n mov r10, r6\n mov r11, r7\n pop {r4-r7}\n"

#define HARKEN_HALF_IN_LR "movs r4, #0x80\n lsls r4, r4, #8\n mov lr, r4\n"

/* The real part of z goes to `real`, and the imaginary part stays. */
#define HARKEN_UNPACK(real, z)                                                                     \
    "sxth " #real ", " #z "\n subs " #z ", " #z ", " #real "\n asrs " #z ", " #z ", #16\n"

/* Rounds two parts in Q16 and packs them into `real`. */
#define HARKEN_ROUND_AND_PACK(real, imaginary)                                                     \
    "add " #real ", lr\n asrs " #real ", " #real ", #16\n"                                         \
    "add " #imaginary ", lr\n lsrs " #imaginary ", " #imaginary ", #16\n"                          \
    "lsls " #imaginary ", " #imaginary ", #16\n adds " #real ", " #real ", " #imaginary "\n"

/* z times the factor in r5, as Q16 parts: real in r6, imaginary in r7. Spoils r4, r5 and z. */
#define HARKEN_TIMES(z)                                                                            \
    HARKEN_UNPACK(r4, z)                                                                           \
    "sxth r6, r5\n muls r6, r4\n sxth r7, r5\n muls r7, " #z "\n"                                  \
    "asrs r5, r5, #16\n muls r4, r5\n muls " #z ", r5\n"                                           \
    "subs r6, r6, " #z "\n adds r7, r7, r4\n"

/* i * z goes to `out`. Spoils z. */
#define HARKEN_TIMES_I(out, z)                                                                     \
    HARKEN_UNPACK(out, z) "lsls " #out ", " #out ", #16\n subs " #out ", " #out ", " #z "\n"

#define HARKEN_TUNED_COPY_FOURS
HARKEN_INLINE void harken_copy_fours(harken_word_t *to, const harken_word_t *from, size_t fours) {
    HARKEN_ARGUMENTS(to, from, fours, 0);
    __asm__ volatile(
        ".syntax unified\n"
        "1: ldm r1!, {r3-r6}\n stm r0!, {r3-r6}\n"
        "subs r2, #1\n bne 1b\n"
        : "+r"(r0), "+r"(r1), "+r"(r2), "+r"(r3) : : "r4", "r5", "r6", "cc", "memory");
}

/* Adds a sample to the sum in r1. One comparison shows that it lies within the low in r2 and the
 * span above it in r3, as most do. The rest branch to HARKEN_WIDEN. */
#define HARKEN_SURVEY(sample, label)                                                               \
    "adds r1, r1, " #sample "\n subs r7, " #sample ", r2\n cmp r7, r3\n bhi " #label "0f\n"        \
    #label "1:\n"
#define HARKEN_WIDEN(label)                                                                        \
    #label "0: cmp r7, #0\n bgt " #label "2f\n adds r2, r2, r7\n subs r7, r3, r7\n"                \
    #label "2: movs r3, r7\n b " #label "1b\n"

#define HARKEN_TUNED_EXTENT_OF_EIGHTS
HARKEN_INLINE harken_extent_t harken_extent_of_eights(const int16_t *samples, int count) {
    HARKEN_ARGUMENTS(samples, samples + count, (int32_t)samples[0], 0);
    HARKEN_LOOP(
        "mov r12, r1\n movs r1, #0\n"
        "1: ldm r0!, {r4, r5}\n"
        "sxth r6, r4\n" HARKEN_SURVEY(r6, 2) "asrs r6, r4, #16\n" HARKEN_SURVEY(r6, 3)
        "sxth r6, r5\n" HARKEN_SURVEY(r6, 4) "asrs r6, r5, #16\n" HARKEN_SURVEY(r6, 5)
        "cmp r0, r12\n bne 1b\n b 6f\n"
        HARKEN_WIDEN(2) HARKEN_WIDEN(3) HARKEN_WIDEN(4) HARKEN_WIDEN(5)
        "6:\n", );
    const harken_extent_t extent = {(int32_t)r1, (int16_t)r2, (int16_t)(r2 + r3)};
    return extent;
}

/* The gain is in r3 and the offset in r12. */
#define HARKEN_WINDOW_PAIR                                                                         \
    "ldm r0!, {r5}\n sxth r4, r5\n asrs r5, r5, #16\n"                                             \
    "muls r4, r3\n add r4, r12\n muls r5, r3\n add r5, r12\n"                                      \
    "ldm r1!, {r7}\n uxth r6, r7\n lsrs r7, r7, #16\n muls r4, r6\n muls r5, r7\n"                 \
    HARKEN_ROUND_AND_PACK(r4, r5) "stm r2!, {r4}\n"

#define HARKEN_TUNED_APPLY_WINDOW
HARKEN_INLINE void harken_apply_window(const int16_t *samples, const int16_t *window_q16, int count,
                                       harken_scaling_t scaling, harken_complex_t *out) {
    const uint32_t arguments[3] = {(uint32_t)scaling.gain, (uint32_t)(-scaling.mean * scaling.gain),
                                   (uintptr_t)(samples + count)};
    HARKEN_ARGUMENTS(samples, window_q16, out, arguments);
    HARKEN_LOOP(
        "ldm r3, {r3-r5}\n mov r12, r4\n mov r8, r5\n" HARKEN_HALF_IN_LR
        "1:" HARKEN_WINDOW_PAIR HARKEN_WINDOW_PAIR
        "cmp r0, r8\n bne 1b\n", );
}

/* Stores r6 `words` past r1. An immediate offset reaches only 31. */
#define HARKEN_STORE(words)                                                                        \
    ".if " words " < 32\n str r6, [r1, #4 * " words "]\n"                                          \
    ".else\n movs r7, #" words "\n lsls r7, r7, #2\n str r6, [r1, r7]\n .endif\n"

#define HARKEN_TWIDDLE(z, factor, words)                                                           \
    "mov r5, " #factor "\n" HARKEN_TIMES(z) HARKEN_ROUND_AND_PACK(r6, r7) HARKEN_STORE(words)

/* r0 walks the input and r1 the output. r8 is a quarter in bytes, and r9 to r11 are the twiddles.
 * The stack holds where those come from, and the end of the input. */
#define HARKEN_PASS(size, stride)                                                                  \
    HARKEN_LOOP(                                                                                   \
        "push {r2, r3}\n subs r3, r3, r0\n mov r8, r3\n" HARKEN_HALF_IN_LR                         \
        "1: ldr r2, [sp]\n ldm r2!, {r4-r6}\n mov r9, r4\n mov r10, r5\n mov r11, r6\n"            \
        ".if " #stride " > 1\n"                                                                    \
        "movs r3, #" #stride " - 1\n lsls r3, r3, #2\n adds r4, r0, r3\n mov r12, r4\n"            \
        "adds r2, r2, r3\n adds r2, r2, r3\n adds r2, r2, r3\n"                                    \
        ".endif\n"                                                                                 \
        "str r2, [sp]\n"                                                                           \
        "2: mov r7, r8\n ldr r4, [r0, r7]\n add r7, r8\n ldr r5, [r0, r7]\n"                       \
        "add r7, r8\n ldr r6, [r0, r7]\n ldm r0!, {r7}\n"                                          \
        "subs r2, r7, r5\n adds r7, r7, r5\n subs r5, r4, r6\n adds r4, r4, r6\n"                  \
        "adds r6, r7, r4\n subs r3, r7, r4\n"                                                      \
        HARKEN_UNPACK(r7, r6) "adds r7, #2\n asrs r7, r7, #2\n adds r6, #2\n asrs r6, r6, #2\n"    \
        "lsls r6, r6, #16\n adds r6, r6, r7\n str r6, [r1]\n"                                      \
        HARKEN_TIMES_I(r4, r5) "adds r5, r2, r4\n subs r2, r2, r4\n push {r5}\n"                   \
        HARKEN_TWIDDLE(r2, r9, #stride)                                                            \
        HARKEN_TWIDDLE(r3, r10, "2 * " #stride)                                                    \
        "pop {r2}\n" HARKEN_TWIDDLE(r2, r11, "3 * " #stride)                                       \
        ".if " #stride " > 1\n"                                                                    \
        "adds r1, #4\n cmp r0, r12\n bls 2b\n"                                                     \
        "movs r3, #3 * " #stride "\n lsls r3, r3, #2\n adds r1, r1, r3\n"                          \
        ".else\n adds r1, #16\n .endif\n"                                                          \
        "ldr r3, [sp, #4]\n cmp r0, r3\n bne 1b\n"                                                 \
        "add sp, #8\n", )

#define HARKEN_TUNED_FFT_PASS
HARKEN_INLINE void harken_fft_pass(const harken_complex_t *in, harken_complex_t *out, int size,
                                   int stride, const harken_factor_t *twiddles) {
    HARKEN_ARGUMENTS(in, out, twiddles, in + size / 4);
    HARKEN_WITH_SIZE_AND_STRIDE(size, stride, HARKEN_PASS)
}

#define HARKEN_TUNED_FFT_FINISH
HARKEN_INLINE void harken_fft_finish_by_four(harken_complex_t *z, int size) {
    HARKEN_ARGUMENTS(z, z + size / 2, size, z + size / 4);
    HARKEN_LOOP(
        "mov r12, r3\n"
        "1: ldr r3, [r0]\n ldr r4, [r0, r2]\n ldr r5, [r1]\n ldr r6, [r1, r2]\n"
        "subs r7, r3, r5\n adds r3, r3, r5\n subs r5, r4, r6\n adds r4, r4, r6\n"
        HARKEN_TIMES_I(r6, r5)
        "subs r5, r7, r6\n str r5, [r0, r2]\n adds r5, r7, r6\n str r5, [r1, r2]\n"
        "adds r5, r3, r4\n stm r0!, {r5}\n subs r5, r3, r4\n stm r1!, {r5}\n"
        "cmp r0, r12\n bne 1b\n", );
}

HARKEN_INLINE void harken_fft_finish_by_two(harken_complex_t *z, int size) {
    HARKEN_ARGUMENTS(z, z + size / 2, 0, z + size / 2);
    HARKEN_LOOP(
        "1: ldr r4, [r0]\n ldr r5, [r1]\n"
        "adds r2, r4, r5\n stm r0!, {r2}\n subs r2, r4, r5\n stm r1!, {r2}\n"
        "cmp r0, r3\n bne 1b\n", );
}

/* The power of z, plus or minus the parts in r6 and r7, goes to `real`. */
#define HARKEN_POWER(real, z, operation)                                                           \
    HARKEN_UNPACK(real, z)                                                                         \
    #operation " " #real ", " #real ", r6\n " #operation " " #z ", " #z ", r7\n"                   \
    "muls " #real ", " #real "\n muls " #z ", " #z "\n adds " #real ", " #real ", " #z "\n"

#define HARKEN_TUNED_REAL_POWERS
HARKEN_INLINE void harken_real_powers(harken_complex_t *z, int size,
                                      const harken_factor_t *factors) {
    HARKEN_ARGUMENTS(z + 1, z + size - 1, factors, 0);
    HARKEN_LOOP(
        HARKEN_HALF_IN_LR
        "1: ldr r3, [r1]\n sxth r4, r3\n lsls r4, r4, #1\n subs r4, r4, r3\n mov r8, r4\n"
        "ldr r3, [r0]\n subs r3, r3, r4\n"
        "ldm r2!, {r5}\n" HARKEN_TIMES(r3)
        "add r6, lr\n asrs r6, r6, #16\n add r7, lr\n asrs r7, r7, #16\n"
        "ldr r3, [r0]\n" HARKEN_POWER(r4, r3, subs) "str r4, [r1]\n subs r1, #4\n"
        "mov r3, r8\n" HARKEN_POWER(r4, r3, adds) "stm r0!, {r4}\n"
        "cmp r0, r1\n bls 1b\n", );
}

/* There is no long multiply: the top 20 bits of each power tell how often the low word wrapped. */
#define HARKEN_TUNED_WEIGH_RUN
HARKEN_INLINE uint64_t harken_weigh_run(const harken_uword_t **power, const uint32_t **weights,
                                        uint32_t count, uint32_t *total) {
    /* `bin` brings in the end, for r12, and takes out the sum, from lr. */
    uint32_t bin = (uintptr_t)(*weights + count), coarse = 0, wrapped = 0, top, weight;
    __asm__(
        ".syntax unified\n mov r12, %[bin]\n mov lr, %[coarse]\n b 2f\n"
        "1: ldm %[power]!, {%[bin]}\n ldm %[weights]!, {%[weight]}\n add lr, %[bin]\n"
        "lsrs %[top], %[bin], #12\n muls %[top], %[weight]\n add %[coarse], %[top]\n"
        "muls %[bin], %[weight]\n add %[wrapped], %[bin]\n"
        "2: cmp %[weights], r12\n bne 1b\n mov %[bin], lr\n"
        : [power] "+l"(*power), [weights] "+l"(*weights), [coarse] "+l"(coarse),
          [wrapped] "+l"(wrapped), [bin] "+l"(bin), [top] "=&l"(top), [weight] "=&l"(weight)
        :
        : "r12", "lr", "cc", "memory");
    *total = bin;
    return (uint64_t)((coarse >> 20) + (wrapped < coarse << 12)) << 32 | wrapped;
}
/* clang-format on */

#endif
