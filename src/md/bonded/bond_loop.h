/* Defines the kernel for the bond style that includes it. The style has defined
 *
 *     KERNEL   its name, which no other style may use: see md/pairs/device_loop.h
 *     static inline pt_bonded_term term(const double *values, double r2, bool energy) */
#pragma once

#include "md/bonded/bonded.h"

#ifndef KERNEL
#error "define KERNEL as a name that no other style uses"
#endif

/* The host takes bonds in batches, so that the style's arithmetic runs on whole vectors. */
enum { BATCH = 256 };
typedef struct {
  int count;
  _Alignas(64) double values[BATCH]; /* squared lengths, and then forces */
  int32_t types[BATCH], atoms[BATCH];
  pt_xyz separations[BATCH];
} bond_batch;

static inline void find_forces(const pt_bonded_job *job, bond_batch *restrict batch) {
  const pt_bonded_coefficients *all = job->coefficients, first = all[1];
  const int count = batch->count;
  if (job->types == 1) {
#pragma omp simd
    for (int k = 0; k < count; k++)
      batch->values[k] = term(first.values, batch->values[k], false).force;
  } else {
#pragma omp simd
    for (int k = 0; k < count; k++)
      batch->values[k] = term(all[batch->types[k]].values, batch->values[k], false).force;
  }
  for (int k = 0; k < count; k++) {
    pt_xyz *force = &job->forces[batch->atoms[k]];
    *force = pt_plus(*force, pt_times(batch->values[k], batch->separations[k]));
  }
}

#define PT_BOND_BATCH_(unit, name)                                                                 \
  PT_TARGET_##unit __attribute__((flatten)) static void name##_##unit(const pt_bonded_job *job,    \
                                                                      bond_batch *batch) {         \
    find_forces(job, batch);                                                                       \
  }
PT_EACH_VECTOR_UNIT(PT_BOND_BATCH_, run_batch)

static void host_forces(const pt_bonded_job *job) {
  enum { AHEAD = 32 };
  static void (*const RUN[])(const pt_bonded_job *, bond_batch *) = PT_PER_UNIT_TABLE(run_batch);
  bond_batch batch;
  int count = 0;
  for (int32_t atom = 0; atom < job->owned; atom++) {
    const int32_t *bond = job->members + atom * job->width, *end = bond + job->width;
    /* In a system larger than the cache, partners lie too far apart for the processor to guess. */
    for (int k = 0; k < 6 && k < job->width && atom + AHEAD < job->owned; k += 3) {
      const int32_t *later = bond + AHEAD * job->width + k;
      if (later[0]) __builtin_prefetch(&job->sites[later[1] + later[2] - (atom + AHEAD)]);
    }
    for (; bond < end && bond[0]; bond += 3) {
      const pt_xyz d = pt_minus(job->sites[atom].xyz, job->sites[bond[1] + bond[2] - atom].xyz);
      batch.separations[count] = d;
      batch.values[count] = pt_dot(d, d);
      batch.types[count] = bond[0];
      batch.atoms[count] = atom;
      if (++count < BATCH) continue;
      batch.count = count;
      RUN[job->unit](job, &batch);
      count = 0;
    }
  }
  batch.count = count;
  RUN[job->unit](job, &batch);
}

static void KERNEL(pt_bonded_job job) {
  if (job.forces && job.exec.device == PT_HOST) host_forces(&job);
  else if (job.forces)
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
  if (job.shares)
    PT_EACH(&job.exec, atom, job.owned, {
      const int32_t *bond = job.members + atom * job.width, *end = bond + job.width;
      for (; bond < end && bond[0]; bond += 3) {
        const pt_xyz d = pt_minus(job.sites[bond[1]].xyz, job.sites[bond[2]].xyz);
        const pt_bonded_term result = term(job.coefficients[bond[0]].values, pt_dot(d, d), true);
        for (int k = 0; k < job.share_width; k++)
          job.shares[atom * job.share_width + k] +=
              (job.share_width == 1 ? result.energy : pt_outer(d, d, k) * result.force) / 2;
      }
    });
}
