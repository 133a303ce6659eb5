/* Clocks, pins and sleep. */
#include "nrf52840.h"

CORTEX_INTERRUPT_TABLE = {
#if !BOARD_QUIET
    [IRQ_UARTE0_UART0] = uart_interrupt,
#endif
    [IRQ_PDM] = pdm_interrupt,
};

/* Arduino's bootloader leaves RTC1 and UARTE0 running, which draws current and holds pins. */
static void stop_bootloader_peripherals(void) {
    RTC1_INTENCLR = UINT32_MAX;
    RTC1_TASKS_STOP = 1;
    if (UARTE0_ENABLE) {
        UARTE0_INTEN = 0;
        UARTE0_SHORTS = 0;
        UARTE0_EVENTS_RXTO = 0;
        UARTE0_TASKS_STOPTX = 1;
        UARTE0_TASKS_STOPRX = 1;
        /* A receiver that was never started does not report its stop. */
        for (uint32_t tries = 100000; tries && !UARTE0_EVENTS_RXTO; tries--) {
        }
        UARTE0_ENABLE = 0;
    }
}

static void start_timer(void) {
    TIMER1_TASKS_STOP = 1;
    TIMER1_BITMODE = TIMER1_BITMODE__BITMODE__32BIT;
    TIMER1_PRESCALER = 4; /* 16 MHz / 2^4 */
    TIMER1_TASKS_START = 1;
}

void board_init(void) {
    stop_bootloader_peripherals();
    NVMC_ICACHECNF = 1u << NVMC_ICACHECNF__CACHEEN;
    /* The RC oscillator is too far off for the sample rate and the UART. The wait is bounded,
     * in case a bootloader has started the crystal and taken the event. */
    CLOCK_TASKS_HFCLKSTART = 1;
    for (uint32_t tries = 1000000; tries && !CLOCK_EVENTS_HFCLKSTARTED; tries--) {
    }
    if (!BOARD_QUIET) {
        start_timer();
        uart_start();
    }
}

uint32_t board_microseconds(void) {
    TIMER1_TASKS_CAPTURE0 = 1;
    return TIMER1_CC0;
}

void board_sleep(void) {
    cortex_wait_for_interrupt();
}

void board_drive(uint8_t pin, bool high) {
    volatile uint32_t *set = pin < 32 ? &P0_OUTSET : &P1_OUTSET;
    volatile uint32_t *clear = pin < 32 ? &P0_OUTCLR : &P1_OUTCLR;
    *(high ? set : clear) = 1u << pin % 32;
    configure_pin(pin, 1u << P0_PIN_CNF0__DIR | 1u << P0_PIN_CNF0__INPUT);
}
