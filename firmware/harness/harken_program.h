/* What generated code implements to be run by harken.toolchain.Program, on any target. */
#ifndef HARKEN_PROGRAM_H
#define HARKEN_PROGRAM_H

#include <stdint.h>

#ifdef _WIN32
#define HARKEN_EXPORT __declspec(dllexport)
#else
#define HARKEN_EXPORT __attribute__((visibility("default")))
#endif

HARKEN_EXPORT uint32_t harken_program_state_size(void);

/* `state` is aligned to 16 bytes and its contents are arbitrary. */
HARKEN_EXPORT void harken_program_init(void *state);

/* Returns the number of bytes written. `input` and `output` are aligned to 4 bytes. */
HARKEN_EXPORT uint32_t harken_program_run(void *state, const void *input, uint32_t size,
                                          void *output);

#endif
