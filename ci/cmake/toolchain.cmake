# The library compiles generated kernels at run time. toolchain.h tells it how, and holds the headers
# that they need, so that an installed library depends on no source.

# Appends a macro to `macros`: the further arguments as C strings, each with a comma after it.
function(partita_flags_macro name)
  set(strings "")
  foreach(flag IN LISTS ARGN)
    string(APPEND strings " \"${flag}\",")
  endforeach()
  set(macros "${macros}#define PT_FLAGS_${name}${strings}\n" PARENT_SCOPE)
endfunction()

# The headers come in the order in which they include each other.
function(partita_write_toolchain output)
  set(text "")
  foreach(header IN LISTS ARGN)
    file(READ ${header} one)
    string(REGEX REPLACE "#pragma once|#include (<partita/[^>]*>|\"[^\"]*\")" "" one "${one}")
    string(APPEND text "${one}")
  endforeach()
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
  string(HEX "${text}" bytes)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")

  set(macros "")
  partita_flags_macro(common -std=c17 -O2 -fPIC -shared -pipe -w -s -fvisibility=hidden
                      ${PARTITA_ARITHMETIC_FLAGS})
  foreach(unit IN LISTS PARTITA_VECTOR_UNITS)
    partita_flags_macro(${unit} -DPT_COMPILE_FOR_${unit} ${PARTITA_FLAGS_${unit}})
  endforeach()
  partita_flags_macro(device -DPT_OFFLOAD_FLAGS ${PARTITA_DEVICE_FLAGS})
  file(CONFIGURE OUTPUT ${output} @ONLY CONTENT [[
/* Written by CMake. */
#pragma once
#define PT_COMPILER "@CMAKE_C_COMPILER@"
#define PT_COMPILER_VERSION "@CMAKE_C_COMPILER_VERSION@ @CMAKE_SYSTEM_PROCESSOR@"
#define PT_MOST_FLAGS 24
@macros@#define PT_HEADER_BYTES @bytes@
]])
endfunction()
