/* Portable convolutions and pools. None pads: the compiler has done that. */
#ifndef HARKEN_KERNEL_SLIDING_H
#define HARKEN_KERNEL_SLIDING_H

#include "harken_kernel_scale.h"

/* Each of height x width output pixels has `outputs` channels, and is made from rows x columns taps
 * of `channels` adjacent bytes. The steps are in bytes of the input. */
typedef struct {
    int32_t height, width, rows, columns, channels;
    int32_t y_step, x_step, row_step, column_step;
    int32_t outputs;
} harken_window_t;

/* Weights, and the scale of each output channel. */
typedef struct {
    const int8_t *weights;
    const int32_t *bias, *multiplier;
    const int8_t *shift;
    int32_t zero_point;
    int32_t shifts_right; /* every shift is positive */
    int32_t has_headroom; /* and under 30, and every sum with its bias is under 2^29 in size */
} harken_filters_t;

HARKEN_INLINE const int8_t *harken_patch(const harken_window_t *window, const int8_t *input,
                                         int32_t y, int32_t x) {
    return input + (y * window->y_step + x * window->x_step);
}

HARKEN_INLINE const int8_t *harken_tap(const harken_window_t *window, const int8_t *patch,
                                       int32_t row, int32_t column) {
    return patch + (row * window->row_step + column * window->column_step);
}

/* `value` has its bias. */
HARKEN_INLINE int8_t harken_scale_channel(const harken_filters_t *filters, int32_t value,
                                          int32_t multiplier, int32_t shift) {
#if HARKEN_RISC_V
    if (filters->has_headroom) {
        /* The high word alone has the bit that rounds. At -128, negative halves do not matter. */
        int32_t doubled = (int32_t)((int64_t)(4 * value) * multiplier >> 32);
        doubled -= filters->zero_point > -128 ? (doubled < -1) * 2 : 0;
        value = ((doubled + (1 << shift) + 1) >> (shift + 1)) + filters->zero_point;
        return __builtin_expect(value == (int8_t)value, 1) ? (int8_t)value
                                                           : (int8_t)((value >> 31) ^ 127);
    }
#endif
    value = filters->shifts_right
                ? harken_shift_right(harken_multiply_q31(value, multiplier), shift)
                : harken_rescale(value, multiplier, shift);
    return harken_saturate(harken_wrapping_add(value, filters->zero_point));
}

HARKEN_INLINE void harken_scale_channels(const harken_filters_t *filters,
                                         const int32_t *HARKEN_RESTRICT sums,
                                         int8_t *HARKEN_RESTRICT output, int32_t count) {
    for (int32_t i = 0; i < count; ++i) {
        int32_t value = harken_wrapping_add(sums[i], filters->bias[i]);
        output[i] = harken_scale_channel(filters, value, filters->multiplier[i], filters->shift[i]);
    }
}

/* Four filters at a time share each load of the input. */
HARKEN_INLINE void harken_dot_products(const int8_t *HARKEN_RESTRICT weights,
                                       const int8_t *HARKEN_RESTRICT input, int32_t depth,
                                       int32_t *HARKEN_RESTRICT sums, int32_t count) {
    HARKEN_UNROLL(1)
    for (int32_t group = 0; group < count / 4; ++group, weights += 4 * depth, sums += 4) {
        int32_t first = 0, second = 0, third = 0, fourth = 0;
        HARKEN_SCALAR_UNROLL(8)
        for (int32_t i = 0; i < depth; ++i) {
            first += input[i] * weights[i];
            second += input[i] * weights[depth + i];
            third += input[i] * weights[2 * depth + i];
            fourth += input[i] * weights[3 * depth + i];
            HARKEN_IN_ORDER(first);
            HARKEN_IN_ORDER(second);
            HARKEN_IN_ORDER(third);
            HARKEN_IN_ORDER(fourth);
        }
        sums[0] = first, sums[1] = second, sums[2] = third, sums[3] = fourth;
    }
    for (int32_t filter = 0; filter < count % 4; ++filter, weights += depth) {
        int32_t sum = 0;
        HARKEN_SCALAR_UNROLL(4)
        for (int32_t i = 0; i < depth; ++i) {
            sum += input[i] * weights[i];
        }
        sums[filter] = sum;
    }
}

