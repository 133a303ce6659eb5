/* In: five words of settings, a threshold per label, then scores. Out: three words an event. */
#include "harken_detector.h"
#include "harken_program.h"

uint32_t harken_program_state_size(void) {
    return UINT8_MAX * UINT8_MAX;
}

void harken_program_init(void *history) {
    (void)history;
}

uint32_t harken_program_run(void *history, const void *input, uint32_t size, void *output) {
    uint16_t words[5];
    harken_memcpy(words, input, sizeof words);
    const harken_detector_config_t config = {(uint8_t)words[0], (uint8_t)words[1], words[2],
                                             words[3], words[4]};
    const uint8_t *thresholds = (const uint8_t *)input + sizeof words;
    const uint8_t *scores = thresholds + config.labels;
    const uint8_t *end = (const uint8_t *)input + size;
    uint32_t written = 0;
    harken_detector_t detector;
    harken_detector_init(&detector, history, &config);
    for (uint32_t step = 0; scores < end; step++, scores += config.labels) {
        harken_event_t event;
        if (harken_detector_step(&detector, history, &config, thresholds, scores, &event)) {
            const uint32_t firing[3] = {step, event.index, event.score};
            harken_memcpy((uint8_t *)output + written, firing, sizeof firing);
            written += sizeof firing;
        }
    }
    return written;
}
