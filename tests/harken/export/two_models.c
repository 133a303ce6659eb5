/* Plays standard input to one model through the I2S example, and to another directly. */
#include <stdio.h>

#include "first/examples/i2s_dma.h"
#include "second.h"

static void print(const harken_event_t *event, void *file) {
    fprintf(file, "%lu %s\n", (unsigned long)event->sample, event->label);
}

int main(void) {
    static second_t second;
    int16_t pcm[KEYWORDS_HALF_FRAMES];
    keywords_init();
    for (int restart = 0; restart < 10000; restart++) {
        for (int frame = 0; frame < KEYWORDS_HALF_FRAMES; frame++)
            pcm[frame] = (int16_t)(frame * restart);
        for (int blocks = restart % 8; blocks > 0; blocks--)
            second_feed(&second, pcm, KEYWORDS_HALF_FRAMES, NULL, NULL);
        second_init(&second);
    }
    for (int half = 0; fread(pcm, sizeof pcm, 1, stdin); half ^= 1) {
        for (int frame = 0; frame < KEYWORDS_HALF_FRAMES; frame++)
            keywords_dma[2 * (half * KEYWORDS_HALF_FRAMES + frame)] = pcm[frame] * (1 << 13);
        keywords_half_done();
        keywords_poll(print, stdout);
        second_feed(&second, pcm, KEYWORDS_HALF_FRAMES, print, stdout);
    }
    return 0;
}