/* Copies the taps of a patch next to each other. */
HARKEN_INLINE void harken_gather(const harken_window_t *window, const int8_t *patch, int8_t *to) {
    for (int32_t row = 0; row < window->rows; ++row) {
        for (int32_t column = 0; column < window->columns; ++column, to += window->channels) {
            harken_memcpy(to, harken_tap(window, patch, row, column), (size_t)window->channels);
        }
    }
}

/* The patch of the n-th pixel in one piece: in `gathered`, which is null if it has only one tap. */
HARKEN_INLINE const int8_t *harken_whole_patch(const harken_window_t *window, const int8_t *input,
                                               int32_t pixel, int8_t *gathered) {
    int32_t y = window->height > 1 ? (int32_t)((uint32_t)pixel / (uint32_t)window->width) : 0;
    const int8_t *patch = harken_patch(window, input, y, pixel - y * window->width);
    if (gathered) {
        harken_gather(window, patch, gathered);
    }
    return gathered ? gathered : patch;
}

/* Weights [outputs][rows][columns][channels]. */
HARKEN_INLINE void harken_convolve(const harken_window_t *window, const int8_t *input,
                                   int8_t *output, const harken_filters_t *filters, int32_t *sums,
                                   int8_t *gathered) {
    int32_t depth = window->rows * window->columns * window->channels;
    HARKEN_UNROLL(1)
    for (int32_t pixel = 0; pixel < window->height * window->width; ++pixel) {
        const int8_t *patch = harken_whole_patch(window, input, pixel, gathered);
        harken_dot_products(filters->weights, patch, depth, sums, window->outputs);
        harken_scale_channels(filters, sums, output + pixel * window->outputs, window->outputs);
    }
}

/* The sum of one channel over a patch: weighted, unless `weights` is null. */
HARKEN_INLINE int32_t harken_sum_channel(const harken_window_t *window, const int8_t *patch,
                                         const int8_t *weights, int32_t channel) {
    int32_t sum = 0;
    HARKEN_SCALAR_UNROLL(3)
    for (int32_t row = 0; row < window->rows; ++row) {
        HARKEN_SCALAR_UNROLL(16)
        for (int32_t column = 0; column < window->columns; ++column) {
            int32_t value = harken_tap(window, patch, row, column)[channel];
            int32_t first = (row * window->columns + column) * window->channels;
            sum += weights ? value * weights[first + channel] : value;
            HARKEN_IN_ORDER(sum);
        }
    }
    return sum;
}

/* The same for every channel. */
HARKEN_INLINE void harken_sum_taps(const harken_window_t *window,
                                   const int8_t *HARKEN_RESTRICT patch,
                                   const int8_t *HARKEN_RESTRICT weights,
                                   int32_t *HARKEN_RESTRICT sums) {
#if HARKEN_VECTORISES
    for (int32_t i = 0; i < window->channels; ++i) {
        sums[i] = 0;
    }
    for (int32_t row = 0; row < window->rows; ++row) {
        HARKEN_UNROLL(1)
        for (int32_t column = 0; column < window->columns; ++column) {
            const int8_t *tap = harken_tap(window, patch, row, column);
            int32_t first = (row * window->columns + column) * window->channels;
            for (int32_t i = 0; i < window->channels; ++i) {
                sums[i] += weights ? tap[i] * weights[first + i] : tap[i];
            }
        }
    }
#else
    HARKEN_UNROLL(1)
    for (int32_t i = 0; i < window->channels; ++i) {
        sums[i] = harken_sum_channel(window, patch, weights, i);
    }
#endif
}

