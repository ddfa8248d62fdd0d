/* E = 4 epsilon ((sigma / r)^12 - (sigma / r)^6), for the styles that have it. */
#pragma once

#include "md/pairs/pair.h"

typedef struct {
  double force12, force6, energy12, energy6, offset;
} pt_lennard_jones;

static inline pt_pair_term pt_lennard_jones_term(const pt_lennard_jones *c, double inverse2,
                                                 double weight) {
  const double inverse6 = inverse2 * inverse2 * inverse2;
  return (pt_pair_term){weight * inverse2 * inverse6 * (c->force12 * inverse6 - c->force6),
                        weight * (inverse6 * (c->energy12 * inverse6 - c->energy6) - c->offset), 0};
}

/* From the values epsilon and sigma, and the first cutoff. */
pt_lennard_jones pt_lennard_jones_of(const pt_pair_entry *entry, bool shift);
void pt_lennard_jones_mix(pt_mixing rule, const double *first, const double *second, double *mixed);
pt_tail pt_lennard_jones_tail(const pt_pair_entry *entry);
