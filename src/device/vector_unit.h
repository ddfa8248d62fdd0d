/* The choice of vector unit at run time. CMake compiles a host kernel file once for each unit of
 * the machine's family (partita_add_per_unit); "device/simd.h" is that file's view. */
#pragma once

#include "base/error.h"

/* Calls X(unit, argument) for each unit, the widest last. */
#if defined(__x86_64__)
#define PT_EACH_VECTOR_UNIT(X, argument) X(portable, argument) X(avx2, argument) X(avx512, argument)
#elif defined(__aarch64__)
#define PT_EACH_VECTOR_UNIT(X, argument) X(portable, argument) X(neon, argument)
#else
#define PT_EACH_VECTOR_UNIT(X, argument) X(portable, argument)
#endif

#define PT_UNIT_CONSTANT_(unit, prefix) prefix##unit,
typedef enum { PT_EACH_VECTOR_UNIT(PT_UNIT_CONSTANT_, PT_UNIT_) PT_UNIT_COUNT } pt_vector_unit;

/* For an object `name` that each unit's copy of a file defines through PT_PER_UNIT(name):
 * the copies' names as a list of declarators, and their addresses as an initialiser. */
#define PT_UNIT_DECLARATOR_(unit, name) name##_##unit,
#define PT_UNIT_ADDRESS_(unit, name) &name##_##unit,
#define PT_DECLARE_PER_UNIT(type, name)                                                            \
  extern const type PT_EACH_VECTOR_UNIT(PT_UNIT_DECLARATOR_, name) name##_end_
#define PT_PER_UNIT_TABLE(name) {PT_EACH_VECTOR_UNIT(PT_UNIT_ADDRESS_, name)}

/* A file of a style is compiled for each unit, and once more for the devices and the set-up. */
#if defined(PT_COMPILE_FOR_portable) || defined(PT_COMPILE_FOR_avx2) ||                            \
    defined(PT_COMPILE_FOR_avx512) || defined(PT_COMPILE_FOR_neon)
#define PT_IS_FOR_A_UNIT 1
#else
#define PT_IS_FOR_A_UNIT 0
#endif

/* For a plain loop in a file that is compiled once: marks a function to be vectorised for a unit.
 */
#define PT_TARGET_portable
#define PT_TARGET_neon
#if defined(__NVPTX__) || defined(__AMDGPU__)
#define PT_TARGET_avx2
#define PT_TARGET_avx512
#else
#define PT_TARGET_avx2 __attribute__((target("avx2,fma")))
#define PT_TARGET_avx512 __attribute__((target("avx512f,avx512vl,avx512dq,fma")))
#endif

/* The widest unit of this processor, or the one that PARTITA_VECTOR_UNIT names. */
pt_status pt_vector_unit_choose(pt_vector_unit *unit);

const char *pt_vector_unit_name(pt_vector_unit unit);
