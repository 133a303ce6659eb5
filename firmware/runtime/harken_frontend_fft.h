/* The front end's second stage: the power spectrum of a real frame.
 *
 * The frame's 2 * `size` samples are transformed as `size` complex values by a radix-4 Stockham
 * FFT, which needs no reordering but a second buffer. Each pass but the last divides by four. The
 * window is scaled so that no value here can exceed 32,767 in magnitude. */
#ifndef HARKEN_FRONTEND_FFT_H
#define HARKEN_FRONTEND_FFT_H

#include "harken_frontend_tuned.h"

#if !HARKEN_ARCH_DSP
HARKEN_INLINE int32_t harken_real(int32_t z) {
    return (int16_t)z;
}

HARKEN_INLINE int32_t harken_imaginary(int32_t z) {
    return (z + 0x8000) >> 16;
}

HARKEN_INLINE int32_t harken_complex_round(int32_t real_q16, int32_t imaginary_q16) {
    return ((imaginary_q16 + 0x8000) & ~0xFFFF) + ((real_q16 + 0x8000) >> 16);
}

HARKEN_INLINE int32_t harken_complex_times(int32_t real, int32_t imaginary,
                                           harken_factor_t factor) {
    const int32_t cosine = (int16_t)factor, sine = factor >> 16;
    return harken_complex_round(real * cosine - imaginary * sine, real * sine + imaginary * cosine);
}
#endif

#ifndef HARKEN_TUNED_FFT_PASS
/* Four-point DFTs of values a quarter of `size` apart, times 1/4 and the twiddles, stored `stride`
 * apart. `stride` is 1 in the first pass and four times as much in each of the next. */
HARKEN_INLINE void harken_fft_pass(const harken_complex_t *HARKEN_RESTRICT in,
                                   harken_complex_t *HARKEN_RESTRICT out, int size, int stride,
                                   const harken_factor_t *HARKEN_RESTRICT twiddles) {
    const int quarter = size / 4;
    for (int group = 0; group < quarter; group += stride) {
        const harken_factor_t first = twiddles[3 * group], second = twiddles[3 * group + 1],
                              third = twiddles[3 * group + 2];
        for (int i = 0; i < stride; i++) {
            const harken_complex_t *from = in + group + i;
            harken_complex_t *to = out + 4 * group + i;
            const int32_t a = from[0], b = from[quarter], c = from[2 * quarter],
                          d = from[3 * quarter];
            const int32_t sum = (a + c) + (b + d), gap = (a + c) - (b + d), even = a - c,
                          odd = b - d;
            to[0] = ((harken_imaginary(sum) + 2) >> 2) * 65536 + ((harken_real(sum) + 2) >> 2);
            to[stride] = harken_complex_times(harken_real(even) + harken_imaginary(odd),
                                              harken_imaginary(even) - harken_real(odd), first);
            to[2 * stride] = harken_complex_times(harken_real(gap), harken_imaginary(gap), second);
            to[3 * stride] = harken_complex_times(harken_real(even) - harken_imaginary(odd),
                                                  harken_imaginary(even) + harken_real(odd), third);
        }
    }
}
#endif

#ifndef HARKEN_TUNED_FFT_FINISH
/* The last pass, in place and unscaled: four-point DFTs, or two-point ones if `size` asks for it.
 */
HARKEN_INLINE void harken_fft_finish_by_four(harken_complex_t *z, int size) {
    const int quarter = size / 4;
    for (int i = 0; i < quarter; i++) {
        const int32_t a = z[i], b = z[quarter + i], c = z[2 * quarter + i], d = z[3 * quarter + i];
        const int32_t turned = harken_real(b - d) * 65536 - harken_imaginary(b - d);
        z[i] = (a + c) + (b + d);
        z[quarter + i] = (a - c) - turned;
        z[2 * quarter + i] = (a + c) - (b + d);
        z[3 * quarter + i] = (a - c) + turned;
    }
}

HARKEN_INLINE void harken_fft_finish_by_two(harken_complex_t *z, int size) {
    for (int i = 0; i < size / 2; i++) {
        const int32_t a = z[i], b = z[size / 2 + i];
        z[i] = a + b;
        z[size / 2 + i] = a - b;
    }
}
#endif

#ifndef HARKEN_TUNED_REAL_POWERS
HARKEN_INLINE int32_t harken_power_of(int32_t real, int32_t imaginary) {
    return real * real + imaginary * imaginary;
}

/* With B the conjugate of the high value and T = (low - B) * factor, the low bin is B + T and the
 * high bin is the conjugate of low - T. `highs` is walked backwards. */
HARKEN_INLINE void harken_mirrored_powers(harken_complex_t *HARKEN_RESTRICT lows,
                                          harken_complex_t *HARKEN_RESTRICT highs, int count,
                                          const harken_factor_t *HARKEN_RESTRICT factors) {
    for (int i = 0; i < count; i++) {
        const int32_t low = lows[i], high = highs[-i];
        const int32_t turn =
            harken_complex_times(harken_real(low) - harken_real(high),
                                 harken_imaginary(low) + harken_imaginary(high), factors[i]);
        lows[i] = harken_power_of(harken_real(turn) + harken_real(high),
                                  harken_imaginary(turn) - harken_imaginary(high));
        highs[-i] = harken_power_of(harken_real(low) - harken_real(turn),
                                    harken_imaginary(low) - harken_imaginary(turn));
    }
}

/* Replaces values 1 to size - 1 of the complex transform by the real frame's power in those bins.
 */
HARKEN_INLINE void harken_real_powers(harken_complex_t *z, int size,
                                      const harken_factor_t *factors) {
    harken_mirrored_powers(z + 1, z + size - 1, size / 2 - 1, factors);
    z[size / 2] = harken_power_of(harken_real(z[size / 2]), harken_imaginary(z[size / 2]));
}
#endif

/* Transforms the first half of `buffers`, which is 2 * `size` words. Returns the half that then
 * holds the power of bins 1 to size - 1, which adds up to less than 2^32. */
HARKEN_INLINE const harken_uword_t *harken_power_spectrum(harken_complex_t *buffers, int size,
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
    harken_complex_t *const z = size == 128 || size == 256 ? second : first;
    if (size == 64 || size == 256) {
        harken_fft_finish_by_four(z, size);
    } else {
        harken_fft_finish_by_two(z, size);
    }
    harken_real_powers(z, size, mirror_factors);
    return (const harken_uword_t *)z;
}

#endif
