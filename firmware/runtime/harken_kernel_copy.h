/* Portable kernels that move bytes. */
#ifndef HARKEN_KERNEL_COPY_H
#define HARKEN_KERNEL_COPY_H

#include "harken_kernel_scale.h"

HARKEN_INLINE void harken_copy_spaced(const int8_t *from, int32_t from_step, int8_t *to,
                                      int32_t to_step, int32_t count) {
    HARKEN_SCALAR_UNROLL(4)
    for (int32_t i = 0; i < count; ++i) {
        to[i * to_step] = from[i * from_step];
    }
}

/* To a lower address; the two may overlap. */
HARKEN_INLINE void harken_shift_down(const int8_t *from, int8_t *to, int32_t count, int aligned) {
    int32_t words = aligned ? count / 4 : 0;
    HARKEN_SCALAR_UNROLL(8)
    for (int32_t i = 0; i < words; ++i) {
        ((harken_word_t *)(void *)to)[i] = ((const harken_word_t *)(const void *)from)[i];
    }
    for (int32_t i = 4 * words; i < count; ++i) {
        to[i] = from[i];
    }
}

/* Fills `count` bytes with copies of the row that follows them. */
HARKEN_NOINLINE void harken_repeat_row(int8_t *to, int32_t count, int32_t row_bytes) {
    HARKEN_UNROLL(1)
    for (int32_t done = 0; done < count; done += row_bytes) {
        harken_memcpy(to + done, to + count, (size_t)row_bytes);
    }
}

#endif
