/* Defines the device's kernel for the style that includes it. The style has defined
 *
 *     KERNEL         its name. clang names device code by file, function and line, even in a static
 *                    function, so styles that shared the name would all run the code of one
 *     coefficients   a struct for one pair of types, with a member cutoff2
 *     static inline pt_pair_term term(const coefficients *, const double *tables, pt_pair) */
#pragma once

#include "md/pairs/job.h"

#ifndef KERNEL
#error "define KERNEL as a name that no other style uses"
#endif

static void KERNEL(pt_pair_job job) {
  const coefficients *all = job.coefficients;
  PT_EACH(&job.exec, thread, job.owned * PT_LANES, {
    const int64_t atom = thread / PT_LANES;
    const int32_t count = job.rows.counts[2 * atom + job.side];
    pt_thread_sums sums = {{0}, {0}, {0}};
    for (int32_t k = (int32_t)(thread % PT_LANES); k < count; k += PT_LANES) {
      pt_neighbor other;
      if (pt_neighbor_at(&job, atom, k, &other) && other.pair.r2 < all[other.kind].cutoff2)
        pt_add_pair(&job, &other, term(&all[other.kind], job.tables, other.pair), &sums);
    }
    if (count > 0) pt_hand_in(&job, atom, &sums);
  });
}
