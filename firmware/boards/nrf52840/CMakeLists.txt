include(../cortex_m/firmware.cmake)
target_sources(firmware PRIVATE nrf52840.c pdm.c uart.c)
