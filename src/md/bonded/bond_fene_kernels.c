/* bond_style fene; bond_coeff TYPE K R0 EPSILON SIGMA.
 * E = -K R0^2 log(1 - (r / R0)^2) / 2, plus the repulsive part of Lennard-Jones */
#include "md/bonded/bonded.h"

#define CUBE_ROOT_OF_2 1.2599210498948732

static inline pt_bonded_term term(const double *values, double r2, bool energy) {
  const double k = values[0], limit2 = values[1] * values[1], sigma2 = values[3] * values[3];
  const double epsilon = r2 < CUBE_ROOT_OF_2 * sigma2 ? values[2] : 0;
  /* As in lmp, the spring stops stiffening near its limit, and breaks at twice that length. */
  const double slack = limit2 - r2 > 0.1 * limit2 ? limit2 - r2
                       : r2 < 4 * limit2          ? 0.1 * limit2
                                                  : NAN;
  const double inverse = 1 / (slack * r2), inverse2 = inverse * slack; /* one division for both */
  const double ratio2 = sigma2 * inverse2, ratio6 = ratio2 * ratio2 * ratio2;
  return (pt_bonded_term){48 * epsilon * ratio6 * (ratio6 - 0.5) * inverse2 -
                              k * limit2 * (inverse * r2),
                          energy ? 4 * epsilon * ratio6 * (ratio6 - 1) + epsilon -
                                       0.5 * k * limit2 * pt_log(slack / limit2)
                                 : 0};
}

#define KERNEL pt_bond_fene_forces
#include "md/bonded/bond_loop.h"

#if !PT_IS_FOR_A_UNIT
const pt_bonded_style PT_BOND_FENE = {"fene", 4, KERNEL};
#endif
