/* The front end's third stage: the logarithm of the power in each mel band. */
#ifndef HARKEN_FRONTEND_MEL_H
#define HARKEN_FRONTEND_MEL_H

#include "harken_frontend_complex.h"

#define HARKEN_MEL_WEIGHT_BITS 12

/* The bands' centres cut the spectrum into one run of bins more than there are bands. A bin gives
 * its weight to the band that rises over it and the rest to the band that falls. */
typedef struct {
    int bands, first_bin;
    const uint16_t *run_lengths;
    const uint16_t *weights;
} harken_filterbank_t;

/* 256 * log2(value), for a value above 0. `table[i]` is 256 * log2(1 + i / 256). */
HARKEN_INLINE int32_t harken_log2_q8(uint32_t value, const uint8_t *table) {
#if HARKEN_ARCH_V6M || (defined(__riscv) && !defined(__riscv_zbb))
    int32_t whole = 31;
    HARKEN_UNROLL(5)
    for (int bits = 16; bits; bits /= 2) {
        if (!(value >> (32 - bits))) {
            value <<= bits;
            whole -= bits;
        }
    }
    return whole * 256 + table[value >> 23 & 255];
#else
    const int zeros = __builtin_clz(value);
    return (31 - zeros) * 256 + table[value << zeros >> 23 & 255];
#endif
}

/* The same for a band's weighted power, which is under 2^44 and may be 0. */
HARKEN_INLINE int32_t harken_log2_wide_q8(uint64_t value, const uint8_t *table) {
#if UINTPTR_MAX > UINT32_MAX
    const int zeros = __builtin_clzll(value | 1);
    return (63 - zeros) * 256 + table[(value | 1) << zeros >> 55 & 255];
#else
    return value >> 32 ? harken_log2_q8((uint32_t)(value >> 12), table) + 12 * 256
                       : harken_log2_q8((uint32_t)value | 1, table);
#endif
}

/* The weighted sum of `count` powers; `*total` becomes their plain sum. */
HARKEN_INLINE uint64_t harken_weigh_run(const harken_uword_t *power, const uint16_t *weights,
                                        int count, uint32_t *total) {
    uint32_t sum = 0;
#if HARKEN_ARCH_V6M
    /* No long multiply: the top 20 bits of each power tell how often the low word wrapped. */
    uint32_t coarse = 0, wrapped = 0;
    for (int i = 0; i < count; i++) {
        sum += power[i];
        coarse += (power[i] >> 12) * weights[i];
        wrapped += power[i] * weights[i];
    }
    const uint64_t weighted = ((uint64_t)coarse << 12) + (uint32_t)(wrapped - (coarse << 12));
#else
    uint64_t weighted = 0;
    for (int i = 0; i < count; i++) {
        sum += power[i];
        weighted += (uint64_t)power[i] * weights[i];
    }
#endif
    *total = sum;
    return weighted;
}

/* levels[band] = 256 * log2(the band's weighted power) + offset. */
HARKEN_INLINE void harken_mel_levels(const harken_filterbank_t *bank,
                                     const harken_uword_t *HARKEN_RESTRICT power,
                                     const uint8_t *log_table, int32_t offset,
                                     harken_word_t *HARKEN_RESTRICT levels) {
    const uint16_t *weights = bank->weights;
    uint64_t risen = 0;
    power += bank->first_bin;
    for (int run = 0; run <= bank->bands; run++) {
        const int count = bank->run_lengths[run];
        uint32_t total;
        const uint64_t rising = harken_weigh_run(power, weights, count, &total);
        if (run > 0) {
            const uint64_t falling = ((uint64_t)total << HARKEN_MEL_WEIGHT_BITS) - rising;
            levels[run - 1] = harken_log2_wide_q8(risen + falling, log_table) + offset;
        }
        risen = rising;
        power += count;
        weights += count;
    }
}

#endif
