/* What the kernels of pair styles are given. The inline functions are for host and device. */
#pragma once

#include "md/lists/half_list.h"
#include "numeric/fixed.h"
#include <partita/loops.h>

/* The findings of pair kernels are the largest terms in this order; for forces, their squares. */
enum { PT_SCALE_DENSITY, PT_SCALE_FORCE, PT_SCALE_VIRIAL, PT_SCALE_ENERGY, PT_SCALES };
/* One more finding: the most neighbours that an atom has within a three-body cutoff. */
enum { PT_MOST_CROWDED = PT_SCALES, PT_PAIR_FINDINGS, PT_MOST_ARMS = 64 };
typedef struct {
  double of[PT_SCALES];
} pt_scales;

enum { PT_TALLY_ENERGY = 1, PT_TALLY_VIRIAL = 2, PT_TALLY_ALL = 3 };
enum {
  PT_PAIR_VDWL,
  PT_PAIR_COULOMB,
  PT_PAIR_VIRIAL,
  PT_PAIR_TALLIES = PT_PAIR_VIRIAL + PT_TENSOR
};

/* The host leaves PT_FIXED_BIAS in every term. The fourth word collects just that, to be taken off
 * the others at the end. */
typedef struct {
  uint64_t at[3], bias;
} pt_force_sum;

/* By mark. */
typedef struct {
  double plain[PT_MARKS], coulomb[PT_MARKS];
} pt_special_weights;
#define PT_DEFAULT_SPECIAL_WEIGHTS {{1, 0, 0, 0}, {1, 0, 0, 0}}

/* One side of one part. The pointers are on its place. */
typedef struct {
  pt_exec exec;
  pt_side side;
  unsigned tally;
  bool by_atom; /* each atom's own share of the tally is wanted */
  int64_t owned;
  const pt_site *sites;
  const pt_identity *identities;
  double *values;
  pt_rows rows;             /* for the kernels that take a full list */
  const void *coefficients; /* the style's, by pt_kind_of */
  const double *tables;
  int types;
  bool uniform; /* all kinds have the same coefficients */
  double cutoff2;
  pt_special_weights weights;
  unsigned dropped_marks;
  pt_scales scales;
  pt_force_sum *force_sums;
  uint64_t *density_sums;
  uint64_t *tallies;  /* with a full list: PT_PAIR_TALLIES for each atom */
  double *embeddings; /* by atom: each one's embedding energy */
  pt_exact *sums;
  int64_t *largest;
} pt_pair_job;

/* What a style's arithmetic takes and gives. It must give the same bits with the atoms swapped. */
typedef struct {
  double r2, inverse2; /* the squared distance, and 1 over it */
  double first_value, second_value;
  double weight, coulomb_weight;
} pt_pair;

typedef struct {
  double force; /* over the distance; positive where they repel */
  double vdwl, coulomb;
} pt_pair_term;

/* For the host. A style with densities gets its lists pruned. */
typedef struct {
  void (*run)(const pt_pair_job *job, pt_sweep_list list);
} pt_sweep_kernel;

typedef struct {
  void (*device)(pt_pair_job job);
  const pt_sweep_kernel *host[PT_UNIT_COUNT];
} pt_pair_kernels;

/* For three-body styles. They take an ordered full list, and add to the sums of ghosts too. */
typedef struct {
  void (*run)(const pt_pair_job *job);
} pt_triplet_kernel;

/* On a device, PT_LANES threads share an atom's row. */

typedef struct {
  pt_xyz separation;
  pt_pair pair;
  int32_t kind;
} pt_neighbor;

/* An index would make each thread copy the whole job to memory. */
static inline double pt_weight_of(const double weights[PT_MARKS], int mark) {
  const double w0 = weights[0], w1 = weights[1], w2 = weights[2], w3 = weights[3];
  return mark == 0 ? w0 : mark == 1 ? w1 : mark == 2 ? w2 : w3;
}

/* Says whether entry k of the atom's row acts. */
static inline bool pt_neighbor_at(const pt_pair_job *job, int64_t atom, int32_t k,
                                  pt_neighbor *out) {
  const uint32_t entry = *pt_entry(&job->rows, atom, (int)job->side, k);
  const int32_t other = pt_entry_site(entry);
  const int mark = pt_entry_mark(entry);
  out->separation = pt_minus(job->sites[atom].xyz, job->sites[other].xyz);
  const double r2 = pt_dot(out->separation, out->separation);
  if (!(r2 < job->cutoff2) || job->dropped_marks >> mark & 1) return false;
  out->pair = (pt_pair){r2,
                        1 / r2,
                        job->values[atom],
                        job->values[other],
                        pt_weight_of(job->weights.plain, mark),
                        pt_weight_of(job->weights.coulomb, mark)};
  out->kind = job->uniform
                  ? 0
                  : pt_kind_of(job->types, job->identities[atom].type, job->identities[other].type);
  return true;
}

/* One thread's sums. Starts as {0}. */
typedef struct {
  uint64_t force[3], tallies[PT_PAIR_TALLIES];
  int64_t largest[PT_SCALES];
} pt_thread_sums;

static inline void pt_note_size(int64_t *largest, double value) {
  if (pt_size_of(value) > *largest) *largest = pt_size_of(value);
}

static inline void pt_add_pair(const pt_pair_job *job, const pt_neighbor *neighbor,
                               pt_pair_term term, pt_thread_sums *sums) {
  const double *scale = job->scales.of, virial = term.force * neighbor->pair.r2;
  const pt_xyz d = neighbor->separation;
  pt_note_size(&sums->largest[PT_SCALE_FORCE], virial * term.force);
  for (int k = 0; k < 3; k++)
    sums->force[k] += pt_fixed(d.at[k] * (term.force * scale[PT_SCALE_FORCE]));
  if (job->tally & PT_TALLY_ENERGY) {
    pt_note_size(&sums->largest[PT_SCALE_ENERGY], term.vdwl);
    pt_note_size(&sums->largest[PT_SCALE_ENERGY], term.coulomb);
    sums->tallies[PT_PAIR_VDWL] += pt_fixed(term.vdwl * scale[PT_SCALE_ENERGY]);
    sums->tallies[PT_PAIR_COULOMB] += pt_fixed(term.coulomb * scale[PT_SCALE_ENERGY]);
  }
  if (job->tally & PT_TALLY_VIRIAL) {
    pt_note_size(&sums->largest[PT_SCALE_VIRIAL], virial);
    for (int k = 0; k < PT_TENSOR; k++)
      sums->tallies[PT_PAIR_VIRIAL + k] +=
          pt_fixed(pt_outer(d, d, k) * (term.force * scale[PT_SCALE_VIRIAL]));
  }
}

static inline void pt_hand_in(const pt_pair_job *job, int64_t atom, const pt_thread_sums *sums) {
  for (int k = 0; k < 3; k++) pt_add_atomic(&job->force_sums[atom].at[k], sums->force[k]);
  for (int k = 0; k < PT_PAIR_TALLIES && job->tally; k++)
    pt_add_atomic(&job->tallies[atom * PT_PAIR_TALLIES + k], sums->tallies[k]);
  for (int k = PT_SCALE_FORCE; k < PT_SCALES; k++)
    pt_raise(true, &job->largest[k], sums->largest[k]);
}
