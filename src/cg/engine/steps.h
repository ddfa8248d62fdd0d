/* The steps of CG over all parts: kernels, with the exchanges and sums between them. */
#pragma once

#include "cg/api/solver.h"

/* Local. Set-up: the kernels' timers, and what one call of each moves and computes. */
void pt_cg_count_work(pt_cg *cg);

typedef struct {
  double rz, squares;
} pt_cg_norms;

/* Collective. x += alpha p; p = z + beta p; w = A p. Gives p.w. */
double pt_cg_step_product(pt_cg *cg, double alpha, double beta);

/* Collective. r -= alpha w; z = M r, for a diagonal M. */
pt_cg_norms pt_cg_step_update(pt_cg *cg, double alpha);

/* Collective. x += alpha p; r = b - A x, accurately. The direction is lost. */
void pt_cg_step_true_residual(pt_cg *cg, double alpha);
