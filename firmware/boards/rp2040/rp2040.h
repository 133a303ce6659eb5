/* What the RP2040's drivers share. */
#ifndef RP2040_H
#define RP2040_H

#include "board.h"
#include "registers.h"

#define SYSTEM_HZ 125000000u

static inline void select_function(uint8_t pin, uint32_t function) {
    (&IO_BANK0_GPIO0_CTRL)[2 * pin] = function;
}

/* `pull` is PADS_BANK0_GPIO0__PUE or PADS_BANK0_GPIO0__PDE. */
static inline void pull_input(uint8_t pin, unsigned pull) {
    (&PADS_BANK0_GPIO0)[pin] =
        1u << PADS_BANK0_GPIO0__IE | 1u << PADS_BANK0_GPIO0__SCHMITT | 1u << pull;
}

void i2s_interrupt(void);

void uart_start(void);
void uart_interrupt(void);
size_t uart_write(const uint8_t *bytes, size_t count);

void usb_start(void);
void usb_interrupt(void);
bool usb_is_open(void);
size_t usb_write(const uint8_t *bytes, size_t count);

/* Restarts as the drive that takes UF2 files. */
void enter_bootloader(void);

#endif
