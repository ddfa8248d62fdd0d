/* pair_style lj/cut/coul/cut CUTOFF [COULOMB_CUTOFF]; pair_coeff I J EPSILON SIGMA [the same] */
#include "md/md.h"
#include "md/pairs/lennard_jones.h"

typedef struct {
  double cutoff2, lj_cutoff2, coulomb_cutoff2, coulomb;
  pt_lennard_jones lj;
} coefficients;

static inline pt_pair_term term(const coefficients *c, const double *tables, pt_pair pair) {
  (void)tables;
  const double inverse2 = pair.inverse2;
  const pt_pair_term lj =
      pt_lennard_jones_term(&c->lj, inverse2, pair.r2 < c->lj_cutoff2 ? pair.weight : 0);
  const double weight = pair.r2 < c->coulomb_cutoff2 ? pair.coulomb_weight : 0;
  const double energy =
      weight * c->coulomb * (pair.first_value * pair.second_value) * sqrt(inverse2);
  return (pt_pair_term){lj.force + energy * inverse2, lj.vdwl, energy};
}

enum { READS_VALUES = true };
#define KERNEL pt_lj_cut_coul_cut_forces
#include "md/pairs/loops.h"

#if !PT_IS_FOR_A_UNIT
static void prepare(const pt_md *md, const pt_pair_entry *entry, void *out) {
  const double lj = entry->cutoffs[0] * entry->cutoffs[0],
               coulomb = entry->cutoffs[1] * entry->cutoffs[1];
  *(coefficients *)out =
      (coefficients){lj > coulomb ? lj : coulomb, lj, coulomb, md->units->coulomb,
                     pt_lennard_jones_of(entry, md->pair.shift)};
}

const pt_pair_style PT_PAIR_LJ_CUT_COUL_CUT = {.name = "lj/cut/coul/cut",
                                               .charged = true,
                                               .coefficient_size = sizeof(coefficients),
                                               .forces = &FORCES,
                                               .values = 2,
                                               .cutoffs = 2,
                                               .mix = pt_lennard_jones_mix,
                                               .prepare = prepare,
                                               .tail = pt_lennard_jones_tail};
#endif
