/* The front end's kernels for Helium. Include harken_frontend_tuned.h instead. */
#ifndef HARKEN_FRONTEND_MVE_H
#define HARKEN_FRONTEND_MVE_H

#include <arm_mve.h>

/* clang-format off */
#define HARKEN_VECTOR_REGISTERS                                                                    \
    , "d0", "d1", "d2", "d3", "d4", "d5", "d6", "d7", "d8", "d9", "d10", "d11", "d12", "d13",      \
    "d14", "d15"
#define HARKEN_SAVE_REGISTERS "push {r4-r11}\n"
#define HARKEN_RESTORE_REGISTERS "pop {r4-r11}\n"

#define HARKEN_TUNED_COPY_FOURS
HARKEN_INLINE void harken_copy_fours(harken_word_t *to, const harken_word_t *from, size_t fours) {
    __asm__ volatile(
        "dls lr, %2\n"
        "1: vldrw.32 q0, [%1], #16\n vstrw.32 q0, [%0], #16\n le lr, 1b\n"
        : "+r"(to), "+r"(from) : "r"(fours) : "lr", "d0", "d1", "memory");
}

#define HARKEN_TUNED_EXTENT_OF_EIGHTS
HARKEN_INLINE harken_extent_t harken_extent_of_eights(const int16_t *samples, int count) {
    HARKEN_ARGUMENTS(samples, count / 8, (int32_t)samples[0], (int32_t)samples[0]);
    HARKEN_LOOP(
        "vdup.16 q1, r2\n vdup.16 q2, r2\n movs r4, #0\n dls lr, r1\n"
        "1: vldrh.16 q0, [r0], #16\n vmin.s16 q1, q1, q0\n vaddva.s16 r4, q0\n"
        "vmax.s16 q2, q2, q0\n le lr, 1b\n"
        "vminv.s16 r2, q1\n vmaxv.s16 r3, q2\n mov r1, r4\n", );
    const harken_extent_t extent = {(int32_t)r1, (int16_t)r2, (int16_t)r3};
    return extent;
}

#define HARKEN_TUNED_APPLY_WINDOW
HARKEN_INLINE void harken_apply_window(const int16_t *samples, const int16_t *window_q16, int count,
                                       harken_scaling_t scaling, harken_complex_t *out) {
    __asm__ volatile(
        "dls lr, %[eights]\n"
        "1: vldrh.16 q0, [%[samples]], #16\n vsub.i16 q0, q0, %[mean]\n vmul.i16 q0, q0, %[gain]\n"
        "vldrh.16 q1, [%[window]], #16\n vrmulh.s16 q0, q0, q1\n vstrh.16 q0, [%[out]], #16\n"
        "le lr, 1b\n"
        : [samples] "+&r"(samples), [window] "+&r"(window_q16), [out] "+&r"(out)
        : [eights] "r"(count / 8), [mean] "r"(scaling.mean), [gain] "r"(scaling.gain)
        : "lr", "d0", "d1", "d2", "d3", "memory");
}

/* Each instruction writes one part of four products. */
#define HARKEN_TIMES(out, z, factors)                                                              \
    "vqrdmlsdh.s16 " #out ", " #z ", " #factors "\n vqrdmladhx.s16 " #out ", " #z ", " #factors "\n"

/* Points r4 to r6 at the three parts after `first`, each `bytes` long. */
#define HARKEN_QUARTERS(first, bytes)                                                              \
    "add r4, " #first ", " #bytes "\n add r5, r4, " #bytes "\n add r6, r5, " #bytes "\n"

#define HARKEN_LOAD_QUARTERS                                                                       \
    "vldrw.32 q0, [r0], #16\n vldrw.32 q2, [r5], #16\n"                                            \
    "vldrw.32 q1, [r4], #16\n vldrw.32 q3, [r6], #16\n"

