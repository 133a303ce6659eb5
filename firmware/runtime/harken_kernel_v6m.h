/* Kernels for Cortex-M0+. harken/compiler/kernels/v6m.py packs their constants.
 *
 * For each pixel, one kernel leaves the int32 sums in the work area and another scales them. */
#ifndef HARKEN_KERNEL_V6M_H
#define HARKEN_KERNEL_V6M_H

#include "harken_kernel_assembly.h"
#include "harken_kernel_sliding.h"

#if HARKEN_ARCH_V6M
#include "harken_kernel_v6m_elementwise.h"
#include "harken_kernel_v6m_sums.h"

/* Lays out a patch for HARKEN_V6M_PAIRS. A run of odd length takes one byte more with it. */
HARKEN_INLINE void harken_v6m_gather_pairs(const harken_window_t *window, const int8_t *patch,
                                           int32_t *to) {
    for (int32_t row = 0; row < window->rows; ++row) {
        for (int32_t column = 0; column < window->columns; ++column) {
            const int8_t *from = harken_tap(window, patch, row, column);
            HARKEN_UNROLL(4)
            for (int32_t i = 0; i < window->channels; i += 2) {
                *to++ = from[i] + from[i + 1] * 65536;
            }
        }
    }
}

/* What the offset of the weights takes from each of four nested sums, given the inputs' total. */
HARKEN_INLINE void harken_v6m_start_sums(uint32_t total, int32_t *work) {
    uint32_t nested = 0;
    HARKEN_UNROLL(4)
    for (int32_t i = 3; i >= 0; --i) {
        nested = (nested << 8) - 128 * total;
        work[i] = (int32_t)nested;
    }
}

/* Lays out a patch for HARKEN_V6M_BYTES. */
HARKEN_INLINE void harken_v6m_gather_bytes(const harken_window_t *window, const int8_t *patch,
                                           int32_t *work) {
    uint8_t *to = (uint8_t *)(work + 4);
    uint32_t sum = 0;
    for (int32_t row = 0; row < window->rows; ++row) {
        for (int32_t column = 0; column < window->columns; ++column) {
            const int8_t *from = harken_tap(window, patch, row, column);
            HARKEN_UNROLL(4)
            for (int32_t i = 0; i < window->channels; ++i) {
                sum += *to++ = (uint8_t)from[i] ^ 0x80;
            }
        }
    }
    harken_v6m_start_sums(sum, work);
}

/* The same for a patch that is one run of aligned words. */
HARKEN_INLINE void harken_v6m_gather_words(const int8_t *patch, int32_t count, int32_t *work) {
    const harken_uword_t *from = (const harken_uword_t *)(const void *)patch;
    uint32_t both = 0, high = 0; /* sums of two halfwords, and of the upper one alone */
    HARKEN_UNROLL(2)
    for (int32_t i = 0; i < count; ++i) {
        uint32_t word = from[i] ^ 0x80808080;
        work[4 + i] = (int32_t)word;
        word = (word & 0x00FF00FF) + (word >> 8 & 0x00FF00FF);
        both += word;
        high += word >> 16;
    }
    harken_v6m_start_sums(both - (high << 16) + high, work);
}
#endif

#endif
