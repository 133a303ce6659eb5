/* The front end's last stage: from band levels to int8, through noise reduction and PCAN.
 *
 * Amplitudes are rounded down to whole numbers just where the TFLite Micro front end does that,
 * because models trained on its features have learnt the steps. */
#ifndef HARKEN_FRONTEND_FEATURES_H
#define HARKEN_FRONTEND_FEATURES_H

#include "harken_frontend_mel.h"

/* Under 2^21.4, which a full-scale frame of 1,024 samples reaches. */
HARKEN_INLINE uint32_t harken_amplitude_of(int32_t level, const uint8_t *exp_table) {
    const uint32_t octaves_q8 = (uint32_t)harken_max(level, 0) >> 1;
    return (256u + exp_table[octaves_q8 & 255]) << 22 >> (31 - (octaves_q8 >> 8));
}

HARKEN_INLINE int8_t harken_level_feature(const harken_feature_map_t *map, int32_t level) {
    return (int8_t)harken_clamp((level * map->slope_q16 + map->intercept_q16) >> 16, -128, 127);
}

HARKEN_INLINE int8_t harken_tracked_feature(const harken_frontend_plan_t *plan, int32_t level,
                                            int32_t *average_q8, int32_t smoothing_q11) {
    const harken_feature_map_t *map = &plan->map;
    const uint32_t amplitude = harken_amplitude_of(level, map->exp_table);
    int32_t signal_q8 = (int32_t)(amplitude << 8);
    /* Both shifts round: in quiet audio an average a fifth of a step too low shows. */
    const int32_t distance_q2 = (signal_q8 - *average_q8 + 32) >> 6;
    const int32_t average = *average_q8 + ((distance_q2 * smoothing_q11 + 16) >> 5);
    *average_q8 = average;
    if (map->noise_reduction) {
        const int32_t least_q8 = (int32_t)(amplitude * map->remainder_q14 >> 6);
        signal_q8 = harken_max(signal_q8 - average, least_q8) & ~255;
    }
    /* Most bands are too far below their average to count, and logarithms are dear here. */
    if (HARKEN_SLOW_LOGARITHM && map->pcan && signal_q8 < (average + map->pcan_offset_q8) >> 4) {
        return INT8_MIN;
    }
    const int32_t octaves_q8 = harken_log2_q8((uint32_t)signal_q8 | 1, plan->log_table);
    if (!map->pcan) {
        /* Undo the logarithm's 2^31 and the Q8, and add the level's own octave. */
        return harken_level_feature(map, 2 * (octaves_q8 + (31 - 8 + 1) * 256));
    }
    const int32_t divisor_q8 =
        harken_log2_q8((uint32_t)(average + map->pcan_offset_q8), plan->log_table);
    const int32_t ratio_q18 = octaves_q8 * 1024 - divisor_q8 * map->pcan_strength_q10;
    return map->pcan_table[harken_clamp((ratio_q18 + map->pcan_origin_q18) >> 12, 0, 511)];
}

/* `averages_q8` is the bands' memory. It is not used without noise reduction or PCAN. */
HARKEN_INLINE void harken_frontend_features(const harken_frontend_plan_t *plan,
                                            const harken_word_t *HARKEN_RESTRICT levels,
                                            int32_t *HARKEN_RESTRICT averages_q8,
                                            int8_t *HARKEN_RESTRICT features) {
    const harken_feature_map_t *map = &plan->map;
    const int bands = plan->filterbank.bands;
    if (!map->noise_reduction && !map->pcan) {
        for (int band = 0; band < bands; band++) {
            features[band] = harken_level_feature(map, levels[band]);
        }
        return;
    }
#ifdef HARKEN_TUNED_FOUR_FEATURES
    const int done = map->noise_reduction && map->pcan ? bands & ~3 : 0;
    for (int band = 0; band < done; band += 4) {
        harken_four_features(plan, levels + band, averages_q8 + band, features + band);
    }
#else
    const int done = 0;
#endif
    for (int band = done; band < bands; band++) {
        const int32_t smoothing_q11 = band & 1 ? map->odd_smoothing_q11 : map->even_smoothing_q11;
        features[band] =
            harken_tracked_feature(plan, levels[band], averages_q8 + band, smoothing_q11);
    }
}

#endif