#define HARKEN_TUNED_FFT_PASS
HARKEN_INLINE void harken_fft_pass(const harken_complex_t *in, harken_complex_t *out, int size,
                                   int stride, const harken_factor_t *twiddles) {
    if (stride == 1) {
        HARKEN_ARGUMENTS(in, out, twiddles, size);
        HARKEN_LOOP(
            HARKEN_QUARTERS(r0, r3) "lsrs r3, r3, #4\n dls lr, r3\n"
            "1:" HARKEN_LOAD_QUARTERS
            "vadd.i16 q4, q0, q2\n vsub.i16 q5, q0, q2\n"
            "vadd.i16 q2, q1, q3\n vsub.i16 q7, q1, q3\n"
            "vadd.i16 q0, q4, q2\n vrshr.s16 q0, q0, #2\n vsub.i16 q4, q4, q2\n"
            "vcadd.i16 q3, q5, q7, #270\n vldrw.32 q6, [r2], #16\n" HARKEN_TIMES(q1, q3, q6)
            "vldrw.32 q6, [r2], #16\n" HARKEN_TIMES(q2, q4, q6)
            "vcadd.i16 q4, q5, q7, #90\n vldrw.32 q6, [r2], #16\n" HARKEN_TIMES(q3, q4, q6)
            "vst40.32 {q0, q1, q2, q3}, [r1]\n vst41.32 {q0, q1, q2, q3}, [r1]\n"
            "vst42.32 {q0, q1, q2, q3}, [r1]\n vst43.32 {q0, q1, q2, q3}, [r1]!\n"
            "le lr, 1b\n", );
        return;
    }
    /* Four inputs and four outputs are walked. r3 is three strides in bytes, r10 the end of the
     * first input, and r11 the vectors in a stride. */
    HARKEN_ARGUMENTS(in, out, twiddles, size << 16 | 4 * stride);
    HARKEN_LOOP(
        "lsrs r7, r3, #16\n" HARKEN_QUARTERS(r0, r7) "mov r10, r4\n"
        "uxth r3, r3\n add r7, r1, r3\n add r8, r7, r3\n add r9, r8, r3\n"
        "lsr r11, r3, #4\n add r3, r3, r3, lsl #1\n"
        "1: ldr r12, [r2]\n vdup.32 q5, r12\n ldr r12, [r2, #16]\n vdup.32 q6, r12\n"
        "ldr r12, [r2, #32]\n vdup.32 q7, r12\n dls lr, r11\n"
        "2:" HARKEN_LOAD_QUARTERS
        "vadd.i16 q4, q0, q2\n vsub.i16 q0, q0, q2\n vadd.i16 q2, q1, q3\n vsub.i16 q1, q1, q3\n"
        "vadd.i16 q3, q4, q2\n vrshr.s16 q3, q3, #2\n vstrw.32 q3, [r1], #16\n"
        "vsub.i16 q4, q4, q2\n" HARKEN_TIMES(q2, q4, q6) "vstrw.32 q2, [r8], #16\n"
        "vcadd.i16 q4, q0, q1, #270\n" HARKEN_TIMES(q3, q4, q5) "vstrw.32 q3, [r7], #16\n"
        "vcadd.i16 q4, q0, q1, #90\n" HARKEN_TIMES(q2, q4, q7) "vstrw.32 q2, [r9], #16\n"
        "le lr, 2b\n"
        "add r1, r3\n add r7, r3\n add r8, r3\n add r9, r3\n add r2, r3\n"
        "cmp r0, r10\n bne 1b\n", );
}

#define HARKEN_TUNED_FFT_FINISH
HARKEN_INLINE void harken_fft_finish_by_four(harken_complex_t *z, int size) {
    HARKEN_ARGUMENTS(z, size / 16, 0, size);
    HARKEN_LOOP(
        HARKEN_QUARTERS(r0, r3) "dls lr, r1\n"
        "1:" HARKEN_LOAD_QUARTERS
        "vadd.i16 q4, q0, q2\n vsub.i16 q0, q0, q2\n vadd.i16 q2, q1, q3\n vsub.i16 q1, q1, q3\n"
        "vadd.i16 q3, q4, q2\n vstrw.32 q3, [r0, #-16]\n"
        "vsub.i16 q3, q4, q2\n vstrw.32 q3, [r5, #-16]\n"
        "vcadd.i16 q3, q0, q1, #270\n vstrw.32 q3, [r4, #-16]\n"
        "vcadd.i16 q3, q0, q1, #90\n vstrw.32 q3, [r6, #-16]\n"
        "le lr, 1b\n", );
}

HARKEN_INLINE void harken_fft_finish_by_two(harken_complex_t *z, int size) {
    HARKEN_ARGUMENTS(z, z + size / 2, size / 8, 0);
    HARKEN_LOOP(
        "dls lr, r2\n"
        "1: vldrw.32 q0, [r0]\n vldrw.32 q1, [r1]\n"
        "vadd.i16 q2, q0, q1\n vstrw.32 q2, [r0], #16\n"
        "vsub.i16 q2, q0, q1\n vstrw.32 q2, [r1], #16\n"
        "le lr, 1b\n", );
}

#define HARKEN_POWERS(z)                                                                           \
    "vmullb.s16 q4, " #z ", " #z "\n vmullt.s16 q5, " #z ", " #z "\n vadd.i32 " #z ", q4, q5\n"

/* q6 conjugates, and q7 holds the addresses of the mirrored bins. */
#define HARKEN_TUNED_REAL_POWERS
HARKEN_INLINE void harken_real_powers(harken_complex_t *z, int size,
                                      const harken_factor_t *factors) {
    HARKEN_ARGUMENTS(z + 1, size / 8, factors, z + size + 3);
    HARKEN_LOOP(
        "movs r4, #0\n vddup.u32 q7, r4, #4\n vadd.i32 q7, q7, r3\n"
        "movs r4, #1\n movt r4, #0xFFFF\n vdup.32 q6, r4\n dls lr, r1\n"
        "1: vldrw.32 q0, [r0]\n vldrw.u32 q1, [q7, #-16]!\n vmul.i16 q1, q1, q6\n"
        "vsub.i16 q2, q0, q1\n vldrw.32 q4, [r2], #16\n" HARKEN_TIMES(q3, q2, q4)
        "vadd.i16 q1, q1, q3\n" HARKEN_POWERS(q1) "vstrw.32 q1, [r0], #16\n"
        "vsub.i16 q0, q0, q3\n" HARKEN_POWERS(q0) "vstrw.32 q0, [q7]\n"
        "le lr, 1b\n", );
}

