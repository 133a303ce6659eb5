include(../cortex_m/firmware.cmake)
target_sources(firmware PRIVATE boot_stage.c i2s.c rp2040.c uart.c usb.c)
