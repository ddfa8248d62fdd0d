set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

# The same bits everywhere need every rounding to be the one that the source spells out. These flags
# override a parent project's; in CMAKE_C_FLAGS, fast maths would also reach the linker.
set(PARTITA_ARITHMETIC_FLAGS -fno-fast-math -ffp-contract=off -fno-math-errno
    -fno-trapping-math)
string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
if("${CMAKE_C_FLAGS} ${CMAKE_C_FLAGS_${build_type}}" MATCHES "-ffast-math|-Ofast|-funsafe-math")
  message(FATAL_ERROR "partita: ${CMAKE_MATCH_0} changes results; leave it out")
endif()

# Within a project that names no build type.
add_compile_options($<$<CONFIG:>:-O3>)

add_compile_definitions(_GNU_SOURCE)
add_compile_options(${PARTITA_ARITHMETIC_FLAGS} -Wall -Wextra -Wno-missing-field-initializers)

# For the source, but not for the tests.
set(PARTITA_TYPE_CHECKS -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla)
if(PARTITA_MPI_IS_MPICH AND CMAKE_C_COMPILER_ID STREQUAL "GNU")
  # MPICH's MPI_STATUSES_IGNORE is the address 1, which gcc takes for an array without room.
  list(APPEND PARTITA_TYPE_CHECKS -Wno-stringop-overflow)
endif()
if(PARTITA_WERROR)
  list(APPEND PARTITA_TYPE_CHECKS -Werror)
endif()

if(PARTITA_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
endif()
if(PARTITA_FUZZ)
  # clang 19 also reports adding 0 to a null pointer, as for an empty list, which gcc allows.
  add_compile_options(-fsanitize=fuzzer-no-link -fno-sanitize=pointer-overflow)
endif()
