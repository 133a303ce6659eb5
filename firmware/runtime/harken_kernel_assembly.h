/* Kernels written in assembly, for cores where compilers waste too many of their few registers.
 *
 * A kernel is a string of code in which capital names are assembler symbols. Generated code sets
 * them to a layer's shape, and the assembler unrolls and trims the code to fit. */
#ifndef HARKEN_KERNEL_ASSEMBLY_H
#define HARKEN_KERNEL_ASSEMBLY_H

#include "harken_arch.h"

/* clang-format off */
/* Defines `name` as `code` with `settings` such as "WIDTH=5; DEPTH=64". It is weak because GCC 7
 * would otherwise look inside, and conclude that it changes no register. */
#define HARKEN_ASSEMBLY(name, code, settings)                                                      \
    void name(const void *r0, void *r1, const void *r2, void *r3);                                 \
    HARKEN_PRAGMA(GCC diagnostic push)                                                             \
    HARKEN_PRAGMA(GCC diagnostic ignored "-Woverlength-strings")                                   \
    __attribute__((naked, weak)) void name(                                                        \
        const void *r0 __attribute__((unused)), void *r1 __attribute__((unused)),                  \
        const void *r2 __attribute__((unused)), void *r3 __attribute__((unused))) {                \
        __asm__(".syntax unified\n" settings "\n" code);                                           \
    }                                                                                              \
    HARKEN_PRAGMA(GCC diagnostic pop)

/* `body`, `count` times: in a loop of `unroll` copies if that would run twice or more. `open` and
 * `close` make the loop, which must run ROUNDS times. */
#define HARKEN_ASM_REPEAT(count, unroll, open, body, close)                                        \
    ".if (" count ") >= 2 * (" unroll ")\n"                                                        \
    "ROUNDS = (" count ") / (" unroll ")\n"                                                        \
    open                                                                                           \
    ".rept " unroll "\n" body ".endr\n"                                                            \
    close                                                                                          \
    "REST = (" count ") % (" unroll ")\n"                                                          \
    ".else\n"                                                                                      \
    "REST = " count "\n"                                                                           \
    ".endif\n"                                                                                     \
    ".rept REST\n" body ".endr\n"
/* clang-format on */

#endif
