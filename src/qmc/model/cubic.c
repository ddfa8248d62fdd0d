#include "qmc/model/cubic.h"

pt_status pt_qmc_cubic_create(pt_arena *arena, int32_t intervals, double cutoff, qmc_cubic *cubic) {
  *cubic = (qmc_cubic){intervals, intervals / cutoff, cutoff};
  return PT_TAKE(arena, cubic->pieces, 4 * ((int64_t)intervals + 1));
}

void pt_qmc_cubic_set(qmc_cubic *cubic, const double *coefficients) {
  for (int64_t k = 0; k < cubic->intervals; k++) {
    const double *c = &coefficients[k];
    double *piece = &cubic->pieces[4 * k];
    piece[0] = (c[0] + 4 * c[1] + c[2]) / 6;
    piece[1] = (c[2] - c[0]) / 2;
    piece[2] = (c[0] - 2 * c[1] + c[2]) / 2;
    piece[3] = (c[3] - c[0] + 3 * (c[1] - c[2])) / 6;
  }
}

/* The coefficient at an end that gives the second difference of the first four values there. */
static double end_coefficient(const double *y, ptrdiff_t inward) {
  return y[0] - (2 * y[0] - 5 * y[inward] + 4 * y[2 * inward] - y[3 * inward]) / 6;
}

pt_status pt_qmc_cubic_through(pt_arena *arena, const double *values, int32_t count, double step,
                               qmc_cubic *cubic) {
  const int32_t last = count - 1;
  double *scratch = NULL;
  PT_PASS(pt_qmc_cubic_create(arena, last, last * step, cubic));
  PT_PASS(PT_NEW(scratch, 2 * (int64_t)count + 2));
  /* c[k - 1] + 4 c[k] + c[k + 1] = 6 values[k], by elimination. */
  double *c = scratch + 1, *factors = c + count + 1;
  c[0] = end_coefficient(values, 1);
  c[last] = end_coefficient(values + last, -1);
  for (int32_t k = 1; k < last; k++) {
    factors[k] = 1 / (4 - factors[k - 1]);
    c[k] = (6 * values[k] - c[k - 1]) * factors[k];
  }
  for (int32_t k = last - 1; k > 0; k--) c[k] -= factors[k] * c[k + 1];
  c[-1] = 6 * values[0] - 4 * c[0] - c[1];
  c[count] = 6 * values[last] - 4 * c[last] - c[last - 1];
  pt_qmc_cubic_set(cubic, scratch);
  pt_free(scratch);
  return PT_OK;
}
