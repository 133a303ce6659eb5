/* For batteries: listens and raises pins, with no serial line, timer or LED. */
#include "board.h"
#include "capture.h"
#include "cortex_m.h"
#include "model.h"
#include "signals.h"

#if BOARD_QUIET

static model_t detector;

int main(void) {
    board_init();
    signals_init();
    model_init(&detector);
    board_microphone_gain(BOARD_GAIN_DB);
    board_microphone_start();
    for (;;) {
        while (capture_ready()) {
            uint32_t dropped;
            model_feed(&detector, capture_next(&dropped), CAPTURE_BLOCK_SAMPLES, signals_raise,
                       NULL);
            signals_tick();
        }
        cortex_mask_interrupts(); /* or a block could arrive between the test and the sleep */
        if (!capture_ready()) {
            board_sleep();
        }
        cortex_unmask_interrupts();
    }
}

#endif
