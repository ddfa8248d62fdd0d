/* Defines the kernel for the angle style that includes it. The style has defined
 *
 *     KERNEL   its name, which no other style may use: see md/pairs/device_loop.h
 *     static inline pt_bonded_term term(const double *values, double cosine, bool energy) */
#pragma once

#include "md/bonded/bonded.h"

#ifndef KERNEL
#error "define KERNEL as a name that no other style uses"
#endif

typedef struct {
  pt_xyz arms[2], forces[2]; /* of the two ends */
  double energy;
} bend;

static inline bend bend_of(const pt_bonded_job *job, const int32_t *angle, bool energy) {
  const pt_xyz vertex = job->sites[angle[2]].xyz;
  const pt_xyz a = pt_minus(job->sites[angle[1]].xyz, vertex),
               b = pt_minus(job->sites[angle[3]].xyz, vertex);
  const double a2 = pt_dot(a, a), b2 = pt_dot(b, b), inverse = 1 / sqrt(a2 * b2);
  const double raw = pt_dot(a, b) * inverse, cosine = raw > 1 ? 1 : raw < -1 ? -1 : raw;
  const pt_bonded_term result = term(job->coefficients[angle[0]].values, cosine, energy);
  const double along = result.force * cosine, across = result.force * inverse;
  return (bend){{a, b},
                {pt_minus(pt_times(along / a2, a), pt_times(across, b)),
                 pt_minus(pt_times(along / b2, b), pt_times(across, a))},
                result.energy};
}

static inline double virial_of(const bend *of, int k) {
  return pt_outer(of->arms[0], of->forces[0], k) + pt_outer(of->arms[1], of->forces[1], k);
}

static void KERNEL(pt_bonded_job job) {
  if (job.forces)
    PT_EACH(&job.exec, atom, job.owned, {
      const int32_t *angle = job.members + atom * job.width, *end = angle + job.width;
      pt_xyz force = job.forces[atom];
      for (; angle < end && angle[0]; angle += 4) {
        const bend result = bend_of(&job, angle, false);
        if (angle[2] == atom) force = pt_minus(force, pt_plus(result.forces[0], result.forces[1]));
        else force = pt_plus(force, angle[1] == atom ? result.forces[0] : result.forces[1]);
      }
      job.forces[atom] = force;
    });
  if (job.sums)
    PT_SUM(&job.exec, job.sums, atom, job.owned, {
      const int32_t *angle = job.members + atom * job.width, *end = angle + job.width;
      for (; angle < end && angle[0]; angle += 4) {
        if (angle[2] != atom) continue; /* its vertex counts it */
        const bend result = bend_of(&job, angle, true);
        PT_ADD(0, result.energy);
        for (int k = 0; k < PT_TENSOR; k++) PT_ADD(1 + k, virial_of(&result, k));
      }
    });
  if (job.shares)
    PT_EACH(&job.exec, atom, job.owned, {
      const int32_t *angle = job.members + atom * job.width, *end = angle + job.width;
      for (; angle < end && angle[0]; angle += 4) {
        const bend result = bend_of(&job, angle, true);
        for (int k = 0; k < job.share_width; k++)
          job.shares[atom * job.share_width + k] +=
              (job.share_width == 1 ? result.energy : virial_of(&result, k)) / 3;
      }
    });
}
