/* From reset, or from a bootloader's jump, to main. */
#include "cortex_m.h"

/* From sections.ld. */
extern uint32_t stack_top[], code_image[], code_start[], code_end[];
extern uint32_t data_image[], data_start[], data_end[], bss_start[], bss_end[];

int main(void);
void reset_handler(void);

/* Runs from flash, before code is copied to RAM. */
#define EARLY __attribute__((section(".startup")))

/* A device in the field is better restarted than stuck. */
EARLY static void fault_handler(void) {
    CORTEX_AIRCR = 0x05FA0004;
    for (;;) {
    }
}

__attribute__((section(".vectors.core"), used)) static const struct {
    uint32_t *stack;
    cortex_handler_t handlers[15];
} vectors = {stack_top, {reset_handler, fault_handler, fault_handler}};

/* Volatile, or the compiler would call a memcpy that may itself be waiting to be copied. */
EARLY static void copy(volatile uint32_t *to, const uint32_t *end, const uint32_t *from) {
    if (to != from) {
        while (to < end) {
            *to++ = *from++;
        }
    }
}

/* Bootloaders leave their interrupts armed. */
EARLY static void take_over_interrupts(void) {
    CORTEX_SYST_CSR = 0;
    CORTEX_ICSR = 1u << 25; /* forget a pending SysTick */
    for (unsigned word = 0; word < (__ARM_ARCH > 6 ? 2 : 1); word++) {
        CORTEX_NVIC_ICER(word) = UINT32_MAX;
        CORTEX_NVIC_ICPR(word) = UINT32_MAX;
    }
    CORTEX_VTOR = (uint32_t)(uintptr_t)&vectors;
}

EARLY void reset_handler(void) {
    take_over_interrupts();
#ifdef __ARM_FP
    CORTEX_CPACR = 0xFu << 20; /* compilers may park integers in the FPU's registers */
    __asm__ volatile("dsb\nisb" ::: "memory");
#endif
    copy(code_start, code_end, code_image);
    copy(data_start, data_end, data_image);
    for (volatile uint32_t *word = bss_start; word < bss_end; word++) {
        *word = 0;
    }
    cortex_unmask_interrupts();
    main();
    fault_handler();
}
