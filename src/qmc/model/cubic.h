/* Functions of a distance that are cubic on equal intervals, and zero past them. All local. */
#pragma once

#include "base/arena.h"

typedef struct {
  int32_t intervals;
  double inverse_step, cutoff;
  /* For each interval the factors of 1, t, t^2 and t^3, with t from 0 to 1; then four zeros. */
  double *pieces;
} qmc_cubic;

/* All zero. */
pt_status pt_qmc_cubic_create(pt_arena *arena, int32_t intervals, double cutoff, qmc_cubic *cubic);

/* From the intervals + 3 coefficients of a uniform B-spline. */
void pt_qmc_cubic_set(qmc_cubic *cubic, const double *coefficients);

/* The spline through `count` values, at least four, that lie `step` apart from 0 on. */
pt_status pt_qmc_cubic_through(pt_arena *arena, const double *values, int32_t count, double step,
                               qmc_cubic *cubic);
