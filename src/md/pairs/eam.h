/* The embedded-atom method: E = sum F(density at i) + sum over pairs phi(r), from tables. The
 * arithmetic is in macros, which serve for numbers and for vectors of them. */
#pragma once

#include "md/pairs/job.h"

/* A table has four coefficients for each interval, from the highest power down. */
#define PT_CUBIC(c, p) ((((c)[0] * (p) + (c)[1]) * (p) + (c)[2]) * (p) + (c)[3])
#define PT_CUBIC_SLOPE(c, p) ((3 * (c)[0] * (p) + 2 * (c)[1]) * (p) + (c)[2])

/* Minus dE/dr over r. `densities` is the sum, over both atoms, of F' times the slope of the density
 * there. The pair table holds r phi. Slopes are per interval. */
#define PT_EAM_FORCE(densities, pair_slope, phi, per_r, inverse_r)                                 \
  (((phi) * (inverse_r) - ((densities) + (pair_slope) * (inverse_r)) * (per_r)) * (inverse_r))

/* For a pair of types. All have the same grids. */
typedef struct {
  double cutoff2;
  double per_r, last_r;                           /* intervals per length, and the last one */
  double per_density, last_density, most_density; /* past which F goes on straight */
  int32_t at_first, at_second, pair,
      embedding; /* where tables begin; the last is the first type's */
} pt_eam_coefficients;

typedef struct {
  int32_t row; /* the interval's offset in a table */
  double p;    /* from 0 to 1 within it */
} pt_knot;

static inline pt_knot pt_knot_at(double intervals, double last) {
  const double capped = intervals < last ? intervals : last;
  const int32_t whole = (int32_t)(capped > 0 ? capped : 0);
  const double p = intervals - whole;
  return (pt_knot){4 * whole, p < 1 ? p : 1};
}

PT_DECLARE_PER_UNIT(pt_sweep_kernel, pt_eam_densities);
PT_DECLARE_PER_UNIT(pt_sweep_kernel, pt_eam_forces);
