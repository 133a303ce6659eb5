#include "harken_link.h"

#include "harken_arch.h"

enum { PROTOCOL_VERSION = 1 };
enum { IDENTITY = 1, LABEL, EVENT, SCORES, STATUS, AUDIO, REPLY };
enum { HELLO = 0x81, THRESHOLD, GAIN, RECORD, PLAY, PLAY_AUDIO, PHRASE_DATA, PHRASE_USE };
enum { CAN_SET_GAIN = 1, CAN_SET_PHRASES = 2, HEARS_LOG_MEL = 4 };

enum {
    REPORT_SAMPLES = HARKEN_SAMPLE_RATE / 20,
    REPORTS_PER_STATUS = 4,
    REPORTS_PER_IDENTITY = 40,
    STALE_REPORTS = 20,
    PLAY_PATIENCE_SAMPLES = 3 * HARKEN_SAMPLE_RATE,
    AUDIO_SAMPLES = 128, /* per message */
    MAX_TEXT = 200,
    METER_STRIDE = 3,
    CLIPPING = 32000,
    /* Bytes of the queue that only events and replies may use. */
    URGENT = 0,
    ROUTINE = 384,
};

static void flush(harken_link_t *link) {
    const uint8_t *bytes;
    size_t count, taken;
    while ((count = harken_queue_peek(&link->outgoing, &bytes)) != 0) {
        taken = link->config.write(link->config.context, bytes, count);
        harken_queue_release(&link->outgoing, taken);
        if (taken) {
            link->unread_reports = 0;
        }
        if (taken < count) {
            return;
        }
    }
}

static bool send(harken_link_t *link, size_t reserve, const uint8_t *head, size_t head_size,
                 const void *tail, size_t tail_size) {
    const bool queued = harken_wire_send(&link->outgoing, reserve, head, head_size,
                                         (const uint8_t *)tail, tail_size);
    flush(link);
    return queued;
}

static size_t text_size(const char *text) {
    size_t size = 0;
    while (text && size < MAX_TEXT && text[size]) {
        size++;
    }
    return size;
}

/* The phrase buffer holds a count, that many thresholds, that many names, each ended by a zero,
 * and the decoder's table. Returns where name `index` begins, or 0 if the buffer ends first. */
static size_t phrase_offset(const harken_link_t *link, size_t index) {
    const uint8_t *buffer = link->config.phrase_buffer;
    size_t at = 1u + buffer[0];
    while (index && at < link->phrase_size) {
        index -= buffer[at++] == 0;
    }
    return at < link->phrase_size ? at : 0;
}

static uint8_t label_count(const harken_link_t *link) {
    return link->phrase_count ? link->phrase_count : link->config.model->info->label_count;
}

static const char *label_text(const harken_link_t *link, uint8_t index) {
    if (link->phrase_count) {
        return (const char *)link->config.phrase_buffer + phrase_offset(link, index);
    }
    return link->config.model->info->labels[index];
}

/* Starts the model afresh, with the link's phrases and thresholds. */
static bool restart(harken_link_t *link) {
    const harken_link_config_t *config = &link->config;
    config->model->init(config->state);
    link->origin = link->clock;
    if (link->phrase_count) {
        const size_t table = phrase_offset(link, link->phrase_count);
        if (!table ||
            config->model->load_phrases(config->state, config->phrase_buffer + table,
                                        link->phrase_size - table) != link->phrase_count) {
            return false;
        }
    }
    for (uint8_t i = 0; i < label_count(link); i++) {
        config->model->set_threshold(config->state, i, link->thresholds[i]);
    }
    return true;
}

static bool use_labels(harken_link_t *link, uint8_t phrase_count, const uint8_t *thresholds) {
    link->phrase_count = phrase_count;
    link->announced = 0;
    harken_memcpy(link->thresholds, thresholds, label_count(link));
    return restart(link);
}

static void use_own_labels(harken_link_t *link) {
    use_labels(link, 0, link->config.model->info->thresholds);
}

static bool send_identity(harken_link_t *link) {
    const harken_link_config_t *config = &link->config;
    const char *model = config->model->info->name;
    uint8_t head[10 + MAX_TEXT] = {IDENTITY, PROTOCOL_VERSION};
    uint8_t *end = harken_wire_pack(head + 2, config->model->info->fingerprint, 4);
    *end++ = label_count(link);
    *end++ = (config->set_gain ? CAN_SET_GAIN : 0) | (config->phrase_buffer ? CAN_SET_PHRASES : 0) |
             (config->model->info->log_mel ? HEARS_LOG_MEL : 0);
    *end++ = (uint8_t)config->gain_db;
    const size_t size = text_size(model);
    harken_memcpy(end, model, size);
    return send(link, ROUTINE, head, 10 + size, config->board, text_size(config->board));
}

