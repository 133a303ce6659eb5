/* The front end's second stage: the power spectrum of a real frame.
 *
 * The frame's 2 * `size` samples are transformed as `size` complex values by a radix-4 Stockham
 * FFT, which needs no reordering but a second buffer. Each pass but the last divides by four. The
 * window is scaled so that no value here can exceed 32,767 in magnitude. */
#ifndef HARKEN_FRONTEND_FFT_H
#define HARKEN_FRONTEND_FFT_H

#include "harken_frontend_complex.h"

#if HARKEN_ARCH_MVE
#include "harken_frontend_fft_mve.h"
#else

#if HARKEN_ARCH_DSP

/* A four-point DFT of values `quarter` apart, times 1/4 and three factors, stored `stride` apart.
 */
HARKEN_INLINE void harken_butterfly(const harken_complex_t *in, int quarter, harken_complex_t *out,
                                    int stride, harken_factor_t first, harken_factor_t second,
                                    harken_factor_t third) {
    const int32_t a = in[0], b = in[quarter], c = in[2 * quarter], d = in[3 * quarter];
    const int32_t even_sum = harken_sadd16(a, c), even_gap = harken_ssub16(a, c);
    const int32_t odd_sum = harken_sadd16(b, d), odd_gap = harken_ssub16(b, d);
    out[0] = harken_shadd16(harken_shadd16(even_sum, odd_sum), 0x00010001);
    out[2 * stride] = harken_complex_times(harken_ssub16(even_sum, odd_sum), second);
    out[stride] = harken_complex_times(harken_ssax(even_gap, odd_gap), first);
    out[3 * stride] = harken_complex_times(harken_sasx(even_gap, odd_gap), third);
}

HARKEN_INLINE void harken_last_four(harken_complex_t *z, int quarter) {
    const int32_t a = z[0], b = z[quarter], c = z[2 * quarter], d = z[3 * quarter];
    const int32_t even_sum = harken_sadd16(a, c), even_gap = harken_ssub16(a, c);
    const int32_t odd_sum = harken_sadd16(b, d), odd_gap = harken_ssub16(b, d);
    z[0] = harken_sadd16(even_sum, odd_sum);
    z[quarter] = harken_ssax(even_gap, odd_gap);
    z[2 * quarter] = harken_ssub16(even_sum, odd_sum);
    z[3 * quarter] = harken_sasx(even_gap, odd_gap);
}

HARKEN_INLINE void harken_last_two(harken_complex_t *z, int half) {
    const int32_t a = z[0], b = z[half];
    z[0] = harken_sadd16(a, b);
    z[half] = harken_ssub16(a, b);
}

/* The real frame's power in bins k and size - k, from the complex transform's values there. */
HARKEN_INLINE void harken_mirrored_powers(int32_t low, int32_t high, harken_factor_t factor,
                                          harken_uword_t *low_power, harken_uword_t *high_power) {
    const int32_t swapped = (int32_t)((uint32_t)high >> 16 | (uint32_t)high << 16);
    const int32_t turn = harken_complex_times(harken_sasx(low, swapped), factor);
    const int32_t below = harken_ssax(turn, swapped), above = harken_ssub16(low, turn);
    *low_power = (uint32_t)harken_smuad(below, below);
    *high_power = (uint32_t)harken_smuad(above, above);
}

#else

HARKEN_INLINE void harken_butterfly(const harken_complex_t *in, int quarter, harken_complex_t *out,
                                    int stride, harken_factor_t first, harken_factor_t second,
                                    harken_factor_t third) {
    const int32_t a = in[0], b = in[quarter], c = in[2 * quarter], d = in[3 * quarter];
    const int32_t sum = (a + c) + (b + d), gap = (a + c) - (b + d), even = a - c, odd = b - d;
    out[0] = ((harken_imaginary(sum) + 2) >> 2) * 65536 + ((harken_real(sum) + 2) >> 2);
    out[2 * stride] = harken_parts_times(harken_real(gap), harken_imaginary(gap), second);
    out[stride] = harken_parts_times(harken_real(even) + harken_imaginary(odd),
                                     harken_imaginary(even) - harken_real(odd), first);
    out[3 * stride] = harken_parts_times(harken_real(even) - harken_imaginary(odd),
                                         harken_imaginary(even) + harken_real(odd), third);
}

