/* The constants that a front end runs on, and the numbers that its stages pass to each other. */
#ifndef HARKEN_FRONTEND_PLAN_H
#define HARKEN_FRONTEND_PLAN_H

#include "harken_arch.h"
#include "harken_frontend_state.h"

/* Two int16 in one word, real part below. Sums are exact and every scaling is one rounded
 * multiplication, which is cheap with DSP or Helium and needs no long multiply without them.
 *
 * DSP and Helium keep the parts apart. Other cores keep real + 65536 * imaginary, so that one
 * addition adds both. */
typedef harken_word_t harken_complex_t;

/* A complex constant: two int16 in one word, real part below. Each is an even number in Q16, or on
 * Helium, whose multiplications double, the same value in Q15. */
typedef int32_t harken_factor_t;

/* (sample - mean) * gain fits int16 for every sample of the frame. */
typedef struct {
    int32_t mean, gain;
} harken_scaling_t;

#define HARKEN_MEL_WEIGHT_BITS 12

/* The bands' peaks cut the spectrum into one run of bins more than there are bands. A bin gives its
 * weight to the band that rises over it and the rest to the band that falls. */
typedef struct {
    int bands, first_bin;
    const uint16_t *run_lengths;
    const uint32_t *weights;
} harken_filterbank_t;

/* From levels to features. A level is 256 * log2 of a band's power, in a unit that makes
 * 2^(level / 512 - 1) its amplitude as the TFLite Micro front end counts it. */
typedef struct {
    int noise_reduction, pcan;
    const uint8_t *exp_table; /* 256 * (2^(i / 256) - 1) */

    /* How far a band's average moves towards each new amplitude. */
    int32_t even_smoothing_q11, odd_smoothing_q11;
    /* The share of an amplitude that noise reduction always leaves. */
    uint32_t remainder_q14;

    /* The gain is (average + offset)^-strength. The table has 512 features, 64 to an octave. */
    int32_t pcan_offset_q8, pcan_strength_q10, pcan_origin_q18;
    const int8_t *pcan_table;

    /* Without PCAN a feature is level * slope + intercept. */
    int32_t slope_q16, intercept_q16;
} harken_feature_map_t;

typedef struct {
    int window, step;
    int padded_window; /* rounded up to a multiple of 8: the length of the samples and the table */
    int size;          /* complex points, half the FFT's length: 64, 128, 256 or 512 */
    const int16_t *window_q16;

    /* exp(-2 pi i * m * n / size) / 4, as [n][m - 1] for n under size / 4 and m from 1 to 3.
     * Helium has it as [n / 4][m - 1][n % 4]. */
    const harken_factor_t *twiddles;
    /* (1 - i * exp(-pi i * k / size)) / 2, for k from 1 to size / 2. */
    const harken_factor_t *mirror_factors;

    harken_filterbank_t filterbank;
    const uint8_t *log_table; /* 256 * log2(1 + i / 256) */
    int32_t level_offset;
    harken_feature_map_t map;
} harken_frontend_plan_t;

HARKEN_INLINE int32_t harken_min(int32_t a, int32_t b) {
    return a < b ? a : b;
}

HARKEN_INLINE int32_t harken_max(int32_t a, int32_t b) {
    return a > b ? a : b;
}

HARKEN_INLINE int32_t harken_clamp(int32_t value, int32_t low, int32_t high) {
    return harken_min(harken_max(value, low), high);
}

#endif
