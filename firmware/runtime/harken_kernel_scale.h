/* From int32 sums to int8, rounding twice as TFLite Micro does. */
#ifndef HARKEN_KERNEL_SCALE_H
#define HARKEN_KERNEL_SCALE_H

#include "harken_arch.h"

/* A host's compiler vectorises loops over adjacent bytes; a microcontroller does best to unroll.
 * There HARKEN_IN_ORDER keeps a running sum as written: reassociated, it overflows the registers.
 */
#if defined(__SSE2__) || defined(__ARM_NEON) || defined(__wasm__)
#define HARKEN_VECTORISES 1
#define HARKEN_SCALAR_UNROLL(count)
#define HARKEN_IN_ORDER(sum) (void)0
#else
#define HARKEN_VECTORISES 0
#define HARKEN_SCALAR_UNROLL(count) HARKEN_UNROLL(count)
#define HARKEN_IN_ORDER(sum) __asm__ volatile("" : "+r"(sum))
#endif

/* Thirty registers and a multiplication that gives the high word call for other portable C. */
#if defined(__riscv) && !defined(__riscv_32e)
#define HARKEN_RISC_V 1
#else
#define HARKEN_RISC_V 0
#endif

/* (sum + bias) * multiplier / 2^31 / 2^shift + zero_point. */
typedef struct {
    int32_t bias, multiplier, shift, zero_point;
} harken_scale_t;

HARKEN_INLINE int8_t harken_saturate(int32_t value) {
#if HARKEN_ARCH_DSP
    return (int8_t)harken_ssat(value, 8);
#else
    value = value < -128 ? -128 : value;
    return (int8_t)(value > 127 ? 127 : value);
#endif
}

/* a * b / 2^31, halves rounding up. */
HARKEN_INLINE int32_t harken_multiply_q31(int32_t a, int32_t b) {
#if HARKEN_ARCH_V6M
    /* In halves, since a 64-bit product would be a call to the compiler's library. */
    int32_t a_high = a >> 16, b_high = b >> 16, a_low = a & 0xFFFF, b_low = b & 0xFFFF;
    int32_t first = a_high * b_low + (int32_t)((uint32_t)a_low * (uint32_t)b_low >> 16);
    int32_t second = a_low * b_high + (first & 0x7FFF);
    uint32_t high = ((uint32_t)(a_high * b_high) << 1) + (uint32_t)(first >> 15);
    return (int32_t)(high + (uint32_t)(((second >> 14) + 1) >> 1));
#else
    return (int32_t)(((int64_t)a * b + (1 << 30)) >> 31);
#endif
}

/* value / 2^shift, halves rounding away from zero. 1 <= shift <= 31, and value > INT32_MIN. */
HARKEN_INLINE int32_t harken_shift_right(int32_t value, int32_t shift) {
    int32_t doubled = (value + (value >> 31)) >> (shift - 1);
    return doubled - (doubled >> 1);
}

/* A shift of 0 or less is to the left, comes first, and may wrap. */
HARKEN_INLINE int32_t harken_rescale(int32_t value, int32_t multiplier, int32_t shift) {
    if (shift > 0) {
        return harken_shift_right(harken_multiply_q31(value, multiplier), shift);
    }
    return harken_multiply_q31((int32_t)((uint32_t)value << -shift), multiplier);
}

/* Wraps, so that a model whose sums overflow is not undefined. */
HARKEN_INLINE int32_t harken_wrapping_add(int32_t a, int32_t b) {
    return (int32_t)((uint32_t)a + (uint32_t)b);
}

HARKEN_INLINE int8_t harken_scaled(const harken_scale_t *scale, int32_t sum) {
    int32_t value = harken_wrapping_add(sum, scale->bias);
#if HARKEN_ARCH_DSP
    /* harken_kernel_dsp_assembly.h explains both steps. */
    if (scale->shift == 0 || (scale->shift >= 2 && scale->shift <= 11)) {
        int32_t doubled = (int32_t)((uint32_t)scale->multiplier << 1);
        value = doubled < 0 ? harken_smmlar(value, doubled, value) : harken_smmulr(value, doubled);
        if (scale->shift == 0) {
            return harken_saturate(harken_wrapping_add(value, scale->zero_point));
        }
        int32_t factor = (1 << (32 - scale->shift)) + 1;
        return harken_saturate(harken_smmlar(value, factor, scale->zero_point));
    }
#endif
    value = harken_rescale(value, scale->multiplier, scale->shift);
    return harken_saturate(harken_wrapping_add(value, scale->zero_point));
}

#endif
