/* What the nRF52840's drivers share. A pin is 32 times its port, plus its number. */
#ifndef NRF52840_H
#define NRF52840_H

#include "board.h"
#include "registers.h"

static inline void configure_pin(uint8_t pin, uint32_t setting) {
    (pin < 32 ? &P0_PIN_CNF0 : &P1_PIN_CNF0)[pin % 32] = setting;
}

/* Reads an event and clears it. The second read makes sure that the write has reached the
 * peripheral before a handler returns, or its interrupt would fire again. */
static inline bool take_event(volatile uint32_t *event) {
    if (!*event) {
        return false;
    }
    *event = 0;
    (void)*event;
    return true;
}

void pdm_interrupt(void);
void uart_interrupt(void);
void uart_start(void);

#endif
