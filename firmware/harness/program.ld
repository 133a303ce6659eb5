/* A program alone, with no start-up code: the emulator calls its three functions directly.
 * The addresses are those of harken/toolchain/emulated.py, and lie in RAM on QEMU's mps3-an547. */
EXTERN(harken_program_init harken_program_state_size)

PHDRS { flash PT_LOAD; ram PT_LOAD; }

SECTIONS {
    . = 0x60000000;
    .text : { *(.text .text.*) } :flash
    .rodata : { *(.rodata .rodata.* .srodata .srodata.*) } :flash

    . = 0x64040000;
    .data : { *(.data .data.* .sdata .sdata.*) } :ram
    .bss : { *(.bss .bss.* .sbss .sbss.* COMMON) } :ram

    /DISCARD/ : { *(.ARM.exidx* .ARM.extab* .eh_frame*) }
}
