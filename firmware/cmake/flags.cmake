# Applies the flags of flags.json, which the Python package reads too, to this directory.
file(READ "${CMAKE_CURRENT_LIST_DIR}/flags.json" flag_table)

function(harken_flags result)
  string(JSON array GET "${flag_table}" ${ARGN})
  string(REGEX MATCHALL "-[^\"]+" flags "${array}")
  set(${result} ${flags} PARENT_SCOPE)
endfunction()

harken_flags(common_flags common)
harken_flags(warning_flags warnings)
harken_flags(bare_metal_flags bare_metal)
harken_flags(link_flags link ${HARKEN_COMPILER})
harken_flags(core_flags cores ${HARKEN_CORE} ${HARKEN_COMPILER})

add_compile_options(${core_flags} ${common_flags} ${warning_flags} ${bare_metal_flags})
add_link_options(${core_flags} ${common_flags} ${link_flags})
