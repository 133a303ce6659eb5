/* The passes of harken_frontend_fft.h on Helium, four complex values at a time. */
#ifndef HARKEN_FRONTEND_FFT_MVE_H
#define HARKEN_FRONTEND_FFT_MVE_H

#include "harken_frontend_complex.h"

typedef struct {
    int16x8_t bin0, bin1, bin2, bin3;
} harken_four_bins_t;

HARKEN_INLINE harken_four_bins_t harken_four_point_dft(const harken_complex_t *in, int quarter) {
    const int16x8_t a = harken_load_four(in), c = harken_load_four(in + 2 * quarter);
    const int16x8_t even_sum = vaddq_s16(a, c), even_gap = vsubq_s16(a, c);
    const int16x8_t b = harken_load_four(in + quarter), d = harken_load_four(in + 3 * quarter);
    const int16x8_t odd_sum = vaddq_s16(b, d), odd_gap = vsubq_s16(b, d);
    harken_four_bins_t bins;
    bins.bin0 = vaddq_s16(even_sum, odd_sum);
    bins.bin1 = vcaddq_rot270_s16(even_gap, odd_gap);
    bins.bin2 = vsubq_s16(even_sum, odd_sum);
    bins.bin3 = vcaddq_rot90_s16(even_gap, odd_gap);
    return bins;
}

HARKEN_INLINE void harken_scatter_four(harken_complex_t *to, uint32x4_t places, int16x8_t four) {
    vstrwq_scatter_shifted_offset_s32((int32_t *)to, places, vreinterpretq_s32_s16(four));
}

HARKEN_INLINE void harken_fft_pass(const harken_complex_t *HARKEN_RESTRICT in,
                                   harken_complex_t *HARKEN_RESTRICT out, int size, int stride,
                                   const harken_factor_t *HARKEN_RESTRICT twiddles) {
    const int quarter = size / 4;
    if (stride == 1) {
        const uint32x4_t places = vidupq_n_u32(0, 4);
        for (int i = 0; i < quarter; i += 4, in += 4, out += 16, twiddles += 4) {
            const harken_four_bins_t bins = harken_four_point_dft(in, quarter);
            harken_scatter_four(out, places, vrshrq_n_s16(bins.bin0, 2));
            harken_scatter_four(out + 1, places,
                                harken_four_times(bins.bin1, harken_load_four(twiddles)));
            harken_scatter_four(out + 2, places,
                                harken_four_times(bins.bin2, harken_load_four(twiddles + quarter)));
            harken_scatter_four(
                out + 3, places,
                harken_four_times(bins.bin3, harken_load_four(twiddles + 2 * quarter)));
        }
        return;
    }
    for (int group = 0; group < quarter; group += stride, out += 3 * stride) {
        const int16x8_t first = vreinterpretq_s16_s32(vdupq_n_s32(twiddles[group]));
        const int16x8_t second = vreinterpretq_s16_s32(vdupq_n_s32(twiddles[quarter + group]));
        const int16x8_t third = vreinterpretq_s16_s32(vdupq_n_s32(twiddles[2 * quarter + group]));
        for (int i = 0; i < stride; i += 4, in += 4, out += 4) {
            const harken_four_bins_t bins = harken_four_point_dft(in, quarter);
            harken_store_four(out, vrshrq_n_s16(bins.bin0, 2));
            harken_store_four(out + stride, harken_four_times(bins.bin1, first));
            harken_store_four(out + 2 * stride, harken_four_times(bins.bin2, second));
            harken_store_four(out + 3 * stride, harken_four_times(bins.bin3, third));
        }
    }
}

HARKEN_INLINE void harken_fft_finish(harken_complex_t *z, int size, int radix) {
    const int part = size / radix;
    for (int i = 0; i < part; i += 4, z += 4) {
        if (radix == 4) {
            const harken_four_bins_t bins = harken_four_point_dft(z, part);
            harken_store_four(z, bins.bin0);
            harken_store_four(z + part, bins.bin1);
            harken_store_four(z + 2 * part, bins.bin2);
            harken_store_four(z + 3 * part, bins.bin3);
        } else {
            const int16x8_t a = harken_load_four(z), b = harken_load_four(z + part);
            harken_store_four(z, vaddq_s16(a, b));
            harken_store_four(z + part, vsubq_s16(a, b));
        }
    }
}

HARKEN_INLINE int16x8_t harken_four_powers(int16x8_t z) {
    return vreinterpretq_s16_s32(vaddq_s32(vmullbq_int_s16(z, z), vmulltq_int_s16(z, z)));
}

HARKEN_INLINE void harken_real_powers(const harken_complex_t *HARKEN_RESTRICT z, int size,
                                      const harken_factor_t *HARKEN_RESTRICT factors,
                                      harken_uword_t *HARKEN_RESTRICT power) {
    const int16x8_t conjugate = vreinterpretq_s16_u32(vdupq_n_u32(0xFFFF0001u));
    uint32x4_t mirror = vddupq_n_u32((uint32_t)size - 1, 1);
    for (int k = 1; k <= size / 2; k += 4, mirror = vsubq_n_u32(mirror, 4)) {
        const int32x4_t mirrored = vldrwq_gather_shifted_offset_s32((const int32_t *)z, mirror);
        const int16x8_t low = harken_load_four(z + k);
        const int16x8_t high = vmulq_s16(vreinterpretq_s16_s32(mirrored), conjugate);
        const int16x8_t turn =
            harken_four_times(vsubq_s16(low, high), harken_load_four(factors + k - 1));
        harken_store_four((harken_complex_t *)power + k, harken_four_powers(vaddq_s16(high, turn)));
        harken_scatter_four((harken_complex_t *)power, mirror,
                            harken_four_powers(vsubq_s16(low, turn)));
    }
}

#endif
