/* The phases exp(i G.r) of a cell's waves, from one table for each axis. */
#pragma once

#include "qmc/engine/walker.h"

typedef struct {
  real cos, sin;
} phase;

PT_INLINE phase turned(phase a, phase b) {
  return (phase){mad(a.cos, b.cos, -(a.sin * b.sin)), mad(a.cos, b.sin, a.sin * b.cos)};
}

/* Of an angle in whole turns, to about 1e-15: Taylor's series for a quarter of it, doubled twice.
 */
PT_INLINE phase phase_of(real turns) {
  const real x = (turns - nearest_whole(turns)) * (M_PI / 2), z = x * x;
  real odd = real_of(-1 / 1307674368000.0), even = real_of(1 / 20922789888000.0);
  const double odd_terms[] = {
      1 / 6227020800.0, -1 / 39916800.0, 1 / 362880.0, -1 / 5040.0, 1 / 120.0, -1 / 6.0, 1};
  const double even_terms[] = {
      -1 / 87178291200.0, 1 / 479001600.0, -1 / 3628800.0, 1 / 40320.0, -1 / 720.0, 1 / 24.0, -0.5};
  PT_UNROLLED for (int k = 0; k < 7; k++) {
    odd = mad(odd, z, real_of(odd_terms[k]));
    even = mad(even, z, real_of(even_terms[k]));
  }
  phase p = {mad(even, z, real_of(1)), odd * x};
  PT_UNROLLED for (int k = 0; k < 2; k++) {
    const real twice = p.sin + p.sin;
    p = (phase){mad(-twice, p.sin, real_of(1)), twice * p.cos};
  }
  return p;
}

PT_INLINE phase get_phase(const slot *table, int64_t index) {
  return (phase){table[2 * index].v, table[2 * index + 1].v};
}

PT_INLINE void put_phase(slot *table, int64_t index, phase p) {
  table[2 * index].v = p.cos, table[2 * index + 1].v = p.sin;
}

/* Each points at the index 0 of its axis, with the negative ones before it. */
typedef struct {
  slot *axes[3];
} phase_table;

PT_INLINE phase_table phase_table_at(slot *start, const int32_t highest[3]) {
  slot *x = start + 2L * highest[0], *y = x + 2L * (highest[0] + 1 + highest[1]);
  return (phase_table){{x, y, y + 2L * (highest[1] + 1 + highest[2])}};
}

PT_INLINE void fill_phase_table(const qmc_cell *cell, const int32_t highest[3], point at,
                                phase_table table) {
  PT_UNROLLED for (int a = 0; a < 3; a++) {
    const phase first = phase_of(dot(at, point_of(cell->duals[a])));
    phase p = first;
    put_phase(table.axes[a], 0, (phase){real_of(1), real_of(0)});
    for (int32_t index = 1; index <= highest[a]; index++, p = turned(p, first)) {
      put_phase(table.axes[a], index, p);
      put_phase(table.axes[a], -index, (phase){p.cos, -p.sin});
    }
  }
}
