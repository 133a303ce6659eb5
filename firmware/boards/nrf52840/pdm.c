/* A PDM microphone, decimated by the chip and written to the ring by EasyDMA. */
#include "capture.h"
#include "nrf52840.h"

/* 128 ms for the microphone to wake and the filter to settle. */
enum { SETTLING_BLOCKS = 16 };

static int16_t ring[CAPTURE_SLOTS][CAPTURE_BLOCK_SAMPLES] __attribute__((aligned(4)));
static uint32_t filling;  /* the block that the last STARTED event began */
static uint32_t unusable; /* STARTED events to come that end no usable block */

static void fill_next(uint32_t block) {
    PDM_SAMPLE_PTR = (uint32_t)(uintptr_t)ring[block % CAPTURE_SLOTS];
}

/* STARTED says that the pointer has been taken, and so that the block before is complete.
 * The next pointer must be set now: by END it is too late. */
void pdm_interrupt(void) {
    if (!take_event(&PDM_EVENTS_STARTED)) {
        return;
    }
    fill_next(++filling + 1);
    if (unusable) {
        unusable--;
    } else {
        capture_finished++;
    }
}

void board_microphone_start(void) {
    if (BOARD_MICROPHONE_POWER != BOARD_NO_PIN) {
        board_drive(BOARD_MICROPHONE_POWER, true);
        configure_pin(BOARD_MICROPHONE_POWER, 1u << P0_PIN_CNF0__DIR | 1u << P0_PIN_CNF0__INPUT |
                                                  P0_PIN_CNF0__DRIVE__H0H1 << P0_PIN_CNF0__DRIVE);
    }
    board_drive(BOARD_MICROPHONE_CLOCK, false);
    configure_pin(BOARD_MICROPHONE_DATA, 0);
    PDM_PSEL_CLK = BOARD_MICROPHONE_CLOCK;
    PDM_PSEL_DIN = BOARD_MICROPHONE_DATA;
    PDM_PDMCLKCTRL = PDM_PDMCLKCTRL__FREQ__1280K;
    PDM_RATIO = PDM_RATIO__RATIO__RATIO80; /* exactly 16 kHz */
    PDM_MODE = PDM_MODE__OPERATION__MONO << PDM_MODE__OPERATION | BOARD_MICROPHONE_RIGHT
                                                                      << PDM_MODE__EDGE;
    PDM_SAMPLE_MAXCNT = CAPTURE_BLOCK_SAMPLES;
    unusable = SETTLING_BLOCKS + 1;
    filling = CAPTURE_FIRST_BLOCK - unusable;
    fill_next(filling + 1);
    PDM_EVENTS_STARTED = 0;
    PDM_INTENSET = 1u << PDM_INTENSET__STARTED;
    cortex_enable_interrupt(IRQ_PDM);
    PDM_ENABLE = 1;
    PDM_TASKS_START = 1;
}

const int16_t *board_microphone_block(uint32_t slot) {
    return ring[slot];
}

bool board_microphone_gain(int decibels) {
    const int setting = PDM_GAINL__GAINL__DEFAULTGAIN + 2 * decibels;
    if (setting < 0 || setting > PDM_GAINL__GAINL__MAXGAIN) {
        return false;
    }
    PDM_GAINL = (uint32_t)setting;
    PDM_GAINR = (uint32_t)setting;
    return true;
}
