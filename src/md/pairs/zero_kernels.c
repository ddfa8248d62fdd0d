/* pair_style zero CUTOFF; pair_coeff I J [CUTOFF]. No force, but lists for analysis. */
#include "md/md.h"

typedef struct {
  double cutoff2;
} coefficients;

static inline pt_pair_term term(const coefficients *c, const double *tables, pt_pair pair) {
  (void)c, (void)tables, (void)pair;
  return (pt_pair_term){0, 0, 0};
}

enum { READS_VALUES = false };
#define KERNEL pt_zero_forces
#include "md/pairs/loops.h"

#if !PT_IS_FOR_A_UNIT
static void prepare(const pt_md *md, const pt_pair_entry *entry, void *out) {
  (void)md;
  *(coefficients *)out = (coefficients){entry->cutoffs[0] * entry->cutoffs[0]};
}

const pt_pair_style PT_PAIR_ZERO = {.name = "zero",
                                    .coefficient_size = sizeof(coefficients),
                                    .forces = &FORCES,
                                    .cutoffs = 1,
                                    .options = "{ nocoeff | full }",
                                    .prepare = prepare};
#endif
