/* pair_style lj/cut CUTOFF; pair_coeff I J EPSILON SIGMA [CUTOFF] */
#include "md/md.h"
#include "md/pairs/lennard_jones.h"

typedef struct {
  double cutoff2;
  pt_lennard_jones lj;
} coefficients;

static inline pt_pair_term term(const coefficients *c, const double *tables, pt_pair pair) {
  (void)tables;
  return pt_lennard_jones_term(&c->lj, pair.inverse2, pair.weight);
}

enum { READS_VALUES = false };
#define KERNEL pt_lj_cut_forces
#include "md/pairs/loops.h"

#if !PT_IS_FOR_A_UNIT
static void prepare(const pt_md *md, const pt_pair_entry *entry, void *out) {
  *(coefficients *)out = (coefficients){entry->cutoffs[0] * entry->cutoffs[0],
                                        pt_lennard_jones_of(entry, md->pair.shift)};
}

const pt_pair_style PT_PAIR_LJ_CUT = {.name = "lj/cut",
                                      .coefficient_size = sizeof(coefficients),
                                      .forces = &FORCES,
                                      .values = 2,
                                      .cutoffs = 1,
                                      .mix = pt_lennard_jones_mix,
                                      .prepare = prepare,
                                      .tail = pt_lennard_jones_tail};
#endif
