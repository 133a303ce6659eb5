/* What the core offers, and the few compiler extensions that the runtime uses.
 *
 * Each HARKEN_ARCH_* is 0 or 1, so test it with #if. A Helium core has the DSP instructions too:
 * test MVE first. Define HARKEN_PLAIN to get portable C on any core. */
#ifndef HARKEN_ARCH_H
#define HARKEN_ARCH_H

#include <stddef.h>
#include <stdint.h>

#if defined(__GNUC__) && defined(__ARMEL__) && !defined(HARKEN_PLAIN)
#define HARKEN_ARCH_ARM 1
#else
#define HARKEN_ARCH_ARM 0
#endif

/* Cortex-M55 and M85. */
#if HARKEN_ARCH_ARM && defined(__ARM_FEATURE_MVE)
#define HARKEN_ARCH_MVE 1
#else
#define HARKEN_ARCH_MVE 0
#endif

/* Cortex-M4, M7, M33 and the Helium cores. */
#if HARKEN_ARCH_ARM && defined(__ARM_FEATURE_DSP) && defined(__thumb2__)
#define HARKEN_ARCH_DSP 1
#else
#define HARKEN_ARCH_DSP 0
#endif

/* Cortex-M0, M0+ and M23: eight working registers, no long multiply, no unaligned access. */
#if HARKEN_ARCH_ARM && (defined(__ARM_ARCH_6M__) || defined(__ARM_ARCH_8M_BASE__))
#define HARKEN_ARCH_V6M 1
#else
#define HARKEN_ARCH_V6M 0
#endif

#define HARKEN_INLINE static inline __attribute__((always_inline, unused))
#define HARKEN_ALIGNED(bytes) __attribute__((aligned(bytes)))
#define HARKEN_RESTRICT __restrict__

/* GCC 12 can take a strided store for one through a null pointer, conclude that the function does
 * nothing, and drop the calls to it. With noipa it draws no conclusions. */
#if __GNUC__ >= 8 && !defined(__clang__)
#define HARKEN_NOINLINE static __attribute__((noipa, unused))
#else
#define HARKEN_NOINLINE static __attribute__((noinline, unused))
#endif

/* Put before a loop: unroll it `count` times, or not at all if `count` is 1. */
#define HARKEN_PRAGMA(text) _Pragma(#text)
#if defined(__clang__)
#define HARKEN_UNROLL(count) HARKEN_PRAGMA(unroll count)
#elif __GNUC__ >= 8
#define HARKEN_UNROLL(count) HARKEN_PRAGMA(GCC unroll count)
#else
#define HARKEN_UNROLL(count)
#endif

/* Hides a variable's value from the optimiser, which then keeps a pointer walking as written. */
#define HARKEN_OPAQUE(variable) __asm__("" : "+r"(variable))

/* Builtins, because a freestanding compiler has no string.h. */
#define harken_memcpy __builtin_memcpy
#define harken_memset __builtin_memset

/* Words that may overlay samples or bytes. They must be aligned. */
typedef int32_t __attribute__((may_alias)) harken_word_t;
typedef uint32_t __attribute__((may_alias)) harken_uword_t;

/* Four bytes at any address: one instruction where the core allows it. */
HARKEN_INLINE int32_t harken_load32(const void *from) {
    int32_t word;
    harken_memcpy(&word, from, sizeof word);
    return word;
}

HARKEN_INLINE void harken_store32(void *to, int32_t word) {
    harken_memcpy(to, &word, sizeof word);
}

#if HARKEN_ARCH_DSP
/* The DSP instructions as harken_<mnemonic>, operands in the order of the assembler. They are
 * inline assembly because GCC 7 has no intrinsics for them. */
#define HARKEN_DSP_2(op)                                                                           \
    HARKEN_INLINE int32_t harken_##op(int32_t a, int32_t b) {                                      \
        int32_t result;                                                                            \
        __asm__(#op " %0, %1, %2" : "=r"(result) : "r"(a), "r"(b));                                \
        return result;                                                                             \
    }
#define HARKEN_DSP_3(op)                                                                           \
    HARKEN_INLINE int32_t harken_##op(int32_t a, int32_t b, int32_t sum) {                         \
        int32_t result;                                                                            \
        __asm__(#op " %0, %1, %2, %3" : "=r"(result) : "r"(a), "r"(b), "r"(sum));                  \
        return result;                                                                             \
    }
/* clang-format off */
HARKEN_DSP_2(sadd16) HARKEN_DSP_2(ssub16) HARKEN_DSP_2(sxtab16) HARKEN_DSP_2(smmulr)
HARKEN_DSP_3(smlad) HARKEN_DSP_3(smmlar)
#undef HARKEN_DSP_2
#undef HARKEN_DSP_3
/* clang-format on */

/* Instructions with an immediate operand are macros: it must be a constant even at -O0. */
#define HARKEN_DSP_IMMEDIATE(text, ...)                                                            \
    __extension__({                                                                                \
        int32_t harken_result_;                                                                    \
        __asm__(text : "=r"(harken_result_) : __VA_ARGS__);                                        \
        harken_result_;                                                                            \
    })

/* Bytes 0 and 2, or with _ror8 bytes 1 and 3, widened to halfwords. */
#define harken_sxtb16(a) HARKEN_DSP_IMMEDIATE("sxtb16 %0, %1", "r"(a))
#define harken_sxtb16_ror8(a) HARKEN_DSP_IMMEDIATE("sxtb16 %0, %1, ror #8", "r"(a))
#define harken_sxtab16_ror8(a, b) HARKEN_DSP_IMMEDIATE("sxtab16 %0, %1, %2, ror #8", "r"(a), "r"(b))

#define harken_ssat(a, bits) HARKEN_DSP_IMMEDIATE("ssat %0, %2, %1", "r"(a), "i"(bits))
#endif

#endif
