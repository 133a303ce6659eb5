/* The front end's last stage: from band levels to int8, through noise reduction and PCAN.
 *
 * A level is 256 * log2 of a band's power. Its unit makes 2^(level / 512 - 1) the band's amplitude
 * as the TFLite Micro front end counts it. That amplitude is rounded down to a whole number just
 * where it is there, because models trained on those features have learnt the steps. */
#ifndef HARKEN_FRONTEND_FEATURES_H
#define HARKEN_FRONTEND_FEATURES_H

#include "harken_frontend_mel.h"

typedef struct {
    int noise_reduction, pcan;
    const uint8_t *log_table;
    const uint8_t *exp_table; /* 256 * (2^(i / 256) - 1) */

    /* How far an even and an odd band's average moves towards each new amplitude. */
    int32_t even_smoothing_q11, odd_smoothing_q11;
    /* The share of an amplitude that noise reduction always leaves. */
    uint32_t remainder_q14;

    /* The gain is (average + offset)^-strength. The table has 512 features, 64 to an octave. */
    int32_t pcan_offset_q8, pcan_strength_q10, pcan_origin_q18;
    const int8_t *pcan_table;

    /* Without PCAN a feature is level * slope + intercept. */
    int32_t slope_q16, intercept_q16;
} harken_feature_map_t;

/* Under 2^21.4, which a full-scale frame of 1,024 samples reaches. */
HARKEN_INLINE uint32_t harken_amplitude_of(int32_t level, const uint8_t *exp_table) {
    const uint32_t octaves_q8 = (uint32_t)harken_max(level, 0) >> 1;
    return (256u + exp_table[octaves_q8 & 255]) << 22 >> (31 - (octaves_q8 >> 8));
}

HARKEN_INLINE int8_t harken_level_feature(const harken_feature_map_t *map, int32_t level) {
    return (int8_t)harken_clamp((level * map->slope_q16 + map->intercept_q16) >> 16, -128, 127);
}

HARKEN_INLINE int8_t harken_tracked_feature(const harken_feature_map_t *map, int32_t level,
                                            int32_t *average_q8, int32_t smoothing_q11) {
    const uint32_t amplitude = harken_amplitude_of(level, map->exp_table);
    int32_t signal_q8 = (int32_t)(amplitude << 8);
    const int32_t average = *average_q8 + (((signal_q8 - *average_q8) >> 6) * smoothing_q11 >> 5);
    *average_q8 = average;
    if (map->noise_reduction) {
        const int32_t least_q8 = (int32_t)(amplitude * map->remainder_q14 >> 6);
        signal_q8 = harken_max(signal_q8 - average, least_q8) & ~255;
    }
    const int32_t octaves_q8 = harken_log2_q8((uint32_t)signal_q8 | 1, map->log_table);
    if (!map->pcan) {
        return harken_level_feature(map, 2 * (octaves_q8 - 7 * 256));
    }
    const int32_t divisor_q8 =
        harken_log2_q8((uint32_t)(average + map->pcan_offset_q8), map->log_table);
    const int32_t ratio_q18 = octaves_q8 * 1024 - divisor_q8 * map->pcan_strength_q10;
    return map->pcan_table[harken_clamp((ratio_q18 + map->pcan_origin_q18) >> 12, 0, 511)];
}

/* `averages_q8` is the bands' memory. It is not used without noise reduction or PCAN. */
HARKEN_INLINE void harken_map_levels(const harken_feature_map_t *map, int bands,
                                     const harken_word_t *HARKEN_RESTRICT levels,
                                     int32_t *HARKEN_RESTRICT averages_q8,
                                     int8_t *HARKEN_RESTRICT features) {
    for (int band = 0; band < bands; band++) {
        features[band] = map->noise_reduction || map->pcan
                             ? harken_tracked_feature(map, levels[band], averages_q8 + band,
                                                      band & 1 ? map->odd_smoothing_q11
                                                               : map->even_smoothing_q11)
                             : harken_level_feature(map, levels[band]);
    }
}

#endif
