/* The front end's third stage: the logarithm of the power in each mel band. */
#ifndef HARKEN_FRONTEND_MEL_H
#define HARKEN_FRONTEND_MEL_H

#include "harken_frontend_tuned.h"

/* These cannot count leading zeros in one instruction. */
#if HARKEN_ARCH_V6M || (defined(__riscv) && !defined(__riscv_zbb))
#define HARKEN_SLOW_LOGARITHM 1
#else
#define HARKEN_SLOW_LOGARITHM 0
#endif

/* 256 * log2(value / 2^31), for a value above 0. */
HARKEN_INLINE int32_t harken_log2_q8(uint32_t value, const uint8_t *table) {
#if HARKEN_SLOW_LOGARITHM
    int32_t zeros = 0;
    HARKEN_UNROLL(5)
    for (int bits = 16; bits; bits /= 2) {
        if (!(value >> (32 - bits))) {
            value <<= bits;
            zeros += bits;
            HARKEN_OPAQUE(value);
        }
    }
#else
    const int32_t zeros = __builtin_clz(value);
    value <<= zeros;
#endif
    return table[value >> 23 & 255] - zeros * 256;
}

/* The same for a band's weighted power, which is under 2^44 and may be 0. */
HARKEN_INLINE int32_t harken_log2_wide_q8(uint64_t value, const uint8_t *table) {
#if UINTPTR_MAX > UINT32_MAX
    const int32_t zeros = __builtin_clzll(value | 1);
    return table[(value | 1) << zeros >> 55 & 255] - (zeros - 32) * 256;
#else
    return value >> 32 ? harken_log2_q8((uint32_t)(value >> 12), table) + 12 * 256
                       : harken_log2_q8((uint32_t)value | 1, table);
#endif
}

#ifndef HARKEN_TUNED_WEIGH_RUN
/* The weighted sum of `count` powers, which may be 0. `*total` becomes their plain sum, and both
 * pointers move past them. */
HARKEN_INLINE uint64_t harken_weigh_run(const harken_uword_t **power, const uint32_t **weights,
                                        uint32_t count, uint32_t *total) {
    uint64_t weighted = 0;
    uint32_t sum = 0;
    for (uint32_t i = 0; i < count; i++) {
        sum += (*power)[i];
        weighted += (uint64_t)(*power)[i] * (*weights)[i];
    }
    *power += count;
    *weights += count;
    *total = sum;
    return weighted;
}
#endif

/* levels[band] = 256 * log2(the band's weighted power / 2^31) + offset. */
HARKEN_INLINE void harken_mel_levels(const harken_filterbank_t *bank, const harken_uword_t *power,
                                     const uint8_t *log_table, int32_t offset,
                                     harken_word_t *HARKEN_RESTRICT levels) {
    const uint32_t *weights = bank->weights;
    uint32_t total;
    power += bank->first_bin;
    uint64_t rising = harken_weigh_run(&power, &weights, bank->run_lengths[0], &total);
    for (int band = 0; band < bank->bands; band++) {
        const uint64_t next =
            harken_weigh_run(&power, &weights, bank->run_lengths[band + 1], &total);
        const uint64_t falling = ((uint64_t)total << HARKEN_MEL_WEIGHT_BITS) - next;
        levels[band] = harken_log2_wide_q8(rising + falling, log_table) + offset;
        rising = next;
    }
}

#endif
