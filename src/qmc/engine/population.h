/* All walkers of a run, over ranks and parts. All calls are collective unless they say otherwise.
 */
#pragma once

#include "comm/route.h"
#include "comm/sum.h"
#include "qmc/engine/crowd.h"

/* Starts as {ctx, system}. */
typedef struct {
  pt_context *ctx;
  const qmc_system *system;
  int parts;
  qmc_crowd *crowds;
  pt_sums *sums;
} qmc_population;

/* Also after a change of the system's parameters. */
pt_status pt_qmc_population_prepare(qmc_population *all);

/* Local. */
void pt_qmc_population_destroy(qmc_population *all);

typedef pt_status qmc_job(qmc_crowd *crowd, int part, void *argument);

/* Local. Runs the job on all this rank's crowds at once, under this timer. */
pt_status pt_qmc_each_crowd(qmc_population *all, const char *timer, qmc_job *job, void *argument);

/* Totals the crowds' sums, and sets them back to zero. */
void pt_qmc_population_total(qmc_population *all, double totals[QMC_SUMS]);

/* Fills empty crowds evenly. Walker k gets the id k, and the ensemble's positions k modulo its
 * size. */
pt_status pt_qmc_population_deal(qmc_population *all, const qmc_ensemble *ensemble, int64_t count,
                                 bool keeps_weights);

/* Local. Adds the positions of the walkers to a route of parcels, with `offset` added to their ids.
 * If `end` is positive, it leaves out those whose ids then reach it. */
pt_status pt_qmc_population_sample(qmc_population *all, int64_t offset, int64_t end,
                                   pt_route *route);

/* Local. Adds one whose id is hashed already. */
void pt_qmc_post_sample(const pt_context *ctx, pt_route *route, const qmc_parcel *parcel);

/* Makes an ensemble of all that was sampled, in the order of a hash of the ids. First it agrees on
 * `status`. */
pt_status pt_qmc_ensemble_collect(pt_context *ctx, pt_route *route, pt_status status,
                                  qmc_ensemble *ensemble);

/* Evens the `total` walkers out, if a part has clearly more than its share. First it agrees on
 * `status`. `*sent` counts those that changed their part. */
pt_status pt_qmc_population_balance(qmc_population *all, pt_status status, int64_t total,
                                    int64_t *sent);