static bool send_label(harken_link_t *link, uint8_t index) {
    const uint8_t head[] = {LABEL, index, link->thresholds[index]};
    const char *text = label_text(link, index);
    return send(link, ROUTINE, head, sizeof head, text, text_size(text));
}

/* Goes on with the identity and labels for as long as there is room. */
static void announce(harken_link_t *link) {
    while (link->announced <= label_count(link) &&
           (link->announced ? send_label(link, (uint8_t)(link->announced - 1))
                            : send_identity(link))) {
        link->announced++;
    }
}

static void on_event(const harken_event_t *heard, void *context) {
    harken_link_t *link = (harken_link_t *)context;
    harken_event_t event = *heard;
    event.sample += link->origin;
    event.label = label_text(link, event.index);
    if (link->config.on_event) {
        link->config.on_event(&event, link->config.context);
    }
    uint8_t head[11] = {EVENT, event.index, event.score};
    harken_wire_pack(head + 3, event.sample, 8);
    link->events++;
    send(link, URGENT, head, sizeof head, event.label, text_size(event.label));
}

static void reset_meter(harken_link_meter_t *meter) {
    const harken_link_meter_t fresh = {0, 0, 0, 0, INT16_MAX, INT16_MIN};
    *meter = fresh;
}

/* At most 3,200 samples come between resets, so the sum and the counts cannot overflow. */
static void measure(harken_link_meter_t *meter, const int16_t *pcm, size_t count) {
    uint64_t squares = meter->squares;
    int32_t sum = meter->sum, lowest = meter->lowest, highest = meter->highest;
    for (size_t i = 0; i < count; i += METER_STRIDE) {
        const int32_t sample = pcm[i];
        const uint32_t square = (uint32_t)(sample * sample);
        squares += square;
        sum += sample;
        lowest = sample < lowest ? sample : lowest;
        highest = sample > highest ? sample : highest;
        if (square >= (uint32_t)CLIPPING * CLIPPING) {
            meter->clipped++;
        }
    }
    meter->squares = squares;
    meter->sum = sum;
    meter->lowest = (int16_t)lowest;
    meter->highest = (int16_t)highest;
    meter->count = (uint16_t)(meter->count + (count + METER_STRIDE - 1) / METER_STRIDE);
}

static void send_status(harken_link_t *link) {
    const harken_link_meter_t *meter = &link->meter;
    uint8_t head[49] = {STATUS};
    uint8_t *end = harken_wire_pack(head + 1, link->clock, 8);
    end = harken_wire_pack(end, link->dropped, 8);
    end = harken_wire_pack(end, link->busy_microseconds, 8);
    end = harken_wire_pack(end, link->events, 4);
    end = harken_wire_pack(end, meter->squares, 8);
    end = harken_wire_pack(end, (uint32_t)meter->sum, 4);
    end = harken_wire_pack(end, meter->count, 2);
    end = harken_wire_pack(end, meter->clipped, 2);
    end = harken_wire_pack(end, (uint16_t)meter->lowest, 2);
    harken_wire_pack(end, (uint16_t)meter->highest, 2);
    send(link, ROUTINE, head, sizeof head, NULL, 0);
    reset_meter(&link->meter);
}

/* A host that comes back must not be handed old events as new ones. */
static void forget_stale_messages(harken_link_t *link) {
    if (++link->unread_reports > STALE_REPORTS) {
        link->unread_reports = 0;
        harken_queue_release(&link->outgoing, harken_queue_used(&link->outgoing));
    }
}

static void report(harken_link_t *link) {
    forget_stale_messages(link);
    const uint8_t head[] = {SCORES};
    send(link, ROUTINE, head, sizeof head, link->config.model->scores(link->config.state),
         label_count(link));
    link->reports++;
    if (link->reports % REPORTS_PER_STATUS == 0) {
        send_status(link);
    }
    if (link->reports == REPORTS_PER_IDENTITY) {
        link->reports = 0;
        if (link->announced > label_count(link)) {
            link->announced = 0;
        }
    }
    announce(link);
}

static void send_audio(harken_link_t *link, const int16_t *pcm, size_t count) {
    uint8_t head[9] = {AUDIO};
    harken_wire_pack(head + 1, link->clock, 8);
    send(link, ROUTINE, head, sizeof head, pcm, count * sizeof *pcm);
}

static void hear(harken_link_t *link, const int16_t *pcm, size_t count) {
    while (count) {
        size_t part = count < link->report_in ? count : link->report_in;
        if (link->recording) {
            part = part < AUDIO_SAMPLES ? part : AUDIO_SAMPLES;
            send_audio(link, pcm, part);
        }
        measure(&link->meter, pcm, part);
        link->config.model->feed(link->config.state, pcm, part, on_event, link);
        link->clock += part;
        pcm += part;
        count -= part;
        link->report_in -= (uint32_t)part;
        if (!link->report_in) {
            link->report_in = REPORT_SAMPLES;
            report(link);
        }
    }
}

