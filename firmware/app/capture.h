/* The ring of audio blocks between the microphone's interrupt and the main loop.
 * The driver owns the memory and goes round it for ever; a late reader loses the oldest audio. */
#ifndef CAPTURE_H
#define CAPTURE_H

#include <stdbool.h>
#include <stdint.h>

#include "board_config.h"

/* Counting starts half a second short of the wrap, so that every run crosses it.
 * It is a multiple of CAPTURE_SLOTS: the first block goes to slot 0. */
#define CAPTURE_FIRST_BLOCK (0u - 2 * CAPTURE_SLOTS)

/* The driver adds one for each finished block. Block n lies in slot n % CAPTURE_SLOTS. */
extern volatile uint32_t capture_finished;

bool capture_ready(void);

/* Returns the next block, once one is ready, and the samples that were lost before it. */
const int16_t *capture_next(uint32_t *dropped);

#endif
