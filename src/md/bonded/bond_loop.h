/* Defines the kernel for the bond style that includes it, for the vector unit that the file is
 * compiled for, or else for all the rest. The style has defined
 *
 *     KERNEL   its name, which no other style may use: see md/pairs/device_loop.h
 *     static inline pt_bonded_term term(const double *values, double r2, bool energy) */
#pragma once

#include <string.h>

#include "md/bonded/bonded.h"

#ifndef KERNEL
#error "define KERNEL as a name that no other style uses"
#endif

typedef struct {
  void (*run)(const pt_bonded_job *job);
} pt_bond_kernel;

#if PT_IS_FOR_A_UNIT
#include "device/quad.h"

/* The host takes bonds in batches, so that the style's arithmetic runs on whole vectors. */
enum { BATCH = 256 };
typedef struct {
  _Alignas(64) pt_quad separations[BATCH];
  double values[BATCH]; /* squared lengths, and then forces */
  int32_t types[BATCH], atoms[BATCH], partners[BATCH];
} bond_batch;

static __attribute__((noinline)) void find_forces(const pt_bonded_job *job,
                                                  bond_batch *restrict batch, int count) {
  const pt_bonded_coefficients *all = job->coefficients, first = all[1];
  /* Partners lie far apart. In a loop so short, many are on their way from memory at once. */
  const pt_site *sites = job->sites;
  for (int k = 0; k < count; k++) {
    const double *here = (const double *)&sites[batch->atoms[k]],
                 *there = (const double *)&sites[batch->partners[k]];
    PT_EACH_PIECE(at)
    PT_PIECE(batch->separations[k], at) = pt_load(here + at) - pt_load(there + at);
  }
  for (int k = count; k % PT_WIDTH; k++) memset(batch->separations[k], 0, sizeof(pt_quad));
  for (int k = 0; k < count; k += PT_WIDTH)
    pt_store(&batch->values[k], pt_squared_lengths(batch->separations[k]));
  if (job->types == 1) {
#pragma omp simd
    for (int k = 0; k < count; k++)
      batch->values[k] = term(first.values, batch->values[k], false).force;
  } else {
#pragma omp simd
    for (int k = 0; k < count; k++)
      batch->values[k] = term(all[batch->types[k]].values, batch->values[k], false).force;
  }
  pt_xyz *forces = job->forces;
  for (int k = 0; k < count; k++) {
    pt_xyz *force = &forces[batch->atoms[k]];
    const double *d = batch->separations[k];
    *force = pt_plus(*force, pt_times(batch->values[k], (pt_xyz){{d[0], d[1], d[2]}}));
  }
}

static void take_bonds(const pt_bonded_job *job) {
  const int32_t *members = job->members;
  const int64_t owned = job->owned, width = job->width;
  bond_batch batch;
  int count = 0;
  for (int32_t atom = 0; atom < owned; atom++) {
    const int32_t *bond = members + atom * width, *end = bond + width;
    for (; bond < end && bond[0]; bond += 3) {
      batch.partners[count] = bond[1] + bond[2] - atom;
      batch.types[count] = bond[0];
      batch.atoms[count] = atom;
      if (++count < BATCH) continue;
      find_forces(job, &batch, BATCH);
      count = 0;
    }
  }
  find_forces(job, &batch, count);
}

#define PT_FOR_THIS_UNIT_(name) PT_PER_UNIT(name)
const pt_bond_kernel PT_FOR_THIS_UNIT_(KERNEL) = {take_bonds};
#else
#define PT_DECLARE_KERNELS_(name) PT_DECLARE_PER_UNIT(pt_bond_kernel, name)
PT_DECLARE_KERNELS_(KERNEL);

static void KERNEL(pt_bonded_job job) {
  static const pt_bond_kernel *const ON_HOST[] = PT_PER_UNIT_TABLE(KERNEL);
  if (job.forces && job.exec.device == PT_HOST) ON_HOST[job.unit]->run(&job);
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
#endif
