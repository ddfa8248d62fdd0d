/* bond_style harmonic; bond_coeff TYPE K R0. E = K (r - R0)^2 */
#include "md/bonded/bonded.h"

static inline pt_bonded_term term(const double *values, double r2, bool energy) {
  const double r = sqrt(r2), stretch = r - values[1], pull = values[0] * stretch;
  return (pt_bonded_term){r > 0 ? -2 * pull / r : 0, energy ? pull * stretch : 0};
}

#define KERNEL pt_bond_harmonic_forces
#include "md/bonded/bond_loop.h"

#if !PT_IS_FOR_A_UNIT
const pt_bonded_style PT_BOND_HARMONIC = {"harmonic", 2, KERNEL};
#endif
