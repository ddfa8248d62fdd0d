#include "device/vector_unit.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define QUOTED(unit, suffix) #unit suffix
#define NAME(unit, suffix) QUOTED(unit, suffix),

const char *pt_vector_unit_name(pt_vector_unit unit) {
  static const char *const names[] = {PT_EACH_VECTOR_UNIT(NAME, "")};
  return names[unit];
}

static bool is_present(pt_vector_unit unit) {
#if defined(__x86_64__)
  if (unit == PT_UNIT_avx2) return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
  if (unit == PT_UNIT_avx512)
    return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
           __builtin_cpu_supports("avx512dq");
#endif
  return unit < PT_UNIT_COUNT;
}

pt_status pt_vector_unit_choose(pt_vector_unit *unit) {
  const char *wanted = getenv("PARTITA_VECTOR_UNIT");
  for (int k = PT_UNIT_COUNT - 1; k >= 0; k--) {
    *unit = (pt_vector_unit)k;
    const bool fits = !wanted || !*wanted || strcmp(wanted, pt_vector_unit_name(*unit)) == 0;
    if (fits && is_present(*unit)) return PT_OK;
  }
  return PT_FAIL(PT_ERR_INPUT,
                 "PARTITA_VECTOR_UNIT is '%s', which this processor lacks; unset it, or name one "
                 "that it has of: " PT_EACH_VECTOR_UNIT(QUOTED, " "),
                 wanted);
}
