/* UART0, driven by interrupts. It carries the link while no host has the USB port open. */
#include "harken_link.h"
#include "rp2040.h"

static harken_queue_t output;

/* The transmit interrupt comes when the FIFO drains, so it is wanted only after filling it. */
static void send_more(void) {
    const uint8_t *byte;
    while (harken_queue_peek(&output, &byte) && !(UART0_UARTFR >> UART0_UARTFR__TXFF & 1)) {
        UART0_UARTDR = *byte;
        harken_queue_release(&output, 1);
    }
    UART0_UARTIMSC = 1u << UART0_UARTIMSC__RXIM | 1u << UART0_UARTIMSC__RTIM |
                     (harken_queue_used(&output) ? 1u << UART0_UARTIMSC__TXIM : 0);
}

void uart_interrupt(void) {
    while (!(UART0_UARTFR >> UART0_UARTFR__RXFE & 1)) {
        const uint8_t byte = (uint8_t)UART0_UARTDR;
        if (!usb_is_open()) {
            harken_queue_put(&board_serial_input, &byte, 1);
        }
    }
    send_more();
}

void uart_start(void) {
    const uint32_t divisor_q6 = (4 * SYSTEM_HZ + HARKEN_LINK_BAUD / 2) / HARKEN_LINK_BAUD;
    UART0_UARTIBRD = divisor_q6 / 64;
    UART0_UARTFBRD = divisor_q6 % 64;
    UART0_UARTLCR_H = 3u << UART0_UARTLCR_H__WLEN | 1u << UART0_UARTLCR_H__FEN; /* 8N1 */
    UART0_UARTCR = 1u << UART0_UARTCR__UARTEN | 1u << UART0_UARTCR__TXE | 1u << UART0_UARTCR__RXE;
    pull_input(BOARD_UART_RX, PADS_BANK0_GPIO0__PUE);
    select_function(BOARD_UART_TX, IO_BANK0_GPIO0_CTRL__FUNCSEL__UART0_TX);
    select_function(BOARD_UART_RX, IO_BANK0_GPIO0_CTRL__FUNCSEL__UART0_TX); /* the same number */
    send_more();
    cortex_enable_interrupt(IRQ_UART0_IRQ);
}

size_t uart_write(const uint8_t *bytes, size_t count) {
    count = harken_queue_put(&output, bytes, count);
    cortex_mask_interrupts();
    send_more();
    cortex_unmask_interrupts();
    return count;
}
