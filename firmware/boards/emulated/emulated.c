/* A Cortex-M4 whose few peripherals are played by harken/boards/emulator.py. It has no
 * interrupts: the outside world moves while the core sleeps. */
#include "board.h"
#include "capture.h"
#include "cortex_m.h"

#define MICROSECONDS REGISTER(0x40000000)
#define RING REGISTER(0x40000004)    /* where the microphone's blocks go */
#define BLOCKS REGISTER(0x40000008)  /* how many have come since this was last read */
#define GAIN REGISTER(0x4000000C)    /* in dB */
#define PIN REGISTER(0x40000010)     /* twice the pin, plus its level */
#define ADDRESS REGISTER(0x40000014) /* of the bytes of the next transfer */
#define COUNT REGISTER(0x40000018)   /* the most that it may move */
#define SEND REGISTER(0x4000001C)    /* reading either makes the transfer, and gives its size */
#define RECEIVE REGISTER(0x40000020)

enum { MAX_GAIN_DB = 48 };

harken_queue_t board_serial_input;
static int16_t ring[CAPTURE_SLOTS][CAPTURE_BLOCK_SAMPLES];

static size_t transfer(const volatile uint32_t *direction, const uint8_t *bytes, size_t count) {
    harken_queue_fence();
    ADDRESS = (uint32_t)(uintptr_t)bytes;
    COUNT = (uint32_t)count;
    count = *direction;
    harken_queue_fence();
    return count;
}

void board_init(void) {}

uint32_t board_microseconds(void) {
    return MICROSECONDS;
}

void board_sleep(void) {
    static uint8_t received[HARKEN_QUEUE_SIZE];
    cortex_wait_for_interrupt();
    capture_finished += BLOCKS;
    if (!BOARD_QUIET) {
        harken_queue_put(&board_serial_input, received,
                         transfer(&RECEIVE, received, sizeof received));
    }
}

void board_drive(uint8_t pin, bool high) {
    PIN = 2u * pin + high;
}

void board_microphone_start(void) {
    RING = (uint32_t)(uintptr_t)ring;
}

const int16_t *board_microphone_block(uint32_t slot) {
    return ring[slot];
}

bool board_microphone_gain(int decibels) {
    if (decibels < -MAX_GAIN_DB || decibels > MAX_GAIN_DB) {
        return false;
    }
    GAIN = (uint32_t)decibels;
    return true;
}

size_t board_serial_write(const uint8_t *bytes, size_t count) {
    return transfer(&SEND, bytes, count);
}
