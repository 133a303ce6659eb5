/* Runs a model and tells `harken monitor` about it, over any byte stream.
 *
 *     HARKEN_LINK_MODEL(commands)
 *     static commands_t detector;
 *     static harken_link_t monitor;
 *
 *     harken_link_config_t config = {0};
 *     config.model = &commands_link_model;
 *     config.state = &detector;
 *     config.write = write_to_serial_port;
 *     harken_link_init(&monitor, &config);
 *
 *     harken_link_feed(&monitor, pcm, count);          in place of commands_feed
 *     harken_link_receive(&monitor, bytes, count);     with whatever the host sent
 *
 * Nothing here blocks. Call all of it from one thread, on a little-endian core. */
#ifndef HARKEN_LINK_H
#define HARKEN_LINK_H

#include "harken.h"
#include "harken_wire.h"

#ifdef __cplusplus
extern "C" {
#endif

/* What `harken monitor` expects of a UART: enough for raw audio, and known to every adapter. */
#define HARKEN_LINK_BAUD 460800

/* A model's functions, with its state untyped. HARKEN_LINK_MODEL writes one. */
typedef struct {
    const harken_model_info_t *info;
    void (*init)(void *state);
    void (*feed)(void *state, const int16_t *pcm, size_t count, harken_event_fn on_event,
                 void *context);
    const uint8_t *(*scores)(void *state);
    void (*set_threshold)(void *state, uint8_t label, uint8_t threshold);
    int (*load_phrases)(void *state, const uint8_t *table, size_t size);
} harken_link_model_t;

/* Defines NAME_link_model. Use it once, at file scope, after including NAME.h. */
#define HARKEN_LINK_MODEL(name)                                                                    \
    static void name##_link_init(void *state) {                                                    \
        name##_init((name##_t *)state);                                                            \
    }                                                                                              \
    static void name##_link_feed(void *state, const int16_t *pcm, size_t count,                    \
                                 harken_event_fn on_event, void *context) {                        \
        name##_feed((name##_t *)state, pcm, count, on_event, context);                             \
    }                                                                                              \
    static const uint8_t *name##_link_scores(void *state) {                                        \
        return name##_scores((name##_t *)state);                                                   \
    }                                                                                              \
    static void name##_link_set_threshold(void *state, uint8_t label, uint8_t threshold) {         \
        name##_set_threshold((name##_t *)state, label, threshold);                                 \
    }                                                                                              \
    static int name##_link_load_phrases(void *state, const uint8_t *table, size_t size) {          \
        return name##_load_phrases((name##_t *)state, table, size);                                \
    }                                                                                              \
    static const harken_link_model_t name##_link_model = {                                         \
        &name##_info,       name##_link_init,          name##_link_feed,                           \
        name##_link_scores, name##_link_set_threshold, name##_link_load_phrases};

typedef struct {
    const harken_link_model_t *model;
    void *state; /* the model's NAME_t; the link initialises it */
    /* Takes as many bytes as it can without waiting, perhaps none, and returns their number. */
    size_t (*write)(void *context, const uint8_t *bytes, size_t count);

    /* The rest may stay zero. */
    void *context;
    harken_event_fn on_event;
    const char *board; /* a name to show */
    /* Sets the microphone's gain, or returns false if that is out of its range. */
    bool (*set_gain)(void *context, int decibels);
    int8_t gain_db; /* at the start */
    /* Room for phrases that the host sends to a model made by `harken phrase`. */
    uint8_t *phrase_buffer;
    size_t phrase_capacity;
} harken_link_config_t;

/* The input level since the last status message, from every third sample. */
typedef struct {
    uint64_t squares;
    int32_t sum;
    uint16_t count, clipped;
    int16_t lowest, highest;
} harken_link_meter_t;

/* Private. */
typedef struct {
    harken_link_config_t config;
    harken_queue_t outgoing;
    harken_wire_parser_t parser;
    harken_link_meter_t meter;
    uint64_t clock;  /* samples heard or dropped */
    uint64_t origin; /* what to add to the model's time to get the clock's */
    uint64_t dropped, busy_microseconds;
    uint32_t events;
    uint32_t report_in;      /* samples until the next scores */
    uint32_t playing;        /* microphone samples until a silent host is given up; 0 if live */
    uint8_t reports;         /* since the last identity */
    uint8_t unread_reports;  /* since the host last took a byte */
    uint16_t announced;      /* messages of the identity sent so far */
    uint16_t phrase_size;    /* bytes in the phrase buffer */
    uint8_t phrase_count;    /* in use; 0 while the model has its own labels */
    uint8_t last_request[2]; /* kind and number, to know a repeat */
    bool last_accepted, recording;
    uint8_t thresholds[UINT8_MAX];
} harken_link_t;

void harken_link_init(harken_link_t *link, const harken_link_config_t *config);

/* Feeds the model and reports. When the host does not read, messages are lost, never time. */
void harken_link_feed(harken_link_t *link, const int16_t *pcm, size_t count);

/* Obeys the requests in `bytes`, and writes what is still queued. `count` may be 0. */
void harken_link_receive(harken_link_t *link, const uint8_t *bytes, size_t count);

/* Optional: report audio that never reached the link, and time that the core spent awake. */
void harken_link_dropped(harken_link_t *link, uint32_t samples);
void harken_link_busy(harken_link_t *link, uint32_t microseconds);

#ifdef __cplusplus
}
#endif

#endif
