/* Defines the kernel of the style that includes it, for the vector unit that the file is compiled
 * for; or else the device's kernel, and `FORCES` with all of them. The style has defined what
 * device_loop.h names, and an enum constant READS_VALUES. Its coefficients are all doubles. To be
 * vectorised, `term` should choose between results and not between paths. */
#pragma once

#include "device/vector_unit.h"

#if PT_IS_FOR_A_UNIT
enum { PREPARATIONS = 1, IS_PRUNED = false };
#include "md/pairs/sweep.h"

PT_INLINE void prepare_bundle(const pt_sweep *in, pt_stage *stage, size_t which) {
  (void)in, (void)which;
  PT_EACH_PIECE(at) PT_PIECE(stage->notes[0], at) = 1 / PT_PIECE(stage->r2, at);
}

enum { MEMBERS = sizeof(coefficients) / sizeof(double) };

PT_INLINE pt_pair_term term_in_lane(const pt_sweep *in, const pt_stage *stage, pt_quad *members,
                                    int k) {
  coefficients own;
  PT_UNROLLED
  for (int m = 0; m < MEMBERS; m++) ((double *)&own)[m] = members[m][k];
  const pt_pair pair = {
      stage->r2[k], stage->notes[0][k], stage->first_values[k], stage->second_values[k],
      in->weight,   in->coulomb_weight};
  const pt_pair_term result = term(&own, in->job.tables, pair);
  const bool acts = pair.r2 < own.cutoff2;
  return (pt_pair_term){acts ? result.force : 0, acts ? result.vdwl : 0, acts ? result.coulomb : 0};
}

/* Compilers would not gather the coefficients for so short a loop. They drop those that are not
 * used. */
PT_INLINE void evaluate_bundle(const pt_sweep *in, pt_stage *stage, pt_quad energies[2]) {
  const bool tallies = in->tallies;
  pt_quad members[MEMBERS];
#define MEMBER(lane) ((const double *)(in->uniform ? &in->first : stage->kinds[at + (lane)]))[m]
  PT_UNROLLED
  for (int m = 0; m < MEMBERS; m++) PT_EACH_PIECE(at) PT_PIECE(members[m], at) = PT_VEC_OF(MEMBER);
#undef MEMBER
#pragma omp simd
  for (int k = 0; k < PT_BUNDLE; k++) {
    const pt_pair_term result = term_in_lane(in, stage, members, k);
    stage->forces[k] = result.force;
    if (tallies) energies[0][k] = result.vdwl, energies[1][k] = result.coulomb;
  }
}

#define PT_FOR_THIS_UNIT_(name) PT_PER_UNIT(name)
const pt_sweep_kernel PT_FOR_THIS_UNIT_(KERNEL) = {sweep_forces};
#else
#include "md/pairs/device_loop.h"

#define PT_DECLARE_KERNELS_(name) PT_DECLARE_PER_UNIT(pt_sweep_kernel, name)
PT_DECLARE_KERNELS_(KERNEL);
static const pt_pair_kernels FORCES = {KERNEL, PT_PER_UNIT_TABLE(KERNEL)};
#endif
