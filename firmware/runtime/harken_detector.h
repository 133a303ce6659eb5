/* From a score per label and step to one event per utterance. */
#ifndef HARKEN_DETECTOR_H
#define HARKEN_DETECTOR_H

#include "harken.h"
#include "harken_arch.h"

/* Times are in steps of the network. */
typedef struct {
    uint8_t labels;
    uint8_t window;   /* scores are averaged over this many steps */
    uint16_t warm_up; /* steps with every label below its threshold before the first event */
    uint16_t rearm;   /* the same, between two events */
    uint16_t peak;    /* longest wait for a higher score after the threshold is crossed */
} harken_detector_config_t;

typedef struct {
    uint16_t quiet_left;
    uint16_t waited; /* steps that a label has been above its threshold, while armed */
    uint16_t best_sum;
    uint8_t best_label;
    uint8_t oldest;
} harken_detector_t;

/* `history` holds labels * window bytes. */
HARKEN_INLINE void harken_detector_init(harken_detector_t *detector, uint8_t *history,
                                        const harken_detector_config_t *config) {
    harken_memset(detector, 0, sizeof *detector);
    harken_memset(history, 0, (size_t)config->labels * config->window);
    detector->quiet_left = config->warm_up;
}

/* Returns 1 if a keyword fires, having set the event's index and score. */
HARKEN_INLINE int harken_detector_step(harken_detector_t *detector, uint8_t *history,
                                       const harken_detector_config_t *config,
                                       const uint8_t *thresholds, const uint8_t *scores,
                                       harken_event_t *event) {
    uint32_t best_sum = 0; /* at most 255 * 255 */
    uint8_t best_label = 0;
    for (uint8_t label = 0; label < config->labels; label++, history += config->window) {
        uint32_t sum = 0;
        history[detector->oldest] = scores[label];
        for (uint32_t step = 0; step < config->window; step++)
            sum += history[step];
        if (sum > (uint32_t)thresholds[label] * config->window && sum > best_sum) {
            best_sum = sum;
            best_label = label;
        }
    }
    if (++detector->oldest == config->window)
        detector->oldest = 0;

    if (detector->quiet_left > 0) {
        if (best_sum == 0)
            detector->quiet_left--;
        return 0;
    }
    if (best_sum > detector->best_sum) {
        detector->best_sum = (uint16_t)best_sum;
        detector->best_label = best_label;
    }
    if (detector->best_sum == 0 || (best_sum > 0 && detector->waited++ < config->peak))
        return 0;

    event->index = detector->best_label;
    event->score = (uint8_t)(detector->best_sum / config->window);
    detector->best_sum = 0;
    detector->waited = 0;
    detector->quiet_left = config->rearm;
    return 1;
}

#endif
