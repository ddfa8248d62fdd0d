/* angle_style harmonic; angle_coeff TYPE K DEGREES. E = K (theta - theta0)^2 */
#include "md/bonded/bonded.h"

static inline pt_bonded_term term(const double *values, double cosine, bool energy) {
  const double excess = pt_acos(cosine) - values[1] * (M_PI / 180), torque = values[0] * excess;
  const double sine = sqrt(1 - cosine * cosine);
  /* A straight angle has no direction to bend in; lmp has the same floor. */
  return (pt_bonded_term){-2 * torque / (sine > 0.001 ? sine : 0.001),
                          energy ? torque * excess : 0};
}

#define KERNEL angle_harmonic_forces
#include "md/bonded/angle_loop.h"

const pt_bonded_style PT_ANGLE_HARMONIC = {"harmonic", 2, KERNEL};
