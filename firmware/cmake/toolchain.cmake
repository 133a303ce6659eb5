# Bare-metal builds with zig or Arm GCC. HARKEN_CC is the compiler's path, if it is not on PATH.
set(CMAKE_SYSTEM_NAME Generic)
set(HARKEN_CORE cortex-m4 CACHE STRING "A core in flags.json")
set(HARKEN_COMPILER gcc CACHE STRING "zig or gcc")

if(HARKEN_COMPILER STREQUAL zig)
  find_program(HARKEN_CC zig REQUIRED)
  set(CMAKE_C_COMPILER "${HARKEN_CC}" cc)
else()
  find_program(HARKEN_CC arm-none-eabi-gcc REQUIRED)
  set(CMAKE_C_COMPILER "${HARKEN_CC}")
endif()

# CMake's probes would build for the wrong target, and take longer than the build itself.
set(CMAKE_C_COMPILER_ID_RUN TRUE)
set(CMAKE_C_COMPILER_FORCED TRUE)
set(CMAKE_DEPFILE_FLAGS_C "-MD -MT <DEP_TARGET> -MF <DEP_FILE>")
set(CMAKE_C_DEPFILE_FORMAT gcc)
