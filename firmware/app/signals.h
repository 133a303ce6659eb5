/* What a detection does on the board: it lights the LED and raises its label's pin for a while. */
#ifndef SIGNALS_H
#define SIGNALS_H

#include "harken.h"

void signals_init(void);
void signals_raise(const harken_event_t *event, void *context);

/* Call once per block of audio. */
void signals_tick(void);

#endif
