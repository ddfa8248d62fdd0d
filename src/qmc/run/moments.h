/* The sums over samples that the linear method needs. With D the derivatives of ln Psi by the
 * variables, a sample has X = (1, D) and Y = E X + (0, dE). The sums are those of X X and X Y.
 *
 * Samples wait where they were taken, a chunk at a time. Their products are then added in fixed
 * point, on a scale that all ranks agree on, so the sums do not depend on who holds which. */
#pragma once

#include "qmc/engine/population.h"
#include "qmc/model/input.h"

typedef struct qmc_sample_store qmc_sample_store;

/* Starts as {population}. */
typedef struct {
  qmc_population *population;
  int64_t size;        /* of X */
  int64_t chunk_steps; /* at most so many wait */
  int64_t waiting_steps;
  double *sums; /* [X][X, then Y] */
  int64_t *words;
  qmc_sample_store *stores; /* one for each part */
} qmc_moments;

/* Collective. For the `walkers` that are dealt, and a run of `steps`. Destroy it after a failure
 * too. */
pt_status pt_qmc_moments_create(qmc_moments *m, const qmc_input *input, int64_t walkers,
                                int64_t steps);

/* Local. */
void pt_qmc_moments_destroy(qmc_moments *m);

/* Local. Adds the derivatives that the last step left to those that wait. */
void pt_qmc_moments_store(qmc_moments *m);

/* Collective. Adds those that wait to the sums, and says whether all were finite. They stay until
 * `waiting_steps` is reset. */
bool pt_qmc_moments_add(qmc_moments *m, int64_t walkers);

/* Collective. The effective share of the waiting samples, if ln Psi changed by change . X. */
double pt_qmc_effective_share(qmc_moments *m, const double *change);
