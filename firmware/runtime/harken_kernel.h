/* The portable kernels: one for each kind of layer, equal to TFLite Micro's bit for bit.
 *
 * Generated code passes them constant structures, so each call is compiled for its own shapes.
 * Inner loops run over adjacent bytes, which lets a host's compiler vectorise them. */
#ifndef HARKEN_KERNEL_H
#define HARKEN_KERNEL_H

#include "harken_kernel_copy.h"
#include "harken_kernel_elementwise.h"
#include "harken_kernel_sliding.h"

/* Begins the function of one layer. It stays a function of its own, even beside an identical one,
 * so that a profile can name it. */
#if defined(__clang__) || __GNUC__ < 8
#define HARKEN_DISTINCT
#else
#define HARKEN_DISTINCT __attribute__((noipa))
#endif
#define HARKEN_LAYER(name)                                                                         \
    HARKEN_NOINLINE HARKEN_DISTINCT void name(int8_t *state __attribute__((unused)),               \
                                              int8_t *scratch __attribute__((unused)))

#endif
