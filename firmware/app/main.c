/* Listens, signals detections, and reports on the serial line. */
#include "board.h"
#include "capture.h"
#include "cortex_m.h"
#include "harken_link.h"
#include "model.h"
#include "signals.h"

#if !BOARD_QUIET

HARKEN_LINK_MODEL(model)

static model_t detector;
static harken_link_t link;
#if BOARD_PHRASE_BYTES
static uint8_t phrases[BOARD_PHRASE_BYTES];
#endif

static size_t write_serial(void *context, const uint8_t *bytes, size_t count) {
    (void)context;
    return board_serial_write(bytes, count);
}

static bool set_gain(void *context, int decibels) {
    (void)context;
    return board_microphone_gain(decibels);
}

static void start_link(void) {
    static const harken_link_config_t config = {
        .model = &model_link_model,
        .state = &detector,
        .write = write_serial,
        .on_event = signals_raise,
        .board = BOARD_NAME,
        .set_gain = set_gain,
        .gain_db = BOARD_GAIN_DB,
#if BOARD_PHRASE_BYTES
        .phrase_buffer = phrases,
        .phrase_capacity = sizeof phrases,
#endif
    };
    harken_link_init(&link, &config);
}

static void serve_microphone(void) {
    if (capture_ready()) {
        uint32_t dropped;
        const int16_t *block = capture_next(&dropped);
        harken_link_dropped(&link, dropped);
        harken_link_feed(&link, block, CAPTURE_BLOCK_SAMPLES);
        signals_tick();
    }
}

static void serve_host(void) {
    const uint8_t *bytes;
    const size_t count = harken_queue_peek(&board_serial_input, &bytes);
    harken_link_receive(&link, bytes, count);
    harken_queue_release(&board_serial_input, count);
}

/* With interrupts masked, none can slip in between the test and the sleep, and the time of their
 * handlers counts as load. */
static void rest(uint32_t *awake_since) {
    cortex_mask_interrupts();
    uint32_t now = board_microseconds();
    const uint32_t busy = now - *awake_since;
    if (!capture_ready() && !harken_queue_used(&board_serial_input)) {
        board_sleep();
        now = board_microseconds();
    }
    cortex_unmask_interrupts();
    *awake_since = now;
    harken_link_busy(&link, busy);
}

int main(void) {
    board_init();
    signals_init();
    start_link();
    board_microphone_gain(BOARD_GAIN_DB);
    board_microphone_start();
    uint32_t awake_since = board_microseconds();
    for (;;) {
        serve_microphone();
        serve_host();
        rest(&awake_since);
    }
}

#endif
