/* angle_style cosine; angle_coeff TYPE K. E = K (1 + cos theta) */
#include "md/bonded/bonded.h"

static inline pt_bonded_term term(const double *values, double cosine, bool energy) {
  return (pt_bonded_term){values[0], energy ? values[0] * (1 + cosine) : 0};
}

#define KERNEL angle_cosine_forces
#include "md/bonded/angle_loop.h"

const pt_bonded_style PT_ANGLE_COSINE = {"cosine", 1, KERNEL};