#define HARKEN_TUNED_WEIGH_RUN
HARKEN_INLINE uint64_t harken_weigh_run(const harken_uword_t **power, const uint32_t **weights,
                                        uint32_t count, uint32_t *total) {
    /* The accumulators must be an even register, the odd one after it, and another even one. */
    register uint32_t low __asm__("r0") = 0, high __asm__("r1") = 0, sum __asm__("r2") = 0;
    const harken_uword_t *next_power = *power;
    const uint32_t *next_weight = *weights;
    __asm__(
        "wlstp.32 lr, %[count], 2f\n"
        "1: vldrw.32 q0, [%[power]], #16\n vaddva.u32 %[sum], q0\n"
        "vldrw.32 q1, [%[weights]], #16\n vmlaldava.u32 %[low], %[high], q0, q1\n letp lr, 1b\n"
        "2:\n"
        : [power] "+r"(next_power), [weights] "+r"(next_weight), [low] "+r"(low), [high] "+r"(high),
          [sum] "+r"(sum)
        : [count] "r"(count)
        : "lr", "d0", "d1", "d2", "d3", "memory");
    *power += count;
    *weights += count;
    *total = sum;
    return (uint64_t)high << 32 | low;
}
/* clang-format on */

HARKEN_INLINE int32x4_t harken_four_log2_q8(int32x4_t values, const uint8_t *table) {
    const int32x4_t zeros = vclzq_s32(values);
    const uint32x4_t normal = vshlq_u32(vreinterpretq_u32_s32(values), zeros);
    const uint32x4_t fraction =
        vldrbq_gather_offset_u32(table, vshrq_n_u32(vshlq_n_u32(normal, 1), 24));
    return vmlaq_n_s32(vreinterpretq_s32_u32(fraction), zeros, -256);
}

/* harken_tracked_feature with noise reduction and PCAN, for four bands from an even one. */
#define HARKEN_TUNED_FOUR_FEATURES
HARKEN_INLINE void harken_four_features(const harken_frontend_plan_t *plan,
                                        const harken_word_t *levels, int32_t *averages_q8,
                                        int8_t *features) {
    const harken_feature_map_t *map = &plan->map;
    const int32x4_t smoothing_q11 = {map->even_smoothing_q11, map->odd_smoothing_q11,
                                     map->even_smoothing_q11, map->odd_smoothing_q11};
    const int32x4_t zero = vdupq_n_s32(0);
    const int32x4_t level = vmaxq_s32(vld1q_s32((const int32_t *)levels), zero);
    const uint32x4_t places = vshrq_n_u32(vshlq_n_u32(vreinterpretq_u32_s32(level), 23), 24);
    const uint32x4_t amplitude =
        vshlq_u32(vorrq_n_u32(vldrbq_gather_offset_u32(map->exp_table, places), 256),
                  vsubq_n_s32(vshrq_n_s32(level, 9), 9));
    const int32x4_t signal_q8 = vreinterpretq_s32_u32(vshlq_n_u32(amplitude, 8));

    int32x4_t average = vld1q_s32(averages_q8);
    const int32x4_t distance = vrshrq_n_s32(vsubq_s32(signal_q8, average), 6);
    average = vaddq_s32(average, vrshrq_n_s32(vmulq_s32(distance, smoothing_q11), 5));
    vst1q_s32(averages_q8, average);

    const uint32x4_t least_q8 = vshrq_n_u32(vmulq_n_u32(amplitude, map->remainder_q14), 6);
    const int32x4_t left_q8 =
        vmaxq_s32(vsubq_s32(signal_q8, average), vreinterpretq_s32_u32(least_q8));
    const int32x4_t octaves_q8 =
        harken_four_log2_q8(vorrq_n_s32(vbicq_n_s32(left_q8, 255), 1), plan->log_table);
    const int32x4_t divisor_q8 =
        harken_four_log2_q8(vaddq_n_s32(average, map->pcan_offset_q8), plan->log_table);
    const int32x4_t ratio_q18 =
        vmlaq_n_s32(vaddq_n_s32(vshlq_n_s32(octaves_q8, 10), map->pcan_origin_q18), divisor_q8,
                    -map->pcan_strength_q10);
    /* A saturating shift clamps the place to 0..511. */
    const uint32x4_t place = vshrq_n_u32(vqshluq_n_s32(ratio_q18, 11), 23);
    vstrbq_s32(features, vldrbq_gather_offset_s32(map->pcan_table, place));
}

#endif
