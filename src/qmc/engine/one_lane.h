/* What pairs.h needs of a `real` that is a single `number`. */
#pragma once

#ifndef PT_UNROLLED
#define PT_UNROLLED _Pragma("GCC unroll 16")
#endif

typedef int32_t indices;

PT_INLINE indices indices_of(real x) { return (indices)x; }
PT_INLINE real real_of_indices(indices index) { return (real)index; }

PT_INLINE record look_up(const double *records, indices index) {
  const double *at = records + 4L * index;
  return (record){{(real)at[0], (real)at[1], (real)at[2], (real)at[3]}};
}
