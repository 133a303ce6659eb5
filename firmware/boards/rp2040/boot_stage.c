/* The first 256 bytes of flash. The ROM checks their CRC, copies them to RAM and runs them. They
 * set the flash up for the 03h read command, which every part knows, and jump to the vectors.
 * Its slowness does not matter, since all else runs from RAM.
 *
 * Whoever changes a byte must change the CRC; the test of this file prints the right one. */
__asm__(".pushsection .boot_stage, \"ax\", %progbits\n"
        ".syntax unified\n"
        ".thumb\n"
        ".balign 4\n"
        "    adr r3, 1f\n"
        "    ldmia r3!, {r0, r1, r2, r4, r5, r6}\n"
        "    movs r3, #0\n"
        "    str r3, [r0, #0x08]\n" /* SSIENR: off while it is set up */
        "    str r3, [r0, #0x04]\n" /* CTRLR1: one frame per read */
        "    str r1, [r0, #0x00]\n" /* CTRLR0 */
        "    str r4, [r2]\n"        /* SPI_CTRLR0 */
        "    movs r3, #4\n"
        "    str r3, [r0, #0x14]\n" /* BAUDR: a quarter of the system clock */
        "    movs r3, #1\n"
        "    str r3, [r0, #0x08]\n"
        "    str r6, [r5]\n" /* VTOR */
        "    ldmia r6!, {r0, r1}\n"
        "    msr msp, r0\n"
        "    bx r1\n"
        ".org 32, 0\n"
        "1:  .word 0x18000000\n" /* the SSI */
        "    .word 0x001F0300\n" /* standard SPI, 32-bit frames, EEPROM reads */
        "    .word 0x180000F4\n"
        "    .word 0x03000218\n" /* the 8-bit command 03h, then a 24-bit address */
        "    .word 0xE000ED08\n"
        "    .word 0x10000100\n"
        ".org 252, 0\n"
        "    .word 0x424AA0ED\n"
        ".popsection\n");

typedef int a_translation_unit_needs_a_declaration;
