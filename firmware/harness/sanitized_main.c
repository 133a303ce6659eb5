/* Serves a program on standard input and output. Every buffer is a heap block of its exact size,
 * so that the address sanitizer sees one byte too many.
 * It first sends the state's size. Request: size, capacity, input. Reply: size, output. */
#define _POSIX_C_SOURCE 200112L
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "harken_program.h"

static void reply(uint32_t number, const void *data, size_t size) {
    fwrite(&number, sizeof number, 1, stdout);
    fwrite(data, 1, size, stdout);
    fflush(stdout);
}

int main(void) {
    uint32_t state_size = harken_program_state_size();
    void *state;
    if (posix_memalign(&state, 16, state_size))
        return 1;
    memset(state, 0xA5, state_size);
    harken_program_init(state);
    reply(state_size, "", 0);

    for (uint32_t request[2]; fread(request, sizeof request, 1, stdin) == 1;) {
        void *input = malloc(request[0]), *output = malloc(request[1]);
        if (fread(input, 1, request[0], stdin) != request[0])
            return 1;
        uint32_t written = harken_program_run(state, input, request[0], output);
        reply(written, output, written);
        free(input);
        free(output);
    }
    free(state);
    return 0;
}
