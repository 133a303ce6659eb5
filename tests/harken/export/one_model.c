/* Plays standard input to a model whose counters start START short of 2^32, if that is not 0. */
#include <stdio.h>

#include "m.h"

static const uint32_t first = 0u - START;

static void print(const harken_event_t *event, void *file) {
    fprintf(file, "%lu %s\n", (unsigned long)(event->sample - first), event->label);
}

int main(void) {
    static m_t model;
    int16_t sample;
    m_init(&model);
    model.samples = first;
    model.steps = first ? UINT32_MAX - 50 : 0;
    while (fread(&sample, sizeof sample, 1, stdin))
        m_feed(&model, &sample, 1, print, stdout);
    return 0;
}
