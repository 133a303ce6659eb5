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

#ifndef HARKEN_TUNED_COPY_FOURS
/* Copies a positive number of groups of four words, forwards. */
HARKEN_INLINE void harken_copy_fours(harken_word_t *to, const harken_word_t *from, size_t fours) {
    for (; fours; fours--, to += 4, from += 4) {
        const int32_t a = from[0], b = from[1], c = from[2], d = from[3];
        to[0] = a, to[1] = b, to[2] = c, to[3] = d;
    }
}
#endif

/* `to` may overlap `from` from below. Small C libraries copy a byte at a time, which would cost a
 * quarter as much as the rest of the frame. */
HARKEN_INLINE void harken_copy_samples(int16_t *to, const int16_t *from, size_t count) {
    size_t done = 0;
    if (count >= 8 && ((uintptr_t)to | (uintptr_t)from) % 4 == 0) {
        harken_copy_fours((harken_word_t *)(void *)to, (const harken_word_t *)(const void *)from,
                          count / 8);
        done = count & ~(size_t)7;
    }
    HARKEN_UNROLL(1)
    for (; done < count; done++) {
        to[done] = from[done];
    }
}

/* Takes samples until the frame is full, and returns how many. */
HARKEN_INLINE size_t harken_frontend_push(const harken_frontend_plan_t *plan,
                                          harken_framing_t *framing, int16_t *samples,
                                          const int16_t *pcm, size_t count) {
    const size_t room = (size_t)(plan->window - framing->filled);
    const size_t taken = count < room ? count : room;
    harken_copy_samples(samples + framing->filled, pcm, taken);
    framing->filled = (uint16_t)(framing->filled + taken);
    return taken;
}

/* Drops the oldest step of a full frame. */
HARKEN_INLINE void harken_frontend_advance(const harken_frontend_plan_t *plan,
                                           harken_framing_t *framing, int16_t *samples,
                                           harken_extent_t *extents) {
    samples = (int16_t *)__builtin_assume_aligned(samples, 4);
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
    const int32_t gain_q8 = harken_log2_q8((uint32_t)scaling.gain, plan->log_table);
    harken_mel_levels(&plan->filterbank, power, plan->log_table, plan->level_offset - 2 * gain_q8,
                      levels);
    return levels;
}

#endif
