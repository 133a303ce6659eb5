#include "capture.h"

#include "board.h"

volatile uint32_t capture_finished = CAPTURE_FIRST_BLOCK;
static uint32_t next_block = CAPTURE_FIRST_BLOCK;

bool capture_ready(void) {
    return capture_finished != next_block;
}

const int16_t *capture_next(uint32_t *dropped) {
    const uint32_t backlog = capture_finished - next_block;
    const uint32_t skipped = backlog > CAPTURE_MAX_BACKLOG ? backlog - 1 : 0;
    const uint32_t block = next_block + skipped;
    next_block = block + 1;
    *dropped = skipped * CAPTURE_BLOCK_SAMPLES;
    return board_microphone_block(block % CAPTURE_SLOTS);
}
