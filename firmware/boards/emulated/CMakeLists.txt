include(../cortex_m/firmware.cmake)
target_sources(firmware PRIVATE emulated.c)
