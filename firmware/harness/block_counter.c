/* Runs on the host. Tallies the instructions and estimated cycles of the basic blocks that an
 * emulator executes. The structures are mirrored in harken/toolchain/counter.py. */
#include <stdbool.h>
#include <stdint.h>

#include "harken_program.h"

enum { CORE_M0PLUS, CORE_M4, CORE_M55, CORE_RV32 };

/* One for each halfword of code, describing the block that starts there. */
typedef struct {
    uint64_t runs;
    uint16_t size, instructions, cycles;
    uint16_t owner; /* whose tally it goes to; 0 for the same as the block before */
} block_t;

typedef struct {
    uint64_t instructions, cycles;
} tally_t;

typedef struct {
    const uint16_t *code;
    block_t *blocks;
    tally_t *tallies;
    uint32_t base, core, owner, next_address;
} counter_t;

typedef enum { SIMPLE, LOAD, STORE, STORE_INDEXED, MULTIPLE, DIVIDE } kind_t;

/* Classifies a Thumb instruction. `words` is set for MULTIPLE. */
static kind_t classify(uint16_t first, uint16_t second, int *words) {
    if ((first & 0xF800) == 0x4800)
        return LOAD;
    if ((first & 0xF000) == 0x5000)
        return (first >> 9 & 7) < 3 ? STORE_INDEXED : LOAD;
    if (first >= 0x6000 && first < 0xA000)
        return first & 0x0800 ? LOAD : STORE;
    if ((first & 0xFE00) == 0xF800) {
        bool indexed = !(first & 0x0080) && !(second & 0x0FC0);
        return first & 0x0010 ? LOAD : indexed ? STORE_INDEXED : STORE;
    }
    if ((first & 0xFFD0) == 0xFB90)
        return DIVIDE;
    if ((first & 0xF600) == 0xB400) /* PUSH, POP */
        *words = __builtin_popcount(first & 0x1FF);
    else if ((first & 0xF000) == 0xC000) /* LDM, STM */
        *words = __builtin_popcount(first & 0xFF);
    else if ((first & 0xFE40) == 0xE800) /* their wide forms */
        *words = __builtin_popcount(second);
    else if ((first & 0xFE40) == 0xE840) /* LDRD, STRD; TBB and the exclusives move one */
        *words = first & 0x0120 ? 2 : 1;
    else
        return SIMPLE;
    return MULTIPLE;
}

/* The timings of Arm's technical reference manuals, with no wait states. */
static int cycles(uint32_t core, kind_t kind, int words, bool after_load) {
    switch (kind) {
    case LOAD:
    case STORE_INDEXED:
        return core == CORE_M4 && after_load ? 1 : 2;
    case STORE:
        return core == CORE_M4 ? 1 : 2;
    case MULTIPLE:
        return 1 + words;
    case DIVIDE:
        return 7; /* 2 to 12 */
    default:
        return 1;
    }
}

static void decode(block_t *block, const uint16_t *code, uint32_t size, uint32_t core) {
    kind_t kind = SIMPLE;
    block->size = (uint16_t)size;
    block->instructions = block->cycles = 0;
    for (const uint16_t *end = code + size / 2; code < end;) {
        bool wide = core == CORE_RV32 ? (code[0] & 3) == 3 : code[0] >= 0xE800;
        bool after_load = kind == LOAD;
        int words = 0;
        kind = classify(code[0], code[wide], &words);
        block->instructions++;
        /* On M0+ the only wide instruction in ordinary code is BL, which takes one cycle more. */
        block->cycles += cycles(core, kind, words, after_load) + (wide && core == CORE_M0PLUS);
        code += 1 + wide;
    }
}

/* Has the signature of unicorn's block hook. */
HARKEN_EXPORT void harken_count_block(void *engine, uint64_t address, uint32_t size,
                                      counter_t *counter) {
    (void)engine;
    uint32_t index = ((uint32_t)address - counter->base) / 2;
    block_t *block = &counter->blocks[index];
    if (block->size != size)
        decode(block, counter->code + index, size, counter->core);
    if (address != counter->next_address) /* a taken branch refills the pipeline */
        counter->tallies[counter->owner].cycles += counter->core == CORE_M4 ? 2 : 1;
    counter->next_address = (uint32_t)address + size;
    if (block->owner)
        counter->owner = block->owner;
    block->runs++;
    counter->tallies[counter->owner].instructions += block->instructions;
    counter->tallies[counter->owner].cycles += block->cycles;
}

/* `trace` holds pairs of address and size. */
HARKEN_EXPORT void harken_count_trace(const uint32_t *trace, uint32_t count, counter_t *counter) {
    for (; count; count--, trace += 2)
        harken_count_block(0, trace[0], trace[1], counter);
}
