/* The extreme eigenvalues of a preconditioned matrix, from the Lanczos matrix that CG's
 * coefficients make. All calls are local. */
#pragma once

#include <stdbool.h>

#include "base/tape.h"

/* Starts as {0}. */
typedef struct {
  pt_list rows;
  double last_alpha;
  pt_status status; /* sticky, so that adding needs no check */
} pt_cg_spectrum;

/* An iteration that took p = z + beta p, and then x += alpha p. */
void pt_cg_spectrum_add(pt_cg_spectrum *spectrum, double alpha, double beta);

/* NaN without an iteration. */
double pt_cg_spectrum_end(const pt_cg_spectrum *spectrum, bool greatest);

void pt_cg_spectrum_carry(pt_cg_spectrum *spectrum, pt_tape *tape);
