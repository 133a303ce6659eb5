/* The portable kernels: one for each kind of layer, equal to TFLite Micro's bit for bit.
 *
 * Generated code passes them constant structures, so each call is compiled for its own shapes.
 * Inner loops run over adjacent bytes, which lets a host's compiler vectorise them. */
#ifndef HARKEN_KERNEL_H
#define HARKEN_KERNEL_H

#include "harken_kernel_copy.h"
#include "harken_kernel_elementwise.h"
#include "harken_kernel_sliding.h"
#include "harken_kernel_tiles.h"

/* Begins the function of one layer. It stays a function so that a profile can name it. */
#define HARKEN_LAYER(name)                                                                         \
    HARKEN_NOINLINE void name(int8_t *state __attribute__((unused)),                               \
                              int8_t *scratch __attribute__((unused)))

#endif
