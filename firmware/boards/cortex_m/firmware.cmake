# Defines the executable `firmware`: the application on a Cortex-M chip, to which the chip's
# folder adds its drivers. HARKEN_GENERATED holds the model, board_config.h and memory.ld.
add_executable(firmware
  "${CMAKE_CURRENT_LIST_DIR}/startup.c"
  "${HARKEN_FIRMWARE}/app/capture.c"
  "${HARKEN_FIRMWARE}/app/main.c"
  "${HARKEN_FIRMWARE}/app/main_quiet.c"
  "${HARKEN_FIRMWARE}/app/signals.c"
  "${HARKEN_FIRMWARE}/runtime/harken_link.c")
target_include_directories(firmware PRIVATE "${CMAKE_CURRENT_LIST_DIR}" "${HARKEN_FIRMWARE}/app")
target_link_libraries(firmware PRIVATE harken::model)

# Zig takes only one linker script.
file(READ "${HARKEN_GENERATED}/memory.ld" memory)
file(READ "${CMAKE_CURRENT_LIST_DIR}/sections.ld" sections)
file(WRITE "${CMAKE_BINARY_DIR}/firmware.ld" "${memory}${sections}")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS
  "${HARKEN_GENERATED}/memory.ld" "${CMAKE_CURRENT_LIST_DIR}/sections.ld")
set_property(TARGET firmware PROPERTY LINK_DEPENDS "${CMAKE_BINARY_DIR}/firmware.ld")
target_link_options(firmware PRIVATE -Wl,-T,firmware.ld -Wl,-e,reset_handler)
