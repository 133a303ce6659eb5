/* A model as a program that shows each frame's features, or takes them in place of sound.
 *
 * In: a request word, then its data. Out: a frame_t for each frame that was completed.
 * model.c is compiled to call probe_frame where it would call model_frontend_frame. */
#include "harken_program.h"
#include "model.h"

enum { SAMPLES, FEATURES, THRESHOLDS };

typedef struct {
    uint8_t stepped; /* whether the scores are new */
    uint8_t fired, label, score;
    uint8_t scores[MODEL_LABEL_COUNT];
    int8_t features[MODEL_FRONTEND_BANDS];
} frame_t;

typedef struct {
    model_t model;
    const int8_t *given;
    frame_t *frame;
} probe_t;

void probe_frame(model_frontend_t *frontend, int8_t *features, void *scratch) {
    probe_t *probe = (void *)((char *)frontend - offsetof(probe_t, model.frontend));
    if (probe->given) {
        harken_memcpy(features, probe->given, MODEL_FRONTEND_BANDS);
        model_frontend_skip(frontend);
    } else {
        model_frontend_frame(frontend, features, scratch);
    }
    harken_memcpy(probe->frame->features, features, MODEL_FRONTEND_BANDS);
}

static void note_event(const harken_event_t *event, void *context) {
    frame_t *frame = context;
    frame->fired = 1;
    frame->label = event->index;
    frame->score = event->score;
}

static void complete_frame(probe_t *probe, const int16_t *pcm, size_t count) {
    frame_t *frame = probe->frame;
    const uint32_t steps = probe->model.steps;
    frame->fired = frame->label = frame->score = 0;
    model_feed(&probe->model, pcm, count, note_event, frame);
    frame->stepped = probe->model.steps != steps;
    harken_memcpy(frame->scores, model_scores(&probe->model), MODEL_LABEL_COUNT);
    probe->frame++;
}

static void feed_samples(probe_t *probe, const int16_t *pcm, size_t count) {
    size_t needed;
    probe->given = NULL;
    while ((needed = model_frontend_needed(&probe->model.frontend)) <= count) {
        complete_frame(probe, pcm, needed);
        pcm += needed;
        count -= needed;
    }
    model_feed(&probe->model, pcm, count, NULL, NULL);
}

static void feed_features(probe_t *probe, const int8_t *features, size_t frames) {
    static const int16_t silence[MODEL_FRONTEND_WINDOW];
    for (size_t frame = 0; frame < frames; frame++) {
        probe->given = features + frame * MODEL_FRONTEND_BANDS;
        complete_frame(probe, silence, model_frontend_needed(&probe->model.frontend));
    }
}

uint32_t harken_program_state_size(void) {
    return sizeof(probe_t);
}

void harken_program_init(void *state) {
    model_init(&((probe_t *)state)->model);
}

uint32_t harken_program_run(void *state, const void *input, uint32_t size, void *output) {
    probe_t *probe = state;
    const uint32_t *request = input;
    const void *data = request + 1;
    size -= sizeof *request;
    probe->frame = output;
    if (*request == SAMPLES)
        feed_samples(probe, data, size / sizeof(int16_t));
    else if (*request == FEATURES)
        feed_features(probe, data, size / MODEL_FRONTEND_BANDS);
    else
        for (uint8_t label = 0; label < size; label++)
            model_set_threshold(&probe->model, label, ((const uint8_t *)data)[label]);
    return (uint32_t)((char *)probe->frame - (char *)output);
}
