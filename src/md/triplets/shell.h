/* An atom with its neighbours, as a three-body style sees it. One text serves the devices, where a
 * thread has one atom, and the vector units, where each lane has one.
 *
 * Every term belongs to a central atom, and depends on the arms from there to its neighbours. An
 * atom adds up its terms in the fixed order of its list, and only each arm's total goes into fixed
 * point. A lane with fewer arms than the others has some beyond the cutoff, whose terms must be 0.
 */
#pragma once

#include "device/real.h"
#include "md/triplets/table.h"

typedef struct {
  pt_real d[3], r2, r, inverse;
  pt_real gradient[3]; /* of the energy, by d */
  pt_real notes[5];    /* for the style */
  int32_t sites[PT_REAL_LANES], elements[PT_REAL_LANES];
} pt_arm;

typedef struct {
  int count;
  int32_t centres[PT_REAL_LANES], elements[PT_REAL_LANES];
  pt_real energy;
  pt_arm arms[PT_MOST_ARMS + 1];
} pt_shell;

/* The flags are constants, so that each of their cases gets code of its own. */
typedef struct {
  const pt_pair_job *job;
  const double *restrict tables;
  int elements, values;
  bool uniform, by_atom;
} pt_triplets;

/* Where each lane's entry begins in the tables. */
typedef struct {
  int32_t at[PT_REAL_LANES];
} pt_triple;

PT_INLINE pt_triple pt_triple_of(pt_triplets in, const pt_shell *shell, const pt_arm *j,
                                 const pt_arm *k) {
  pt_triple triple = {{0}};
  if (in.uniform) return triple;
  PT_EACH_LANE(l) {
    const int pair = shell->elements[l] * in.elements + j->elements[l];
    triple.at[l] = (pair * in.elements + k->elements[l]) * in.values;
  }
  return triple;
}

PT_INLINE pt_real pt_value_in(pt_triplets in, const pt_triple *triple, int which) {
  pt_real value = pt_real_of(in.tables[which]);
  if (!in.uniform)
    PT_EACH_LANE(l) PT_LANE(value, l) = in.tables[triple->at[l] + which];
  return value;
}

PT_INLINE pt_real pt_arm_dot(const pt_real *a, const pt_real *b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/* A component of what an arm's gradient adds to the virial. */
PT_INLINE pt_real pt_arm_virial(const pt_real *d, const pt_real *gradient, int k) {
  return -d[pt_first_axis(k)] * gradient[pt_second_axis(k)];
}

/* Tallies count every term twice, as those of pairs do. */
PT_INLINE void pt_tally_at(const pt_pair_job *job, int32_t site, int which, double value) {
  const int kind = which < PT_PAIR_VIRIAL ? PT_SCALE_ENERGY : PT_SCALE_VIRIAL;
  const bool shared = PT_REAL_LANES == 1;
  pt_raise(shared, &job->largest[kind], pt_size_of(2 * value));
  pt_add_word(shared, &job->tallies[(int64_t)site * PT_PAIR_TALLIES + which],
              pt_fixed(2 * value * job->scales.of[kind]));
}

/* By atom, the members of a term get equal shares of it. `k` is NULL for a bond. */
PT_INLINE void pt_share_out(const pt_pair_job *job, const pt_shell *shell, const pt_arm *j,
                            const pt_arm *k, int which, pt_real value) {
  if (!(job->tally & (which < PT_PAIR_VIRIAL ? PT_TALLY_ENERGY : PT_TALLY_VIRIAL))) return;
  const double share = PT_LANE(value, 0) / (k ? 3 : 2);
  pt_tally_at(job, shell->centres[0], which, share);
  pt_tally_at(job, j->sites[0], which, share);
  if (k) pt_tally_at(job, k->sites[0], which, share);
}

/* A term that depends on an arm's length, with its slope. */
PT_INLINE void pt_add_bond(pt_triplets in, pt_shell *shell, pt_arm *j, pt_real energy,
                           pt_real slope) {
  const pt_real along = slope * j->inverse;
  const pt_real gradient[] = {along * j->d[0], along * j->d[1], along * j->d[2]};
  shell->energy += energy;
  for (int axis = 0; axis < 3; axis++) j->gradient[axis] += gradient[axis];
  if (!in.by_atom) return;
  pt_share_out(in.job, shell, j, NULL, PT_PAIR_VDWL, energy);
  for (int c = 0; c < PT_TENSOR; c++)
    pt_share_out(in.job, shell, j, NULL, PT_PAIR_VIRIAL + c, pt_arm_virial(j->d, gradient, c));
}

/* A term's gradient by the first arm is first d_j + across d_k, and by the second likewise. */
typedef struct {
  pt_real first, second, across;
} pt_bend;

/* From a term's slopes by the two lengths and by the cosine between the arms. */
PT_INLINE pt_bend pt_bend_of(const pt_arm *j, const pt_arm *k, pt_real cosine, pt_real by_first,
                             pt_real by_second, pt_real by_cosine) {
  const pt_real turn = by_cosine * cosine;
  return (pt_bend){(by_first - turn * j->inverse) * j->inverse,
                   (by_second - turn * k->inverse) * k->inverse,
                   by_cosine * (j->inverse * k->inverse)};
}

PT_INLINE pt_real pt_cosine_between(const pt_arm *j, const pt_arm *k) {
  return pt_arm_dot(j->d, k->d) * (j->inverse * k->inverse);
}

PT_INLINE void pt_add_triplet(pt_triplets in, pt_shell *shell, pt_arm *restrict j,
                              pt_arm *restrict k, pt_real energy, pt_bend bend) {
  pt_real on_j[3], on_k[3];
  shell->energy += energy;
  for (int axis = 0; axis < 3; axis++) {
    on_j[axis] = bend.first * j->d[axis] + bend.across * k->d[axis];
    on_k[axis] = bend.second * k->d[axis] + bend.across * j->d[axis];
    j->gradient[axis] += on_j[axis];
    k->gradient[axis] += on_k[axis];
  }
  if (!in.by_atom) return;
  pt_share_out(in.job, shell, j, k, PT_PAIR_VDWL, energy);
  for (int c = 0; c < PT_TENSOR; c++)
    pt_share_out(in.job, shell, j, k, PT_PAIR_VIRIAL + c,
                 pt_arm_virial(j->d, on_j, c) + pt_arm_virial(k->d, on_k, c));
}
