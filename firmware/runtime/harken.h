/* The types that every Harken model shares.
 *
 * A model called NAME comes as NAME.h, which declares its state, NAME_t, and its functions.
 * The caller owns all memory. Audio is mono, 16 kHz, signed 16-bit. */
#ifndef HARKEN_H
#define HARKEN_H

#include <stddef.h>
#include <stdint.h>

#define HARKEN_SAMPLE_RATE 16000

/* One utterance of a keyword. */
typedef struct {
    uint64_t sample;   /* samples fed since init, up to the moment of detection */
    const char *label; /* UTF-8; lives as long as the program */
    uint8_t index;     /* the label's place in harken_model_info_t.labels */
    uint8_t score;     /* 0 to 255 stands for 0 to 1 */
} harken_event_t;

/* Called from within NAME_feed. The event is valid until the call returns. */
typedef void (*harken_event_fn)(const harken_event_t *event, void *context);

/* A label fires when its smoothed score exceeds its threshold, which this one rules out. */
#define HARKEN_NEVER 255

typedef struct {
    const char *name;
    const char *const *labels;
    const uint8_t *thresholds; /* per label, as built; HARKEN_NEVER for "unknown" and the like */
    uint32_t fingerprint;      /* of the network and its settings */
    uint16_t step_samples;     /* samples from one set of scores to the next */
    uint8_t label_count;
    uint8_t log_mel; /* 1 if its features have neither noise reduction nor PCAN */
} harken_model_info_t;

#endif