static bool set_threshold(harken_link_t *link, uint8_t index, uint8_t threshold) {
    if (index >= label_count(link)) {
        return false;
    }
    link->thresholds[index] = threshold;
    link->config.model->set_threshold(link->config.state, index, threshold);
    link->announced = 0;
    return true;
}

static bool set_gain(harken_link_t *link, int8_t decibels) {
    if (!link->config.set_gain || !link->config.set_gain(link->config.context, decibels)) {
        return false;
    }
    link->config.gain_db = decibels;
    link->announced = 0;
    return true;
}

static bool store_phrase_data(harken_link_t *link, size_t offset, const uint8_t *data,
                              size_t size) {
    if (!link->config.phrase_buffer || (offset && offset != link->phrase_size) ||
        offset + size > link->config.phrase_capacity || offset + size > UINT16_MAX) {
        return false;
    }
    if (link->phrase_count) {
        use_own_labels(link); /* the names in use are about to be overwritten */
    }
    harken_memcpy(link->config.phrase_buffer + offset, data, size);
    link->phrase_size = (uint16_t)(offset + size);
    return true;
}

static bool use_phrases(harken_link_t *link) {
    const uint8_t *buffer = link->config.phrase_buffer;
    if (!link->phrase_size || link->phrase_size <= buffer[0] || !buffer[0]) {
        return false;
    }
    if (use_labels(link, buffer[0], buffer + 1)) {
        return true;
    }
    use_own_labels(link);
    return false;
}

/* The request lies in the parser: a kind, a number, and `size` bytes of arguments. */
static bool obey(harken_link_t *link, size_t size) {
    const uint8_t *argument = link->parser.message.bytes + 2;
    switch (link->parser.message.bytes[0]) {
    case HELLO:
        link->announced = 0;
        link->playing = 0;
        link->recording = false;
        return true;
    case THRESHOLD:
        return size == 2 && set_threshold(link, argument[0], argument[1]);
    case GAIN:
        return size == 1 && set_gain(link, (int8_t)argument[0]);
    case RECORD:
        link->recording = size == 1 && argument[0];
        return size == 1;
    case PLAY:
        link->playing = PLAY_PATIENCE_SAMPLES;
        return restart(link);
    case PLAY_AUDIO:
        if (!link->playing || size % 2) {
            return false;
        }
        link->playing = PLAY_PATIENCE_SAMPLES;
        hear(link, link->parser.message.samples + 1, size / 2);
        return true;
    case PHRASE_DATA:
        return size > 2 &&
               store_phrase_data(link, argument[0] + 256u * argument[1], argument + 2, size - 2);
    case PHRASE_USE:
        return use_phrases(link);
    default:
        return false;
    }
}

/* A host repeats a request whose reply it missed. The repeat is answered but not obeyed. */
static void answer(harken_link_t *link, size_t size) {
    const uint8_t kind = link->parser.message.bytes[0], number = link->parser.message.bytes[1];
    if (kind == HELLO || kind != link->last_request[0] || number != link->last_request[1]) {
        link->last_accepted = obey(link, size - 2);
        link->last_request[0] = kind;
        link->last_request[1] = number;
    }
    announce(link);
    uint8_t head[11] = {REPLY, number, link->last_accepted};
    harken_wire_pack(head + 3, link->clock, 8);
    send(link, URGENT, head, sizeof head, NULL, 0);
}

void harken_link_init(harken_link_t *link, const harken_link_config_t *config) {
    harken_memset(link, 0, sizeof *link);
    link->config = *config;
    link->report_in = REPORT_SAMPLES;
    use_own_labels(link);
    announce(link);
    send_status(link);
}

void harken_link_feed(harken_link_t *link, const int16_t *pcm, size_t count) {
    if (link->playing) {
        link->playing -= count < link->playing ? (uint32_t)count : link->playing;
    } else {
        hear(link, pcm, count);
    }
    flush(link);
}

void harken_link_receive(harken_link_t *link, const uint8_t *bytes, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const size_t size = harken_wire_parse(&link->parser, bytes[i]);
        /* Only requests are answered, lest a line that echoes start an endless exchange. */
        if (size >= 2 && link->parser.message.bytes[0] >= HELLO) {
            answer(link, size);
        }
    }
    flush(link);
}

void harken_link_dropped(harken_link_t *link, uint32_t samples) {
    if (!link->playing) {
        link->dropped += samples;
        link->clock += samples;
        link->origin += samples;
    }
}

void harken_link_busy(harken_link_t *link, uint32_t microseconds) {
    link->busy_microseconds += microseconds;
}
