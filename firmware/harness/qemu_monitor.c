/* Runs on QEMU's mps3-an547 and lets the host write memory, read it and call functions, over
 * semihosting. A request is a request_t, a reply a reply_t; the bytes moved follow them. */
#include <stdint.h>

#define REGISTER(address) (*(volatile uint32_t *)(address))
#define CPACR REGISTER(0xE000ED88)
#define FAULT_STATUS REGISTER(0xE000ED28)
#define COUNTER_CONTROL REGISTER(0x58100000)
#define COUNTER_LOW REGISTER(0x58100008)
#define COUNTER_HIGH REGISTER(0x5810000C)
#define MONITOR_STACK 0x20001000

enum { SYS_OPEN = 1, SYS_WRITE = 5, SYS_READ = 6, SYS_EXIT = 0x18 };
enum { OPEN_READ = 1, OPEN_WRITE = 5, EXIT_NORMALLY = 0x20026 };
enum { WRITE, READ, CALL };

typedef struct {
    uint32_t operation, address, size, stack, arguments[4];
} request_t;

typedef struct {
    uint32_t fault, result; /* after a fault: its status register, and where it happened */
    uint64_t ticks;
} reply_t;

static uint32_t semihost(uint32_t operation, const void *parameters) {
    register uint32_t r0 __asm__("r0") = operation;
    register const void *r1 __asm__("r1") = parameters;
    __asm__ volatile("bkpt 0xAB" : "+r"(r0) : "r"(r1) : "memory");
    return r0;
}

static uint32_t open_terminal(uint32_t mode) {
    return semihost(SYS_OPEN, (uint32_t[]){(uint32_t)":tt", mode, 3});
}

/* Exits when the host has gone. */
static void transfer(uint32_t operation, uint32_t file, uint32_t address, uint32_t size) {
    while (size) {
        uint32_t left = semihost(operation, (uint32_t[]){file, address, size});
        if (left >= size)
            semihost(SYS_EXIT, (void *)EXIT_NORMALLY);
        address += size - left;
        size = left;
    }
}

static uint64_t now(void) {
    uint32_t high, low;
    do {
        high = COUNTER_HIGH;
        low = COUNTER_LOW;
    } while (high != COUNTER_HIGH);
    return (uint64_t)high << 32 | low;
}

/* Calls `address` on another stack, limited to the `size` bytes under it. */
static uint32_t call(const request_t *request) {
    register uint32_t r0 __asm__("r0") = (uint32_t)request;
    __asm__ volatile("mov r4, sp\n"
                     "ldr r12, [r0, #4]\n"
                     "ldrd r1, r2, [r0, #8]\n"
                     "mov sp, r2\n"
                     "subs r2, r1\n"
                     "msr msplim, r2\n"
                     "adds r0, #16\n"
                     "ldm r0, {r0-r3}\n"
                     "blx r12\n"
                     "movs r1, #0\n"
                     "msr msplim, r1\n"
                     "mov sp, r4"
                     : "+r"(r0)
                     :
                     : "r1", "r2", "r3", "r4", "r12", "lr", "q0", "q1", "q2", "q3", "cc", "memory");
    return r0;
}

void reset(void) {
    CPACR = 0xF << 20; /* Helium is part of the floating-point coprocessor */
    __asm__ volatile("dsb\n isb" ::: "memory");
    COUNTER_CONTROL = 1;
    uint32_t input = open_terminal(OPEN_READ), output = open_terminal(OPEN_WRITE);
    for (;;) {
        request_t request = {0};
        transfer(SYS_READ, input, (uint32_t)&request, sizeof request);
        if (request.operation == WRITE) {
            transfer(SYS_READ, input, request.address, request.size);
        } else if (request.operation == READ) {
            transfer(SYS_WRITE, output, request.address, request.size);
        } else {
            uint64_t start = now();
            uint32_t result = call(&request);
            reply_t reply = {0, result, now() - start};
            transfer(SYS_WRITE, output, (uint32_t)&reply, sizeof reply);
        }
    }
}

__attribute__((used)) static void report_fault(const uint32_t *frame) {
    reply_t reply = {FAULT_STATUS, frame[6], 0};
    transfer(SYS_WRITE, open_terminal(OPEN_WRITE), (uint32_t)&reply, sizeof reply);
    semihost(SYS_EXIT, (void *)EXIT_NORMALLY);
}

/* Back onto the monitor's stack, since the fault may be an overflow of the program's. */
__attribute__((naked)) static void hard_fault(void) {
    __asm__("mov r0, sp\n movs r1, #0\n msr msplim, r1\n ldr r1, [r1]\n mov sp, r1\n"
            "b report_fault");
}

__attribute__((used, section(".vectors"))) static void (*const vectors[])(void) = {
    (void (*)(void))MONITOR_STACK, reset, hard_fault, hard_fault};
