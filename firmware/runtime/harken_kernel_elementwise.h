/* Portable kernels over runs of elements. A step of 0 repeats one element, to broadcast it.
 * The output may be an input, except in a softmax. */
#ifndef HARKEN_KERNEL_ELEMENTWISE_H
#define HARKEN_KERNEL_ELEMENTWISE_H

#include "harken_kernel_scale.h"

typedef struct {
    int32_t zero_point, multiplier, shift;
} harken_addend_t;

typedef struct {
    harken_addend_t a, b;
    int32_t sign; /* of b */
    const harken_scale_t *scale;
} harken_add_t;

HARKEN_INLINE int32_t harken_addend(const harken_addend_t *addend, int32_t value) {
    int32_t widened = (value - addend->zero_point) * (1 << 20);
    return harken_rescale(widened, addend->multiplier, addend->shift);
}

HARKEN_INLINE void harken_add(const harken_add_t *add, const int8_t *a, int32_t a_step,
                              const int8_t *b, int32_t b_step, int8_t *output, int32_t count) {
    for (int32_t i = 0; i < count; ++i) {
        int32_t first = harken_addend(&add->a, a[i * a_step]);
        int32_t second = harken_addend(&add->b, b[i * b_step]);
        output[i] = harken_scaled(add->scale, first + add->sign * second);
    }
}

/* Factors that the compiler has shown to equal a harken_add_t on every pair of inputs. */
typedef struct {
    int32_t a, b, offset, shift;
} harken_linear_t;

HARKEN_INLINE void harken_linear_add(const harken_linear_t *linear, const int8_t *a, int32_t a_step,
                                     const int8_t *b, int32_t b_step, int8_t *output,
                                     int32_t count) {
    for (int32_t i = 0; i < count; ++i) {
        int32_t sum = linear->offset + a[i * a_step] * linear->a + b[i * b_step] * linear->b;
        output[i] = harken_saturate(sum >> linear->shift);
    }
}

typedef struct {
    int32_t a_zero, b_zero;
    const harken_scale_t *scale;
} harken_multiply_t;

HARKEN_INLINE void harken_multiply(const harken_multiply_t *multiply, const int8_t *a,
                                   int32_t a_step, const int8_t *b, int32_t b_step, int8_t *output,
                                   int32_t count) {
    HARKEN_SCALAR_UNROLL(4)
    for (int32_t i = 0; i < count; ++i) {
        int32_t product = (a[i * a_step] - multiply->a_zero) * (b[i * b_step] - multiply->b_zero);
        output[i] = harken_scaled(multiply->scale, product);
    }
}

HARKEN_INLINE void harken_look_up(const int8_t *table, const int8_t *input, int8_t *output,
                                  int32_t count) {
    HARKEN_SCALAR_UNROLL(4)
    for (int32_t i = 0; i < count; ++i) {
        output[i] = table[(uint8_t)input[i]];
    }
}

/* Between int8 and uint8 of the same scale. */
HARKEN_INLINE void harken_flip_sign(const int8_t *input, int8_t *output, int32_t count) {
    for (int32_t i = 0; i < count; ++i) {
        output[i] = (int8_t)(input[i] ^ -128);
    }
}

/* 1 / (2 * half) in Q31 by three Newton steps, where half is in [1/2, 1) in Q31. */
HARKEN_INLINE int32_t harken_reciprocal(int32_t half) {
    const int32_t one_q29 = 1 << 29, intercept_q29 = 1515870810, slope_q29 = -1010580540;
    int32_t estimate = intercept_q29 + harken_multiply_q31(half, slope_q29); /* 48/17, -32/17 */
    HARKEN_UNROLL(1)
    for (int i = 0; i < 3; ++i) {
        int32_t error = one_q29 - harken_multiply_q31(half, estimate);
        estimate += 4 * harken_multiply_q31(estimate, error);
    }
    return estimate < 1 << 30 ? 2 * estimate : INT32_MAX;
}

/* exponentials[d] is exp(-d) in Q31 for an input d steps below the highest; past `known`, 0. */
HARKEN_INLINE void harken_softmax(const int32_t *exponentials, int32_t known, const int8_t *input,
                                  int8_t *HARKEN_RESTRICT output, int32_t count) {
    int32_t highest = -128, shift = 35;
    uint32_t sum_q19 = 0;
    HARKEN_UNROLL(1)
    for (int32_t i = 0; i < count; ++i) {
        highest = input[i] > highest ? input[i] : highest;
    }
    HARKEN_UNROLL(1)
    for (int32_t i = 0; i < count; ++i) {
        int32_t below = highest - input[i];
        sum_q19 += below < known ? ((uint32_t)exponentials[below] + (1 << 11)) >> 12 : 0;
    }
    shift -= __builtin_clz(sum_q19);
    int32_t reciprocal = harken_reciprocal((int32_t)(sum_q19 << (35 - shift) >> 1));
    HARKEN_UNROLL(1)
    for (int32_t i = 0; i < count; ++i) {
        int32_t below = highest - input[i], share = 0;
        if (below < known && shift < 32) {
            share = harken_shift_right(harken_multiply_q31(reciprocal, exponentials[below]), shift);
        }
        output[i] = harken_saturate(share - 128);
    }
}

#endif
