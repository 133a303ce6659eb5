SECTIONS {
    . = 0;
    .text : { KEEP(*(.vectors)) *(.text .text.* .rodata .rodata.*) }
    /DISCARD/ : { *(.ARM.exidx* .ARM.extab*) }
}
