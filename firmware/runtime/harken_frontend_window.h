/* The front end's first stage: remove a frame's mean, amplify it to fill 16 bits, and window it. */
#ifndef HARKEN_FRONTEND_WINDOW_H
#define HARKEN_FRONTEND_WINDOW_H

#include "harken_frontend_complex.h"
#include "harken_frontend_state.h"

/* (sample - mean) * gain fits int16 for every sample of the frame. */
typedef struct {
    int32_t mean, gain;
} harken_scaling_t;

/* `samples` is word-aligned and `count` is even. */
HARKEN_INLINE harken_extent_t harken_extent_of(const int16_t *samples, int count) {
    harken_extent_t extent;
#if HARKEN_ARCH_MVE
    int16x8_t low = vdupq_n_s16(samples[0]), high = low;
    extent.sum = 0;
    HARKEN_UNROLL(4)
    for (int i = 0; i < count / 8; i++, samples += 8) {
        const int16x8_t eight = vld1q_s16(samples);
        low = vminq_s16(low, eight);
        high = vmaxq_s16(high, eight);
        extent.sum = vaddvaq_s16(extent.sum, eight);
    }
    extent.low = vminvq_s16(INT16_MAX, low);
    extent.high = vmaxvq_s16(INT16_MIN, high);
    for (int i = 0; i < count % 8; i++) {
        extent.sum += samples[i];
        extent.low = (int16_t)harken_min(extent.low, samples[i]);
        extent.high = (int16_t)harken_max(extent.high, samples[i]);
    }
#elif HARKEN_ARCH_DSP
    const harken_word_t *pairs = (const harken_word_t *)(const void *)samples;
    int32_t low = pairs[0], high = low, sum = 0;
    HARKEN_UNROLL(8)
    for (int i = 0; i < count / 2; i++) {
        int32_t unused;
        __asm__("ssub16 %2, %3, %0\n sel %0, %0, %3\n ssub16 %2, %3, %1\n sel %1, %3, %1"
                : "+&r"(low), "+&r"(high), "=&r"(unused)
                : "r"(pairs[i])
                : "cc");
        sum = harken_smlad(pairs[i], 0x00010001, sum);
    }
    extent.sum = sum;
    extent.low = (int16_t)harken_min((int16_t)low, low >> 16);
    extent.high = (int16_t)harken_max((int16_t)high, high >> 16);
#else
    int32_t low = samples[0], high = low, sum = 0;
    for (int i = 0; i < count; i++) {
        sum += samples[i];
        low = harken_min(low, samples[i]);
        high = harken_max(high, samples[i]);
    }
    extent.sum = sum;
    extent.low = (int16_t)low;
    extent.high = (int16_t)high;
#endif
    return extent;
}

HARKEN_INLINE harken_extent_t harken_extent_join(harken_extent_t a, harken_extent_t b) {
    a.sum += b.sum;
    a.low = (int16_t)harken_min(a.low, b.low);
    a.high = (int16_t)harken_max(a.high, b.high);
    return a;
}

HARKEN_INLINE harken_scaling_t harken_scaling_for(harken_extent_t extent, int count) {
    /* Dividing a sum made positive rounds the same way at every offset. */
    const uint32_t raised = (uint32_t)(extent.sum + 32768 * count + count / 2);
    const int32_t mean = (int32_t)(raised / (uint32_t)count) - 32768;
    harken_scaling_t scaling;
    /* A frame that clips keeps as much of its mean as 16 bits require. */
    scaling.mean = harken_clamp(mean, extent.high - 32767, extent.low + 32768);
    const int32_t peak = harken_max(extent.high - scaling.mean, scaling.mean - extent.low);
    scaling.gain = (int32_t)(32767u / (uint32_t)harken_clamp(peak, 1, 32767));
    return scaling;
}

/* Packs each two windowed samples into one complex value. `count` is a multiple of 8, and
 * `window_q16` is word-aligned and under a half. */
HARKEN_INLINE void harken_apply_window(const int16_t *HARKEN_RESTRICT samples,
                                       const int16_t *HARKEN_RESTRICT window_q16, int count,
                                       harken_scaling_t scaling,
                                       harken_complex_t *HARKEN_RESTRICT out) {
    const int32_t gain = scaling.gain, offset = -scaling.mean * gain;
#if HARKEN_ARCH_MVE
    const int16x8_t gains = vdupq_n_s16((int16_t)gain);
    HARKEN_UNROLL(4)
    for (int i = 0; i < count; i += 8) {
        const int16x8_t scaled = vmlasq_n_s16(vld1q_s16(samples + i), gains, (int16_t)offset);
        harken_store_four(out + i / 2, vrmulhq_s16(scaled, vld1q_s16(window_q16 + i)));
    }
#elif HARKEN_ARCH_DSP
    const harken_word_t *pairs = (const harken_word_t *)(const void *)samples;
    const harken_word_t *weights = (const harken_word_t *)(const void *)window_q16;
    HARKEN_UNROLL(4)
    for (int i = 0; i < count / 2; i++) {
        const int32_t even = harken_smlabb(pairs[i], gain, offset);
        const int32_t odd = harken_smlatb(pairs[i], gain, offset);
        out[i] = harken_complex_round(harken_smlabb(even, weights[i], HARKEN_HALF_Q16),
                                      harken_smlabt(odd, weights[i], HARKEN_HALF_Q16));
    }
#else
    for (int i = 0; i < count / 2; i++) {
        /* The cast changes only samples past the frame's end, whose weight is 0. */
        const int32_t even = (int16_t)(samples[2 * i] * gain + offset);
        const int32_t odd = (int16_t)(samples[2 * i + 1] * gain + offset);
        out[i] = harken_complex_round(even * window_q16[2 * i] + HARKEN_HALF_Q16,
                                      odd * window_q16[2 * i + 1] + HARKEN_HALF_Q16);
    }
#endif
}

#endif
