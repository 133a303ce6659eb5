/* The front end's first stage: remove a frame's mean, amplify it to fill 16 bits, and window it. */
#ifndef HARKEN_FRONTEND_WINDOW_H
#define HARKEN_FRONTEND_WINDOW_H

#include "harken_frontend_fft.h"

/* The extent of `samples` and of `extent` together. */
HARKEN_INLINE harken_extent_t harken_extent_with(harken_extent_t extent, const int16_t *samples,
                                                 int count) {
    int32_t low = extent.low, high = extent.high;
    for (int i = 0; i < count; i++) {
        extent.sum += samples[i];
        low = harken_min(low, samples[i]);
        high = harken_max(high, samples[i]);
    }
    extent.low = (int16_t)low;
    extent.high = (int16_t)high;
    return extent;
}

#ifndef HARKEN_TUNED_EXTENT_OF_EIGHTS
/* `samples` is word-aligned and `count` is a positive multiple of 8. */
HARKEN_INLINE harken_extent_t harken_extent_of_eights(const int16_t *samples, int count) {
    const harken_extent_t start = {0, samples[0], samples[0]};
    return harken_extent_with(start, samples, count);
}
#endif

HARKEN_INLINE harken_extent_t harken_extent_of(const int16_t *samples, int count) {
    harken_extent_t extent = {0, samples[0], samples[0]};
    if (count >= 8) {
        extent = harken_extent_of_eights(samples, count & ~7);
    }
    return harken_extent_with(extent, samples + (count & ~7), count & 7);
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

#ifndef HARKEN_TUNED_APPLY_WINDOW
/* Packs each two windowed samples into one complex value. `count` is a multiple of 8, the arrays
 * are word-aligned, and the window is under a half. */
HARKEN_INLINE void harken_apply_window(const int16_t *HARKEN_RESTRICT samples,
                                       const int16_t *HARKEN_RESTRICT window_q16, int count,
                                       harken_scaling_t scaling,
                                       harken_complex_t *HARKEN_RESTRICT out) {
    for (int i = 0; i < count / 2; i++) {
        const int32_t even = (samples[2 * i] - scaling.mean) * scaling.gain;
        const int32_t odd = (samples[2 * i + 1] - scaling.mean) * scaling.gain;
        out[i] = harken_complex_round(even * window_q16[2 * i], odd * window_q16[2 * i + 1]);
    }
}
#endif

#endif
