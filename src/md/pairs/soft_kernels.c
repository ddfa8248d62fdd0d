/* pair_style soft CUTOFF; pair_coeff I J A [CUTOFF]. E = A (1 + cos(pi r / cutoff)) */
#include "md/pairs/pair.h"

typedef struct {
  double cutoff2, height, wavenumber;
} coefficients;

static inline pt_pair_term term(const coefficients *c, const double *tables, pt_pair pair) {
  (void)tables;
  const double r = sqrt(pair.r2), height = pair.weight * c->height;
  const pt_sine_and_cosine wave = pt_sincos(c->wavenumber * r);
  return (pt_pair_term){height * c->wavenumber * wave.sin / (r > 0 ? r : 1),
                        height * (1 + wave.cos), 0};
}

enum { READS_VALUES = false };
#define KERNEL pt_soft_forces
#include "md/pairs/loops.h"

#if !PT_IS_FOR_A_UNIT
static void mix(pt_mixing rule, const double *first, const double *second, double *mixed) {
  (void)rule;
  mixed[0] = sqrt(first[0] * second[0]);
}

static void prepare(const pt_md *md, const pt_pair_entry *entry, void *out) {
  const double cutoff = entry->cutoffs[0];
  (void)md;
  *(coefficients *)out =
      (coefficients){cutoff * cutoff, entry->values[0], cutoff > 0 ? M_PI / cutoff : 0};
}

const pt_pair_style PT_PAIR_SOFT = {.name = "soft",
                                    .coefficient_size = sizeof(coefficients),
                                    .forces = &FORCES,
                                    .values = 1,
                                    .cutoffs = 1,
                                    .adaptable = "a",
                                    .mix = mix,
                                    .prepare = prepare};
#endif
