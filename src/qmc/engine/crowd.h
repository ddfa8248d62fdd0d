/* The walkers of one part. Their states stay where its kernels run. All calls are local. */
#pragma once

#include "qmc/engine/plan.h"
#include "qmc/model/ensemble.h"
#include <partita/exact.h>

/* Sums over walkers: first their tallies, and then these. */
enum { QMC_WEIGHT = QMC_TALLIES, QMC_HEADS, QMC_SURVIVORS, QMC_OFFSPRING, QMC_SUMS };

/* Starts as {place, kernels}. */
typedef struct {
  pt_place place;
  const qmc_kernels *kernels;
  qmc_system_copy system;
  qmc_plan plan;
  int64_t derivative_count; /* of each walker; 0 unless they are wanted */

  pt_list members; /* of qmc_member, one for each walker */
  pt_list copies;  /* of int64_t: how many each is to become */
  pt_exact sums[QMC_SUMS];

  pt_buffer states, scratch, ids, tallies, derivatives, parcels, pairs;
} qmc_crowd;

static inline int64_t qmc_crowd_size(const qmc_crowd *crowd) { return crowd->members.count; }

/* Empties it, for walkers of this plan. */
void pt_qmc_crowd_reset(qmc_crowd *crowd, qmc_plan plan, int64_t derivative_count);
void pt_qmc_crowd_destroy(qmc_crowd *crowd);

/* Adds a walker for each parcel that is addressed to `part`. A state that is not whole needs an
 * order that rebuilds. */
pt_status pt_qmc_crowd_admit(qmc_crowd *crowd, const pt_list *parcels, int64_t numbers,
                             int64_t part);

/* Copies the walkers from `first` on. The parcels last until the crowd's next call. */
pt_status pt_qmc_crowd_pack(qmc_crowd *crowd, int64_t first, int64_t numbers, void **parcels);

/* Makes each walker as many as `copies` says, all of weight 1. `salt` goes into the new ids. */
pt_status pt_qmc_crowd_branch(qmc_crowd *crowd, uint64_t salt);

void pt_qmc_crowd_walk(const qmc_crowd *crowd, const qmc_order *order);

/* Brings them to the host: QMC_TALLIES numbers for each walker. */
const double *pt_qmc_crowd_tallies(const qmc_crowd *crowd);
void pt_qmc_crowd_set_tallies(const qmc_crowd *crowd, const double *tallies);
