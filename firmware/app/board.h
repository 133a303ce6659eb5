/* What a chip supplies to the application. Pins and settings come from the generated
 * board_config.h. */
#ifndef BOARD_H
#define BOARD_H

#include <stdbool.h>

#include "board_config.h"
#include "harken_queue.h"

#define BOARD_NO_PIN 0xFF

/* Starts the clocks and, unless BOARD_QUIET, the timer and the serial line. */
void board_init(void);

/* Wraps at 2^32. */
uint32_t board_microseconds(void);

/* Called with interrupts masked; returns once one is pending. */
void board_sleep(void);

/* Makes `pin` an output at this level. */
void board_drive(uint8_t pin, bool high);

/* Starts to fill the ring of capture.h. */
void board_microphone_start(void);

/* The samples in a slot of that ring, valid until the next call. */
const int16_t *board_microphone_block(uint32_t slot);

/* Returns false, and changes nothing, if that is out of range. */
bool board_microphone_gain(int decibels);

/* Takes as many bytes as it can without waiting, and returns their number. */
size_t board_serial_write(const uint8_t *bytes, size_t count);

/* The serial driver appends here. */
extern harken_queue_t board_serial_input;

#endif
