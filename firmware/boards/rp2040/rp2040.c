/* Clocks, pins and sleep. */
#include "rp2040.h"

enum { CRYSTAL_MHZ = 12 };

CORTEX_INTERRUPT_TABLE = {
    [IRQ_DMA_IRQ_0] = i2s_interrupt,
#if !BOARD_QUIET
    [IRQ_USBCTRL_IRQ] = usb_interrupt,
    [IRQ_UART0_IRQ] = uart_interrupt,
#endif
};

static void wait_for(const volatile uint32_t *status, uint32_t bits) {
    while ((*status & bits) != bits) {
    }
}

static void reset(uint32_t peripherals) {
    RESETS_RESET |= peripherals;
    RESETS_RESET &= ~peripherals;
    wait_for(&RESETS_RESET_DONE, peripherals);
}

/* Gives the crystal's frequency times `multiplier`, over both dividers. */
static void start_pll(volatile uint32_t *pll, uint32_t multiplier, uint32_t first,
                      uint32_t second) {
    enum { CS, PWR, FBDIV_INT, PRIM };
    pll[CS] = 1;
    pll[FBDIV_INT] = multiplier;
    pll[PWR] = 1u << PLL_SYS_PWR__DSMPD | 1u << PLL_SYS_PWR__POSTDIVPD;
    wait_for(&pll[CS], 1u << PLL_SYS_CS__LOCK);
    pll[PRIM] = first << PLL_SYS_PRIM__POSTDIV1 | second << PLL_SYS_PRIM__POSTDIV2;
    pll[PWR] = 1u << PLL_SYS_PWR__DSMPD;
}

/* After a restart the PLL may be in use, so the core leaves it first. */
static void start_system_clock(void) {
    CLOCKS_CLK_SYS_RESUS_CTRL = 0;
    XOSC_STARTUP = CRYSTAL_MHZ * 1000 * 64 / 256; /* 64 ms: some boards' crystals are slow */
    XOSC_CTRL = XOSC_CTRL__ENABLE__ENABLE << XOSC_CTRL__ENABLE | XOSC_CTRL__FREQ_RANGE__1_15MHZ;
    wait_for(&XOSC_STATUS, 1u << XOSC_STATUS__STABLE);
    CLOCKS_CLK_SYS_CTRL &= ~1u;
    wait_for(&CLOCKS_CLK_SYS_SELECTED, 1u << CLOCKS_CLK_SYS_CTRL__SRC__CLK_REF);
    CLOCKS_CLK_REF_CTRL = CLOCKS_CLK_REF_CTRL__SRC__XOSC_CLKSRC;
    wait_for(&CLOCKS_CLK_REF_SELECTED, 1u << CLOCKS_CLK_REF_CTRL__SRC__XOSC_CLKSRC);
    CLOCKS_CLK_REF_DIV = 1u << CLOCKS_CLK_SYS_DIV__INT;
    CLOCKS_CLK_SYS_DIV = 1u << CLOCKS_CLK_SYS_DIV__INT;
    CLOCKS_CLK_SYS_CTRL = CLOCKS_CLK_SYS_CTRL__SRC__CLK_REF; /* with the PLL as the other source */

    reset(1u << RESETS_RESET__PLL_SYS);
    start_pll(&PLL_SYS_CS, 125, 6, 2);
    CLOCKS_CLK_SYS_CTRL = CLOCKS_CLK_SYS_CTRL__SRC__CLKSRC_CLK_SYS_AUX;
    wait_for(&CLOCKS_CLK_SYS_SELECTED, 1u << CLOCKS_CLK_SYS_CTRL__SRC__CLKSRC_CLK_SYS_AUX);
}

/* A peripheral leaves reset only while its clock runs. */
static void start_reporting(void) {
    reset(1u << RESETS_RESET__PLL_USB);
    start_pll(&PLL_USB_CS, 100, 5, 5);
    CLOCKS_CLK_USB_CTRL = 1u << CLOCKS_CLK_USB_CTRL__ENABLE;
    CLOCKS_CLK_PERI_CTRL = 1u << CLOCKS_CLK_PERI_CTRL__ENABLE;
    WATCHDOG_TICK = 1u << WATCHDOG_TICK__ENABLE | CRYSTAL_MHZ;
    reset(1u << RESETS_RESET__TIMER | 1u << RESETS_RESET__UART0 | 1u << RESETS_RESET__USBCTRL);
    uart_start();
    usb_start();
}

void board_init(void) {
    start_system_clock();
    reset(1u << RESETS_RESET__IO_BANK0 | 1u << RESETS_RESET__PADS_BANK0 | 1u << RESETS_RESET__PIO0 |
          1u << RESETS_RESET__DMA);
    if (!BOARD_QUIET) {
        start_reporting();
    }
}

uint32_t board_microseconds(void) {
    return TIMER_TIMERAWL;
}

void board_sleep(void) {
    cortex_wait_for_interrupt();
}

void board_drive(uint8_t pin, bool high) {
    *(high ? &SIO_GPIO_OUT_SET : &SIO_GPIO_OUT_CLR) = 1u << pin;
    SIO_GPIO_OE_SET = 1u << pin;
    select_function(pin, IO_BANK0_GPIO0_CTRL__FUNCSEL__SIO_0);
}

harken_queue_t board_serial_input;

size_t board_serial_write(const uint8_t *bytes, size_t count) {
    return usb_is_open() ? usb_write(bytes, count) : uart_write(bytes, count);
}

/* The ROM keeps 16-bit pointers to its table of functions, and to a function that searches it. */
void enter_bootloader(void) {
    const volatile uint16_t *volatile rom = (const volatile uint16_t *)0x14;
    uintptr_t (*look_up)(uintptr_t, uint32_t) =
        (uintptr_t (*)(uintptr_t, uint32_t))(uintptr_t)rom[2];
    void (*reset_to_usb_boot)(uint32_t, uint32_t) =
        (void (*)(uint32_t, uint32_t))look_up(rom[0], 'U' | 'B' << 8);
    reset_to_usb_boot(0, 0);
}
