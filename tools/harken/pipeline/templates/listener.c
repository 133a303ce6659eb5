/* A model as a program. In: a request word, then its data. Out: counts, events, then scores. */
#include "harken_program.h"
#include "model.h"

enum { FEED, FEED_WITH_SCORES, SET_THRESHOLDS };

typedef struct {
    uint32_t sample_low, sample_high;
    uint16_t index, score;
} event_record_t;

typedef struct {
    uint32_t event_count, step_count;
    event_record_t events[];
} reply_t;

static void record(const harken_event_t *event, void *context) {
    reply_t *reply = context;
    const event_record_t record = {(uint32_t)event->sample, (uint32_t)(event->sample >> 32),
                                   event->index, event->score};
    reply->events[reply->event_count++] = record;
}

uint32_t harken_program_state_size(void) {
    return sizeof(model_t);
}

void harken_program_init(void *state) {
    model_init(state);
}

uint32_t harken_program_run(void *state, const void *input, uint32_t size, void *output) {
    model_t *model = state;
    const uint16_t *request = input;
    if (request[0] == SET_THRESHOLDS) {
        for (uint8_t label = 0; label < MODEL_LABEL_COUNT; label++)
            model_set_threshold(model, label, (uint8_t)request[2 + label]);
        return 0;
    }

    /* The second word says how many events to leave room for. */
    reply_t *reply = output;
    uint8_t *scores = (uint8_t *)&reply->events[request[1]];
    const int16_t *pcm = (const int16_t *)input + 2;
    uint32_t count = size / 2 - 2;
    reply->event_count = reply->step_count = 0;
    if (request[0] == FEED) {
        model_feed(model, pcm, count, record, reply);
        return (uint32_t)((uint8_t *)&reply->events[reply->event_count] - (uint8_t *)output);
    }
    while (count > 0) {
        const uint32_t steps = model->steps;
        const uint32_t taken = count < {{ frame_samples }} ? count : {{ frame_samples }};
        model_feed(model, pcm, taken, record, reply);
        pcm += taken;
        count -= taken;
        if (model->steps != steps) {
            harken_memcpy(scores, model_scores(model), MODEL_LABEL_COUNT);
            scores += MODEL_LABEL_COUNT;
            reply->step_count++;
        }
    }
    return (uint32_t)(scores - (uint8_t *)output);
}