HARKEN_INLINE void harken_last_four(harken_complex_t *z, int quarter) {
    const int32_t a = z[0], b = z[quarter], c = z[2 * quarter], d = z[3 * quarter];
    const int32_t turned = harken_real(b - d) * 65536 - harken_imaginary(b - d);
    z[0] = (a + c) + (b + d);
    z[quarter] = (a - c) - turned;
    z[2 * quarter] = (a + c) - (b + d);
    z[3 * quarter] = (a - c) + turned;
}

HARKEN_INLINE void harken_last_two(harken_complex_t *z, int half) {
    const int32_t a = z[0], b = z[half];
    z[0] = a + b;
    z[half] = a - b;
}

HARKEN_INLINE uint32_t harken_power_of(int32_t real, int32_t imaginary) {
    return (uint32_t)(real * real + imaginary * imaginary);
}

HARKEN_INLINE void harken_mirrored_powers(int32_t low, int32_t high, harken_factor_t factor,
                                          harken_uword_t *low_power, harken_uword_t *high_power) {
    const int32_t turn = harken_parts_times(harken_real(low) - harken_real(high),
                                            harken_imaginary(low) + harken_imaginary(high), factor);
    *low_power = harken_power_of(harken_real(turn) + harken_real(high),
                                 harken_imaginary(turn) - harken_imaginary(high));
    *high_power = harken_power_of(harken_real(low) - harken_real(turn),
                                  harken_imaginary(low) - harken_imaginary(turn));
}

#endif

/* `twiddles` holds three rows of size / 4: exp(-2 pi i * row * column / size) / 4, for rows 1 to 3.
 */
HARKEN_INLINE void harken_fft_pass(const harken_complex_t *HARKEN_RESTRICT in,
                                   harken_complex_t *HARKEN_RESTRICT out, int size, int stride,
                                   const harken_factor_t *HARKEN_RESTRICT twiddles) {
    const int quarter = size / 4;
    for (int group = 0; group < quarter; group += stride) {
        const harken_factor_t first = twiddles[group], second = twiddles[quarter + group],
                              third = twiddles[2 * quarter + group];
        for (int i = 0; i < stride; i++) {
            harken_butterfly(in + group + i, quarter, out + 4 * group + i, stride, first, second,
                             third);
        }
    }
}

HARKEN_INLINE void harken_fft_finish(harken_complex_t *z, int size, int radix) {
    for (int i = 0; i < size / radix; i++) {
        if (radix == 4) {
            harken_last_four(z + i, size / 4);
        } else {
            harken_last_two(z + i, size / 2);
        }
    }
}

/* Writes bins 1 to size - 1. `factors[k - 1]` is (1 - i * exp(-pi i * k / size)) / 2. */
HARKEN_INLINE void harken_real_powers(const harken_complex_t *HARKEN_RESTRICT z, int size,
                                      const harken_factor_t *HARKEN_RESTRICT factors,
                                      harken_uword_t *HARKEN_RESTRICT power) {
    harken_uword_t middle;
    for (int k = 1; k < size / 2; k++) {
        harken_mirrored_powers(z[k], z[size - k], factors[k - 1], power + k, power + size - k);
    }
    harken_mirrored_powers(z[size / 2], z[size / 2], 0, &middle, power + size / 2);
}

#endif

/* Transforms the first half of `buffers`, 2 * `size` words with `size` 64, 128, 256 or 512. Returns
 * the half that then holds the power of bins 1 to size - 1, which adds up to less than 2^32. */
HARKEN_INLINE harken_uword_t *harken_power_spectrum(harken_complex_t *buffers, int size,
                                                    const harken_factor_t *twiddles,
                                                    const harken_factor_t *mirror_factors) {
    harken_complex_t *const first = buffers, *const second = buffers + size;
    harken_fft_pass(first, second, size, 1, twiddles);
    harken_fft_pass(second, first, size, 4, twiddles);
    if (size > 64) {
        harken_fft_pass(first, second, size, 16, twiddles);
    }
    if (size > 256) {
        harken_fft_pass(second, first, size, 64, twiddles);
    }
    const int in_second = size == 128 || size == 256;
    harken_complex_t *const z = in_second ? second : first;
    harken_uword_t *const power = (harken_uword_t *)(in_second ? first : second);
    harken_fft_finish(z, size, size == 64 || size == 256 ? 4 : 2);
    harken_real_powers(z, size, mirror_factors, power);
    return power;
}

#endif
