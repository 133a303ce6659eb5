# Under add_subdirectory, link with these; they use your compiler and flags:
#   harken::runtime   the headers that generated code includes
#   harken::model     the generated sources in HARKEN_GENERATED, if that is set
#
# For a board's image, set HARKEN_BOARD, HARKEN_GENERATED and HARKEN_CORE, and use
# cmake/toolchain.cmake. boards/${HARKEN_BOARD}/CMakeLists.txt defines the executable `firmware`.
cmake_minimum_required(VERSION 3.20)
project(harken_firmware LANGUAGES C)

set(HARKEN_FIRMWARE "${CMAKE_CURRENT_SOURCE_DIR}")

add_library(harken_runtime INTERFACE)
add_library(harken::runtime ALIAS harken_runtime)
target_include_directories(harken_runtime INTERFACE runtime)

# Sources of an interface library are compiled by whoever links it, so no archiver is needed.
if(HARKEN_GENERATED)
  string(REGEX REPLACE "([][*?])" "[\\1]" literal_folder "${HARKEN_GENERATED}")
  file(GLOB generated_sources "${literal_folder}/*.c")
  add_library(harken_model INTERFACE)
  add_library(harken::model ALIAS harken_model)
  target_sources(harken_model INTERFACE ${generated_sources})
  target_include_directories(harken_model INTERFACE "${HARKEN_GENERATED}")
  target_link_libraries(harken_model INTERFACE harken::runtime)
endif()

if(HARKEN_BOARD)
  include(cmake/flags.cmake)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}")
  add_subdirectory("boards/${HARKEN_BOARD}")
  set_target_properties(firmware PROPERTIES SUFFIX .elf)
endif()
