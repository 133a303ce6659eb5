#include "signals.h"

#include "board.h"
#include "capture.h"

enum { PULSE_BLOCKS = HARKEN_SAMPLE_RATE / 2 / CAPTURE_BLOCK_SAMPLES };

/* The LED, then one pin per label. */
static const uint8_t pins[] = {BOARD_LED, BOARD_LABEL_PINS};
static uint8_t blocks_left[sizeof pins];

static void set(size_t signal, bool on) {
    blocks_left[signal] = on ? PULSE_BLOCKS : 0;
    if (pins[signal] != BOARD_NO_PIN) {
        board_drive(pins[signal], on != (signal == 0 && BOARD_LED_ACTIVE_LOW));
    }
}

void signals_init(void) {
    for (size_t signal = 0; signal < sizeof pins; signal++) {
        set(signal, false);
    }
}

void signals_raise(const harken_event_t *event, void *context) {
    (void)context;
    set(0, true);
    if (1u + event->index < sizeof pins) {
        set(1u + event->index, true);
    }
}

void signals_tick(void) {
    if (!blocks_left[0]) {
        return; /* no pulse outlasts the LED's */
    }
    for (size_t signal = 0; signal < sizeof pins; signal++) {
        if (blocks_left[signal] && !--blocks_left[signal]) {
            set(signal, false);
        }
    }
}
