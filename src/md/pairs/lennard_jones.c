#include "md/pairs/lennard_jones.h"

pt_lennard_jones pt_lennard_jones_of(const pt_pair_entry *entry, bool shift) {
  const double epsilon = entry->values[0], sigma = entry->values[1], cutoff = entry->cutoffs[0];
  const double sigma12 = pow(sigma, 12), sigma6 = pow(sigma, 6);
  pt_lennard_jones c = {48 * epsilon * sigma12, 24 * epsilon * sigma6, 4 * epsilon * sigma12,
                        4 * epsilon * sigma6};
  if (shift && cutoff > 0)
    c.offset = 4 * epsilon * (pow(sigma / cutoff, 12) - pow(sigma / cutoff, 6));
  return c;
}

void pt_lennard_jones_mix(pt_mixing rule, const double *first, const double *second,
                          double *mixed) {
  mixed[0] = sqrt(first[0] * second[0]);
  mixed[1] = pt_mix_lengths(rule, first[1], second[1]);
  if (rule == PT_MIX_SIXTHPOWER && mixed[1] > 0)
    mixed[0] *= pow(first[1] * second[1], 3) / pow(mixed[1], 6);
}

pt_tail pt_lennard_jones_tail(const pt_pair_entry *entry) {
  const double cutoff = entry->cutoffs[0];
  if (cutoff == 0) return (pt_tail){0, 0};
  const double ratio6 = pow(entry->values[1] / cutoff, 6);
  const double common = 8 * M_PI / 9 * entry->values[0] * ratio6 * pow(cutoff, 3);
  return (pt_tail){common * (ratio6 - 3), 2 * common * (2 * ratio6 - 3)};
}
