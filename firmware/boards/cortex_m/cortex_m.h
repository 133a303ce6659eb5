/* What every Cortex-M core has. */
#ifndef CORTEX_M_H
#define CORTEX_M_H

#include <stdint.h>

#define REGISTER(address) (*(volatile uint32_t *)(uintptr_t)(address))

#define CORTEX_SYST_CSR REGISTER(0xE000E010)
#define CORTEX_NVIC_ISER REGISTER(0xE000E100)
#define CORTEX_NVIC_ICER(word) REGISTER(0xE000E180 + 4 * (word))
#define CORTEX_NVIC_ICPR(word) REGISTER(0xE000E280 + 4 * (word))
#define CORTEX_ICSR REGISTER(0xE000ED04)
#define CORTEX_VTOR REGISTER(0xE000ED08)
#define CORTEX_AIRCR REGISTER(0xE000ED0C)
#define CORTEX_CPACR REGISTER(0xE000ED88)

typedef void (*cortex_handler_t)(void);

/* Declares the handlers of a chip's own interrupts, which follow those of the core. */
#define CORTEX_INTERRUPT_TABLE                                                                     \
    __attribute__((section(".vectors.chip"), used)) static const cortex_handler_t interrupt_table[]

static inline void cortex_mask_interrupts(void) {
    __asm__ volatile("cpsid i" ::: "memory");
}
static inline void cortex_unmask_interrupts(void) {
    __asm__ volatile("cpsie i\nisb" ::: "memory");
}
static inline void cortex_wait_for_interrupt(void) {
    __asm__ volatile("dsb\nwfi" ::: "memory");
}

/* For interrupts 0 to 31. All keep the same priority, so no handler interrupts another. */
static inline void cortex_enable_interrupt(unsigned number) {
    CORTEX_NVIC_ISER = 1u << number;
}

#endif
