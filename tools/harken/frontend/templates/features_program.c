/* A front end called "mel" as a program: samples in, the features of each finished frame out. */
#include "harken_program.h"
#include "mel_frontend.h"

typedef struct {
    uint32_t scratch[MEL_FRONTEND_SCRATCH / 4];
    mel_frontend_t frontend;
} state_t;

uint32_t harken_program_state_size(void) {
    return sizeof(state_t);
}

void harken_program_init(void *state) {
    mel_frontend_init(&((state_t *)state)->frontend);
}

uint32_t harken_program_run(void *memory, const void *input, uint32_t size, void *output) {
    state_t *state = memory;
    const int16_t *pcm = input;
    int8_t *features = output;
    for (size_t left = size / sizeof *pcm; left;) {
        const size_t taken = mel_frontend_push(&state->frontend, pcm, left);
        pcm += taken;
        left -= taken;
        if (!mel_frontend_needed(&state->frontend)) {
            mel_frontend_frame(&state->frontend, features, state->scratch);
            features += MEL_FRONTEND_BANDS;
        }
    }
    return (uint32_t)(features - (int8_t *)output);
}
