/* The mel front end: 16 kHz samples in, a row of int8 features out for each frame.
 *
 * Generated code supplies a constant plan and the memory. Everything here is inlined into it, so
 * the plan's numbers become immediates. A frame passes through four stages, in this order:
 * harken_frontend_window, _spectrum, _levels and _features. */
#ifndef HARKEN_FRONTEND_H
#define HARKEN_FRONTEND_H

#include "harken_frontend_features.h"
#include "harken_frontend_fft.h"
#include "harken_frontend_window.h"

typedef struct {
    int window, step;
    int padded_window; /* rounded up to a multiple of 8: the length of the samples and the table */
    int size;          /* complex points: half the FFT's length */
    const int16_t *window_q16;
    const harken_factor_t *twiddles, *mirror_factors;
    harken_filterbank_t filterbank;
    int32_t level_offset;
    harken_feature_map_t map;
} harken_frontend_plan_t;

/* Copies forwards, so `to` may overlap `from` from below by 8 samples or more. Small C libraries
 * copy a byte at a time, which would cost a tenth of the frame. */
HARKEN_INLINE void harken_copy_samples(int16_t *to, const int16_t *from, size_t count) {
    for (size_t i = 0; i < count / 8; i++, to += 8, from += 8) {
#if HARKEN_ARCH_MVE
        vst1q_s16(to, vld1q_s16(from));
#elif HARKEN_ARCH_DSP
        HARKEN_UNROLL(4)
        for (int at = 0; at < 8; at += 2) {
            harken_store32(to + at, harken_load32(from + at));
        }
#else
        int16_t eight[8];
        HARKEN_UNROLL(8)
        for (int at = 0; at < 8; at++) {
            eight[at] = from[at];
        }
        HARKEN_UNROLL(8)
        for (int at = 0; at < 8; at++) {
            to[at] = eight[at];
        }
#endif
    }
    for (size_t i = 0; i < count % 8; i++) {
        to[i] = from[i];
    }
}

HARKEN_INLINE void harken_frontend_push(harken_framing_t *framing, int16_t *samples,
                                        const int16_t *pcm, size_t count) {
    harken_copy_samples(samples + framing->filled, pcm, count);
    framing->filled = (uint16_t)(framing->filled + count);
}

/* Drops the oldest step of a full frame. */
HARKEN_INLINE void harken_frontend_advance(const harken_frontend_plan_t *plan,
                                           harken_framing_t *framing, int16_t *samples,
                                           harken_extent_t *extents) {
    harken_copy_samples(samples, samples + plan->step, (size_t)(plan->window - plan->step));
    for (int i = 1; i < plan->window / plan->step; i++) {
        extents[i - 1] = extents[i];
    }
    framing->filled = (uint16_t)(plan->window - plan->step);
    framing->surveyed = (uint16_t)harken_max(framing->surveyed - 1, 0);
}

/* The scaling of a full frame. Frames overlap, so `extents` remembers each whole step of it. */
HARKEN_INLINE harken_scaling_t harken_frontend_scaling(const harken_frontend_plan_t *plan,
                                                       harken_framing_t *framing,
                                                       const int16_t *samples,
                                                       harken_extent_t *extents) {
    const int steps = plan->window / plan->step, rest = plan->window % plan->step;
    for (int i = framing->surveyed; i < steps; i++) {
        extents[i] = harken_extent_of(samples + i * plan->step, plan->step);
    }
    framing->surveyed = (uint16_t)steps;
    harken_extent_t extent = extents[0];
    for (int i = 1; i < steps; i++) {
        extent = harken_extent_join(extent, extents[i]);
    }
    if (rest) {
        extent = harken_extent_join(extent, harken_extent_of(samples + steps * plan->step, rest));
    }
    return harken_scaling_for(extent, plan->window);
}

/* Leaves the frame in the first half of `scratch`, two samples to a complex value. */
HARKEN_INLINE void harken_frontend_window(const harken_frontend_plan_t *plan,
                                          const int16_t *samples, harken_scaling_t scaling,
                                          harken_complex_t *scratch) {
    harken_apply_window(samples, plan->window_q16, plan->padded_window, scaling, scratch);
    for (int i = plan->padded_window / 2; i < plan->size; i++) {
        scratch[i] = 0;
    }
}

/* Returns the power of bins 1 to size - 1, in one half of `scratch`. */
HARKEN_INLINE const harken_uword_t *harken_frontend_spectrum(const harken_frontend_plan_t *plan,
                                                             harken_complex_t *scratch) {
    return harken_power_spectrum(scratch, plan->size, plan->twiddles, plan->mirror_factors);
}

/* Returns the bands' levels with the frame's gain undone, in the other half of `scratch`. */
HARKEN_INLINE const harken_word_t *harken_frontend_levels(const harken_frontend_plan_t *plan,
                                                          const harken_uword_t *power,
                                                          harken_scaling_t scaling,
                                                          harken_complex_t *scratch) {
    harken_word_t *const levels = (const void *)power == scratch ? scratch + plan->size : scratch;
    const int32_t gain_q8 = harken_log2_q8((uint32_t)scaling.gain, plan->map.log_table);
    harken_mel_levels(&plan->filterbank, power, plan->map.log_table,
                      plan->level_offset - 2 * gain_q8, levels);
    return levels;
}

HARKEN_INLINE void harken_frontend_features(const harken_frontend_plan_t *plan,
                                            const harken_word_t *levels, int32_t *averages_q8,
                                            int8_t *features) {
    harken_map_levels(&plan->map, plan->filterbank.bands, levels, averages_q8, features);
}

#endif