/* Weights [rows][columns][channels]. */
HARKEN_INLINE void harken_depthwise(const harken_window_t *window, const int8_t *input,
                                    int8_t *output, const harken_filters_t *filters,
                                    int32_t *sums) {
    HARKEN_UNROLL(1)
    for (int32_t y = 0; y < window->height; ++y) {
        HARKEN_UNROLL(1)
        for (int32_t x = 0; x < window->width; ++x, output += window->channels) {
            const int8_t *patch = harken_patch(window, input, y, x);
            if (HARKEN_VECTORISES) {
                harken_sum_taps(window, patch, filters->weights, sums);
                harken_scale_channels(filters, sums, output, window->channels);
                continue;
            }
            HARKEN_OPAQUE(patch);
            HARKEN_UNROLL(2)
            for (int32_t i = 0; i < window->channels; ++i) {
                int32_t sum = harken_sum_channel(window, patch, filters->weights, i);
                output[i] =
                    harken_scale_channel(filters, harken_wrapping_add(sum, filters->bias[i]),
                                         filters->multiplier[i], filters->shift[i]);
            }
        }
    }
}

/* Up to this many taps a divisor is given as 2^23 / count + 1. The excess tips halves away from
 * zero, and is too small to move anything else. */
#define HARKEN_RECIPROCAL_TAPS 181

HARKEN_INLINE int8_t harken_average(const harken_window_t *window, int32_t sum, int32_t divisor) {
    if (window->rows * window->columns <= HARKEN_RECIPROCAL_TAPS) {
        return (int8_t)((sum * divisor + (1 << 22)) >> 23);
    }
    return (int8_t)((sum + (sum > 0 ? divisor / 2 : -(divisor / 2))) / divisor);
}

/* Each pixel has its own divisor. */
HARKEN_INLINE void harken_average_pool(const harken_window_t *window, const int8_t *input,
                                       int8_t *output, const int32_t *divisors, int32_t *sums) {
    HARKEN_UNROLL(1)
    for (int32_t y = 0; y < window->height; ++y) {
        HARKEN_UNROLL(1)
        for (int32_t x = 0; x < window->width; ++x, output += window->channels) {
            int32_t divisor = *divisors++;
            harken_sum_taps(window, harken_patch(window, input, y, x), NULL, sums);
            for (int32_t i = 0; i < window->channels; ++i) {
                output[i] = harken_average(window, sums[i], divisor);
            }
        }
    }
}

HARKEN_INLINE void harken_sum_pool(const harken_window_t *window, const int8_t *input,
                                   int8_t *output, const harken_scale_t *scale, int32_t *sums) {
    HARKEN_UNROLL(1)
    for (int32_t y = 0; y < window->height; ++y) {
        HARKEN_UNROLL(1)
        for (int32_t x = 0; x < window->width; ++x, output += window->channels) {
            harken_sum_taps(window, harken_patch(window, input, y, x), NULL, sums);
            for (int32_t i = 0; i < window->channels; ++i) {
                output[i] = harken_scaled(scale, sums[i]);
            }
        }
    }
}

HARKEN_INLINE void harken_max_of_taps(const harken_window_t *window,
                                      const int8_t *HARKEN_RESTRICT patch,
                                      int8_t *HARKEN_RESTRICT output) {
    for (int32_t i = 0; i < window->channels; ++i) {
        int8_t highest = -128;
        for (int32_t row = 0; row < window->rows; ++row) {
            for (int32_t column = 0; column < window->columns; ++column) {
                int8_t value = harken_tap(window, patch, row, column)[i];
                highest = value > highest ? value : highest;
            }
        }
        output[i] = highest;
    }
}

HARKEN_INLINE void harken_max_pool(const harken_window_t *window, const int8_t *input,
                                   int8_t *output) {
    HARKEN_UNROLL(1)
    for (int32_t y = 0; y < window->height; ++y) {
        HARKEN_UNROLL(1)
        for (int32_t x = 0; x < window->width; ++x, output += window->channels) {
            harken_max_of_taps(window, harken_patch(window, input, y, x), output);
        }
    }
}

#endif
