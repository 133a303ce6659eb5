/* A convolution for the thirty registers of RISC-V. Three pixels by four filters take seven
 * loads for twelve products, and read their patches where they lie. */
#ifndef HARKEN_KERNEL_TILES_H
#define HARKEN_KERNEL_TILES_H

#include "harken_kernel_sliding.h"

#if HARKEN_RISC_V

/* One input of each pixel, `at` bytes into its patch, times one weight of each filter. */
HARKEN_INLINE void harken_tile_products(const int8_t *const patches[3], int32_t at,
                                        const int8_t *weights, int32_t depth, int32_t count,
                                        int32_t sums[4][3]) {
    int32_t inputs[3] = {patches[0][at], patches[1][at], patches[2][at]};
    HARKEN_UNROLL(4)
    for (int32_t filter = 0; filter < count; ++filter) {
        int32_t weight = weights[filter * depth];
        HARKEN_UNROLL(3)
        for (int pixel = 0; pixel < 3; ++pixel) {
            /* Written in C, GCC moves the sums from register to register. */
            __asm__ volatile("add %0, %0, %1"
                             : "+r"(sums[filter][pixel])
                             : "r"(inputs[pixel] * weight));
        }
    }
}

HARKEN_INLINE void harken_tile_advance(const int8_t *patches[3], int32_t bytes) {
    HARKEN_UNROLL(3)
    for (int pixel = 0; pixel < 3; ++pixel) {
        patches[pixel] += bytes;
        HARKEN_OPAQUE(patches[pixel]);
    }
}

/* `count` filters from `first` on. The patches walk through their taps, and back. */
HARKEN_INLINE void harken_tile(const harken_window_t *window, const int8_t *patches[3],
                               int8_t *output, const harken_filters_t *filters, int32_t first,
                               int32_t count) {
    const int32_t depth = window->rows * window->columns * window->channels;
    const int32_t looped = window->channels < 8 ? 0 : window->channels / 4 * 4;
    const int8_t *weights = filters->weights + first * depth;
    int32_t sums[4][3];
    HARKEN_OPAQUE(weights); /* or GCC loads them a turn ahead, and spills */
    HARKEN_UNROLL(4)
    for (int32_t i = 0; i < count; ++i) {
        sums[i][0] = sums[i][1] = sums[i][2] = filters->bias[first + i];
    }
    HARKEN_UNROLL(1)
    for (int32_t row = 0; row < window->rows; ++row) {
        HARKEN_UNROLL(1)
        for (int32_t column = 0; column < window->columns; ++column) {
            HARKEN_UNROLL(1)
            for (const int8_t *end = weights + looped; weights != end; weights += 4) {
                HARKEN_UNROLL(4)
                for (int32_t i = 0; i < 4; ++i) {
                    harken_tile_products(patches, i, weights + i, depth, count, sums);
                }
                harken_tile_advance(patches, 4);
            }
            HARKEN_UNROLL(7)
            for (int32_t i = 0; i < window->channels - looped; ++i) {
                harken_tile_products(patches, i, weights + i, depth, count, sums);
            }
            weights += window->channels - looped;
            harken_tile_advance(patches, window->column_step - looped);
        }
        harken_tile_advance(patches, window->row_step - window->columns * window->column_step);
    }
    harken_tile_advance(patches, -window->rows * window->row_step);
    HARKEN_UNROLL(4)
    for (int32_t i = 0; i < count; ++i) {
        int32_t multiplier = filters->multiplier[first + i], shift = filters->shift[first + i];
        HARKEN_UNROLL(3)
        for (int pixel = 0; pixel < 3; ++pixel) {
            output[pixel * window->outputs + first + i] =
                harken_scale_channel(filters, sums[i][pixel], multiplier, shift);
        }
    }
}

/* As harken_convolve, for three pixels or more and filters that have headroom. The last tile may
 * overlap the one before. */
HARKEN_INLINE void harken_convolve_tiles(const harken_window_t *window, const int8_t *input,
                                         int8_t *output, const harken_filters_t *filters,
                                         int32_t *sums, int8_t *gathered) {
    const int32_t pixels = window->height * window->width, whole = window->outputs / 4 * 4;
    (void)sums, (void)gathered;
    HARKEN_UNROLL(1)
    for (int32_t next = 0; next < pixels; next += 3) {
        int32_t pixel = next < pixels - 3 ? next : pixels - 3;
        const int8_t *patches[3] = {harken_whole_patch(window, input, pixel, NULL),
                                    harken_whole_patch(window, input, pixel + 1, NULL),
                                    harken_whole_patch(window, input, pixel + 2, NULL)};
        int8_t *to = output + pixel * window->outputs;
        HARKEN_UNROLL(1)
        for (int32_t first = 0; first < whole; first += 4) {
            harken_tile(window, patches, to, filters, first, 4);
        }
        if (whole < window->outputs) {
            harken_tile(window, patches, to, filters, whole, window->outputs - whole);
        }
    }
}
#else
#define harken_convolve_tiles harken_convolve
#endif

#endif
