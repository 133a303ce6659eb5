/* An I2S microphone such as the INMP441, clocked by PIO and written to the ring by DMA. */
#include "capture.h"
#include "harken.h"
#include "rp2040.h"

/* The INMP441 is ready after 2^18 clocks, which is 256 ms. */
enum { SETTLING_BLOCKS = 32, MAX_GAIN_DB = 48 };

/* PIO instructions. Each one also sets the clock and, on the next pin, the word select. */
enum {
    SET_X = 0xE020,
    SET_PINDIRS = 0xE080,
    JMP_X_DECREMENT = 0x0040,
    IN_PIN = 0x4001,
    NOP = 0xA042
};
enum { CLOCK = 1 << 11, SELECT = 1 << 12 };
enum { OURS = BOARD_MICROPHONE_RIGHT ? SELECT : 0, OTHER = OURS ^ SELECT };

/* Two instructions a bit and 64 bits a frame. Bits are read on rising edges, and the first of the
 * 32 precedes the sample. */
static const uint16_t program[] = {
    OURS | SET_X | 30,  OURS | CLOCK | IN_PIN, OURS | JMP_X_DECREMENT | 1,  OURS | CLOCK | IN_PIN,
    OTHER | SET_X | 30, OTHER | CLOCK | NOP,   OTHER | JMP_X_DECREMENT | 5, OTHER | CLOCK | NOP,
};
enum { PROGRAM_LENGTH = sizeof program / sizeof *program, INSTRUCTIONS_PER_FRAME = 128 };

static uint32_t ring[CAPTURE_SLOTS][CAPTURE_BLOCK_SAMPLES];
static uint32_t unusable; /* blocks to come */
static int32_t gain_q7;
static uint8_t gain_shift;

/* The PIO's FIFO covers half a millisecond between the end of one block and this. */
void i2s_interrupt(void) {
    DMA_INTS0 = 1;
    if (unusable) {
        unusable--;
    } else {
        capture_finished++;
    }
    DMA_CH0_AL2_WRITE_ADDR_TRIG = (uint32_t)(uintptr_t)ring[capture_finished % CAPTURE_SLOTS];
}

static void start_dma(void) {
    unusable = SETTLING_BLOCKS;
    DMA_CH0_READ_ADDR = (uint32_t)(uintptr_t)&PIO0_RXF0;
    DMA_CH0_WRITE_ADDR = (uint32_t)(uintptr_t)ring;
    DMA_CH0_TRANS_COUNT = CAPTURE_BLOCK_SAMPLES;
    DMA_INTE0 = 1;
    cortex_enable_interrupt(IRQ_DMA_IRQ_0);
    DMA_CH0_CTRL_TRIG = 1u << DMA_CH0_CTRL_TRIG__EN | 1u << DMA_CH0_CTRL_TRIG__INCR_WRITE |
                        DMA_CH0_CTRL_TRIG__DATA_SIZE__SIZE_WORD << DMA_CH0_CTRL_TRIG__DATA_SIZE |
                        DMA_CH0_CTRL_TRIG__TREQ_SEL__PIO0_RX0 << DMA_CH0_CTRL_TRIG__TREQ_SEL;
}

void board_microphone_start(void) {
    for (size_t i = 0; i < PROGRAM_LENGTH; i++) {
        (&PIO0_INSTR_MEM0)[i] = program[i];
    }
    /* 61 + 9/256, with no remainder. */
    const uint32_t divider_q8 = SYSTEM_HZ / (HARKEN_SAMPLE_RATE * INSTRUCTIONS_PER_FRAME / 256);
    PIO0_SM0_CLKDIV = divider_q8 << PIO0_SM0_CLKDIV__FRAC;
    PIO0_SM0_EXECCTRL = (PROGRAM_LENGTH - 1) << PIO0_SM0_EXECCTRL__WRAP_TOP;
    PIO0_SM0_SHIFTCTRL = 1u << PIO0_SM0_SHIFTCTRL__AUTOPUSH | 1u << PIO0_SM0_SHIFTCTRL__FJOIN_RX;
    PIO0_SM0_PINCTRL = 2u << PIO0_SM0_PINCTRL__SIDESET_COUNT | 2u << PIO0_SM0_PINCTRL__SET_COUNT |
                       BOARD_MICROPHONE_CLOCK << PIO0_SM0_PINCTRL__SIDESET_BASE |
                       BOARD_MICROPHONE_CLOCK << PIO0_SM0_PINCTRL__SET_BASE |
                       BOARD_MICROPHONE_DATA << PIO0_SM0_PINCTRL__IN_BASE;
    PIO0_SM0_INSTR = OTHER | CLOCK | SET_PINDIRS | 3;
    PIO0_SM0_INSTR = OTHER | CLOCK;                           /* jump to 0 */
    pull_input(BOARD_MICROPHONE_DATA, PADS_BANK0_GPIO0__PDE); /* it floats in the other channel */
    select_function(BOARD_MICROPHONE_DATA, IO_BANK0_GPIO0_CTRL__FUNCSEL__PIO0_0);
    select_function(BOARD_MICROPHONE_CLOCK, IO_BANK0_GPIO0_CTRL__FUNCSEL__PIO0_0);
    select_function(BOARD_MICROPHONE_SELECT, IO_BANK0_GPIO0_CTRL__FUNCSEL__PIO0_0);
    if (BOARD_MICROPHONE_POWER != BOARD_NO_PIN) {
        board_drive(BOARD_MICROPHONE_POWER, true);
    }
    start_dma();
    PIO0_CTRL = 1u << PIO0_CTRL__SM_ENABLE;
}

const int16_t *board_microphone_block(uint32_t slot) {
    static int16_t block[CAPTURE_BLOCK_SAMPLES];
    const int32_t gain = gain_q7;
    const unsigned shift = gain_shift;
    for (size_t i = 0; i < CAPTURE_BLOCK_SAMPLES; i++) {
        /* 24 bits times a gain below 2^8 fit int32. */
        const int32_t sample = ((int32_t)(ring[slot][i] << 1) >> 8) * gain >> shift;
        block[i] = (int16_t)(sample == (int16_t)sample ? sample : (sample >> 31) ^ INT16_MAX);
    }
    return block;
}

/* At 0 dB the top 16 of the 24 bits are kept. Six steps make one doubling. */
bool board_microphone_gain(int decibels) {
    static const uint8_t steps_q7[] = {128, 144, 161, 181, 203, 228};
    if (decibels < 0 || decibels > MAX_GAIN_DB) {
        return false;
    }
    for (gain_shift = 8 + 7; decibels >= 6; decibels -= 6) {
        gain_shift--;
    }
    gain_q7 = steps_q7[decibels];
    return true;
}
