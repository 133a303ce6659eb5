/* Follows a MEMORY command with FLASH and RAM, and CODE as an alias of one of them. */
ENTRY(reset_handler)

/* Left to itself, LLD loads the ELF headers too, into the flash below the application. */
PHDRS
{
    startup PT_LOAD;
    code PT_LOAD;
    data PT_LOAD;
}

SECTIONS
{
    .startup :
    {
        KEEP(*(.boot_stage))
        KEEP(*(.vectors.core))
        KEEP(*(.vectors.chip))
        *(.startup)
        . = ALIGN(16);
    } > FLASH :startup

    .text : ALIGN(16)
    {
        code_start = .;
        *(.text .text.* .rodata .rodata.*)
        . = ALIGN(16);
        code_end = .;
    } > CODE AT > FLASH :code
    code_image = LOADADDR(.text);

    .data : ALIGN(16)
    {
        data_start = .;
        *(.data .data.*)
        . = ALIGN(16);
        data_end = .;
    } > RAM AT > FLASH :data
    data_image = LOADADDR(.data);

    .bss (NOLOAD) :
    {
        bss_start = .;
        *(.bss .bss.* COMMON)
        . = ALIGN(16);
        bss_end = .;
    } > RAM :NONE

    stack_top = ORIGIN(RAM) + LENGTH(RAM);

    /DISCARD/ : { *(.ARM.exidx* .ARM.extab*) }
}
