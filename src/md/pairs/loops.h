/* Defines `FORCES`, the kernels for the device and for each vector unit, for the style that
 * includes it. The style has defined what device_loop.h names, and an enum constant READS_VALUES.
 * For the host's loop to be vectorised, `term` should choose between results and not between paths.
 */
#pragma once

#include "md/pairs/device_loop.h"

static inline __attribute__((always_inline)) void batch_loop(pt_pair_batch *batch, bool uniform,
                                                             bool energies) {
  const coefficients *all = batch->job->coefficients, first = all[0];
  const double *tables = batch->job->tables, *squares = batch->r2;
  const double weight = batch->weight, coulomb_weight = batch->coulomb_weight;
  const int count = batch->count;
#pragma omp simd
  for (int k = 0; k < count; k++) {
    const coefficients *own = uniform ? &first : &all[batch->kinds[k]];
    const double r2 = squares[k];
    const pt_pair_term result =
        term(own, tables,
             (pt_pair){r2, READS_VALUES ? batch->first_values[k] : 0,
                       READS_VALUES ? batch->second_values[k] : 0, weight, coulomb_weight});
    const bool acts = r2 < own->cutoff2;
    batch->results[0][k] = acts ? result.force : 0;
    if (energies) batch->results[1][k] = acts ? result.vdwl : 0;
    if (energies) batch->results[2][k] = acts ? result.coulomb : 0;
  }
}

#define PT_BATCH_KERNEL_(unit, name)                                                               \
  PT_TARGET_##unit __attribute__((flatten)) static void run_##unit(pt_pair_batch *batch) {         \
    const bool uniform = batch->job->uniform;                                                      \
    if (batch->job->tally & PT_TALLY_ENERGY)                                                       \
      uniform ? batch_loop(batch, true, true) : batch_loop(batch, false, true);                    \
    else uniform ? batch_loop(batch, true, false) : batch_loop(batch, false, false);               \
  }                                                                                                \
  static const pt_batch_kernel name##_##unit = {run_##unit, READS_VALUES};
PT_EACH_VECTOR_UNIT(PT_BATCH_KERNEL_, BATCH)

static const pt_pair_kernels FORCES = {KERNEL, PT_PER_UNIT_TABLE(BATCH)};
