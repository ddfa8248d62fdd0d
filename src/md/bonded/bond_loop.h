/* Defines `kernel` for the bond style that includes it. The style has defined
 *
 *     static inline pt_bonded_term term(const double *values, double r2, bool energy) */
#pragma once

#include "md/bonded/bonded.h"

static void kernel(pt_bonded_job job) {
  if (job.forces)
    PT_EACH(&job.exec, atom, job.owned, {
      const int32_t *bond = job.members + atom * job.width, *end = bond + job.width;
      pt_xyz force = job.forces[atom];
      for (; bond < end && bond[0]; bond += 3) {
        const pt_xyz d = pt_minus(job.sites[atom].xyz, job.sites[bond[1] + bond[2] - atom].xyz);
        const pt_bonded_term result = term(job.coefficients[bond[0]].values, pt_dot(d, d), false);
        force = pt_plus(force, pt_times(result.force, d));
      }
      job.forces[atom] = force;
    });
  if (job.sums)
    PT_SUM(&job.exec, job.sums, atom, job.owned, {
      const int32_t *bond = job.members + atom * job.width, *end = bond + job.width;
      for (; bond < end && bond[0]; bond += 3) {
        if (bond[1] != atom) continue; /* its first member counts it */
        const pt_xyz d = pt_minus(job.sites[atom].xyz, job.sites[bond[2]].xyz);
        const pt_bonded_term result = term(job.coefficients[bond[0]].values, pt_dot(d, d), true);
        PT_ADD(0, result.energy);
        for (int k = 0; k < PT_TENSOR; k++) PT_ADD(1 + k, pt_outer(d, d, k) * result.force);
      }
    });
}
