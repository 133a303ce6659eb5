/* The link around a toy model, as a program. The first two bytes of the input say what to do. */
#include "harken_arch.h"
#include "harken_link.h"
#include "harken_program.h"

enum { RECEIVE, FEED, DROP, LIMIT_LINE, ECHO_FRAMES };
enum { MAX_LABELS = 12, FIRST_TRIGGER = 1000, SCORE = 200 };

/* The sample FIRST_TRIGGER + n is an utterance of label n. */
typedef struct {
    uint64_t samples;
    uint8_t count, scores[MAX_LABELS], thresholds[MAX_LABELS];
} toy_t;

static const char *const labels[] = {"on", "\xC3\xBC\xC0\xDB\x1B", "unknown"};
static const uint8_t thresholds[] = {100, 100, HARKEN_NEVER};
static const harken_model_info_t toy_info = {"toy", labels, thresholds, 0xC0DBC0DB, 160, 3, 0};

static void toy_init(toy_t *toy) {
    harken_memset(toy, 0, sizeof *toy);
    toy->count = toy_info.label_count;
}

static void toy_feed(toy_t *toy, const int16_t *pcm, size_t count, harken_event_fn on_event,
                     void *context) {
    for (size_t i = 0; i < count; i++) {
        const int label = pcm[i] - FIRST_TRIGGER;
        toy->samples++;
        if (label >= 0 && label < toy->count && SCORE > toy->thresholds[label]) {
            const harken_event_t event = {toy->samples, "", (uint8_t)label, SCORE};
            on_event(&event, context);
        }
    }
}

static const uint8_t *toy_scores(const toy_t *toy) {
    return toy->scores;
}

static void toy_set_threshold(toy_t *toy, uint8_t label, uint8_t threshold) {
    toy->thresholds[label] = threshold;
}

/* A table is the number of phrases, and then anything. */
static int toy_load_phrases(toy_t *toy, const uint8_t *table, size_t size) {
    harken_wire_crc(0, table, size); /* so that the sanitizer sees every byte read */
    return table[0] > MAX_LABELS ? -1 : (toy->count = table[0]);
}

HARKEN_LINK_MODEL(toy)

typedef struct {
    toy_t toy;
    harken_link_t link;
    harken_wire_parser_t parser;
    uint8_t *line;
    uint32_t written, limit;
    bool started;
} state_t;

static uint8_t phrases[600];

static size_t write_line(void *context, const uint8_t *bytes, size_t count) {
    state_t *state = context;
    count = count < state->limit - state->written ? count : state->limit - state->written;
    harken_memcpy(state->line + state->written, bytes, count);
    state->written += (uint32_t)count;
    return count;
}

static void echo_frames(state_t *state, const uint8_t *bytes, size_t count) {
    static harken_queue_t queue;
    for (size_t i = 0; i < count; i++) {
        size_t size = harken_wire_parse(&state->parser, bytes[i]);
        const uint8_t *data = state->parser.message.bytes;
        if (size)
            harken_wire_send(&queue, 0, data, size / 2, data + size / 2, size - size / 2);
        while ((size = harken_queue_peek(&queue, &data)))
            harken_queue_release(&queue, write_line(state, data, size));
    }
}

uint32_t harken_program_state_size(void) {
    return sizeof(state_t);
}

void harken_program_init(void *memory) {
    state_t *state = memory;
    harken_memset(state, 0, sizeof *state);
    state->limit = UINT32_MAX;
}

uint32_t harken_program_run(void *memory, const void *input, uint32_t size, void *output) {
    state_t *state = memory;
    const uint8_t *bytes = (const uint8_t *)input + 2;
    const uint16_t *words = input;
    state->line = output;
    state->written = 0;
    if (!state->started && words[0] != ECHO_FRAMES) {
        const harken_link_config_t config = {.model = &toy_link_model,
                                             .state = &state->toy,
                                             .write = write_line,
                                             .context = state,
                                             .phrase_buffer = phrases,
                                             .phrase_capacity = sizeof phrases};
        harken_link_init(&state->link, &config);
        state->started = true;
    }
    if (words[0] == RECEIVE)
        harken_link_receive(&state->link, bytes, size - 2);
    else if (words[0] == FEED)
        harken_link_feed(&state->link, (const int16_t *)input + 1, size / 2 - 1);
    else if (words[0] == DROP)
        harken_link_dropped(&state->link, words[1] | (uint32_t)words[2] << 16);
    else if (words[0] == LIMIT_LINE)
        state->limit = words[1];
    else
        echo_frames(state, bytes, size - 2);
    return state->written;
}
