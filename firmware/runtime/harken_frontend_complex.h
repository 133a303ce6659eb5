/* The front end's arithmetic: a complex number of two int16 in one word, real part below.
 *
 * Sums are exact, and every scaling is one rounded multiplication. That is a few instructions with
 * DSP or Helium and needs no long multiply without them, so all cores get the same integers.
 *
 * Plain C keeps the word as real + 65536 * imaginary, so that one addition adds both parts. Read a
 * value only through harken_real and harken_imaginary. */
#ifndef HARKEN_FRONTEND_COMPLEX_H
#define HARKEN_FRONTEND_COMPLEX_H

#include "harken_arch.h"

#if HARKEN_ARCH_MVE
#include <arm_mve.h>
#endif

#define HARKEN_HALF_Q16 0x8000

typedef harken_word_t harken_complex_t;

/* A complex factor, as two int16 in one word with the real part below. Each part is an even number
 * in Q16, or on Helium, whose multiplications double, the same value in Q15. */
typedef int32_t harken_factor_t;

HARKEN_INLINE int32_t harken_min(int32_t a, int32_t b) {
    return a < b ? a : b;
}

HARKEN_INLINE int32_t harken_max(int32_t a, int32_t b) {
    return a > b ? a : b;
}

HARKEN_INLINE int32_t harken_clamp(int32_t value, int32_t low, int32_t high) {
    return harken_min(harken_max(value, low), high);
}

HARKEN_INLINE int32_t harken_real(int32_t z) {
    return (int16_t)z;
}

#if HARKEN_ARCH_DSP

HARKEN_INLINE int32_t harken_imaginary(int32_t z) {
    return z >> 16;
}

/* From two parts in Q16 that already hold the half for rounding. */
HARKEN_INLINE int32_t harken_complex_round(int32_t real_q16, int32_t imaginary_q16) {
    return harken_pkhtb(imaginary_q16, real_q16, 16);
}

HARKEN_INLINE int32_t harken_complex_times(int32_t z, harken_factor_t factor) {
    return harken_complex_round(harken_smlsd(z, factor, HARKEN_HALF_Q16),
                                harken_smladx(z, factor, HARKEN_HALF_Q16));
}

#else

HARKEN_INLINE int32_t harken_imaginary(int32_t z) {
    return (z - harken_real(z)) >> 16;
}

HARKEN_INLINE int32_t harken_complex_round(int32_t real_q16, int32_t imaginary_q16) {
    return (imaginary_q16 & ~0xFFFF) + (real_q16 >> 16);
}

HARKEN_INLINE int32_t harken_parts_times(int32_t real, int32_t imaginary, harken_factor_t factor) {
    const int32_t cosine = (int16_t)factor, sine = factor >> 16;
    return harken_complex_round(real * cosine - imaginary * sine + HARKEN_HALF_Q16,
                                real * sine + imaginary * cosine + HARKEN_HALF_Q16);
}

#endif

#if HARKEN_ARCH_MVE

HARKEN_INLINE int16x8_t harken_load_four(const harken_word_t *from) {
    return vreinterpretq_s16_s32(vld1q_s32((const int32_t *)from));
}

HARKEN_INLINE void harken_store_four(harken_complex_t *to, int16x8_t four) {
    vst1q_s32((int32_t *)to, vreinterpretq_s32_s16(four));
}

HARKEN_INLINE int16x8_t harken_four_times(int16x8_t z, int16x8_t factors) {
    int16x8_t product;
    __asm__("vqrdmlsdh.s16 %q0, %q1, %q2\n vqrdmladhx.s16 %q0, %q1, %q2"
            : "=&w"(product)
            : "w"(z), "w"(factors));
    return product;
}

#endif

#endif
