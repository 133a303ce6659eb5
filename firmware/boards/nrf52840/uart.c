/* UARTE0, driven by interrupts and EasyDMA. */
#include "harken_link.h"
#include "nrf52840.h"

enum { MAX_TRANSFER = 128 }; /* so that the queue empties in steps */

harken_queue_t board_serial_input;
static harken_queue_t output;
static size_t sending;
static uint8_t received;

static void send_next(void) {
    const uint8_t *bytes;
    const size_t count = harken_queue_peek(&output, &bytes);
    sending = count < MAX_TRANSFER ? count : MAX_TRANSFER;
    if (sending) {
        UARTE0_TXD_PTR = (uint32_t)(uintptr_t)bytes;
        UARTE0_TXD_MAXCNT = (uint32_t)sending;
        UARTE0_TASKS_STARTTX = 1;
    }
}

/* Bytes are received one at a time. The UARTE's FIFO holds four more while this runs. */
void uart_interrupt(void) {
    if (take_event(&UARTE0_EVENTS_ENDRX)) {
        harken_queue_fence();
        harken_queue_put(&board_serial_input, &received, 1);
        UARTE0_TASKS_STARTRX = 1;
    }
    if (take_event(&UARTE0_EVENTS_ENDTX)) {
        harken_queue_release(&output, sending);
        send_next();
    }
}

void uart_start(void) {
    board_drive(BOARD_UART_TX, true);
    configure_pin(BOARD_UART_RX, P0_PIN_CNF0__PULL__PULLUP << P0_PIN_CNF0__PULL);
    UARTE0_PSEL_TXD = BOARD_UART_TX;
    UARTE0_PSEL_RXD = BOARD_UART_RX;
    UARTE0_PSEL_RTS = UINT32_MAX;
    UARTE0_PSEL_CTS = UINT32_MAX;
    UARTE0_CONFIG = 0;
#if HARKEN_LINK_BAUD != 460800
#error "This UART takes its rate from a list: choose the entry for HARKEN_LINK_BAUD."
#endif
    UARTE0_BAUDRATE = UARTE0_BAUDRATE__BAUDRATE__BAUD460800;
    UARTE0_ENABLE = UARTE0_ENABLE__ENABLE__ENABLED;
    UARTE0_RXD_PTR = (uint32_t)(uintptr_t)&received;
    UARTE0_RXD_MAXCNT = 1;
    UARTE0_EVENTS_ENDRX = 0;
    UARTE0_EVENTS_ENDTX = 0;
    UARTE0_INTEN = 1u << UARTE0_INTEN__ENDRX | 1u << UARTE0_INTEN__ENDTX;
    cortex_enable_interrupt(IRQ_UARTE0_UART0);
    UARTE0_TASKS_STARTRX = 1;
}

size_t board_serial_write(const uint8_t *bytes, size_t count) {
    count = harken_queue_put(&output, bytes, count);
    cortex_mask_interrupts();
    if (!sending) {
        send_next();
    }
    cortex_unmask_interrupts();
    return count;
}
