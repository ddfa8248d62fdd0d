/* Makes a `real` one `number`, which is a float if QMC_IN_SINGLE is defined. On the host, the
 * compiler then vectorises along rows. */
#pragma once

#include "device/real.h"
#include "qmc/batch/kernels.h"

#ifdef QMC_IN_SINGLE
typedef float number;
#define IN_PRECISION(name) name##_in_single
#define mad fmaf
#define root sqrtf
#define magnitude fabsf
#define ROUNDER 0x1.8p23F
#else
typedef double number;
#define IN_PRECISION(name) name##_in_double
#define mad fma
#define root sqrt
#define magnitude fabs
#define ROUNDER PT_ROUNDER
#endif

typedef number real;
typedef int truth;

typedef struct {
  real v;
} slot;

typedef struct {
  real at[4];
} record;

#define LANE(value, k) (value)
#define EACH_LANE(k) for (int(k) = 0; (k) < 1; (k)++)

PT_INLINE real real_of(number value) { return value; }
PT_INLINE real pick(truth which, real yes, real no) { return which ? yes : no; }

#include "qmc/engine/one_lane.h"

#include "qmc/engine/pairs.h"

/* Defines a kernel that calls `item(&b, k)` for each k below `count`. Device code is named after
 * its function, so those of the two precisions must differ. */
#if PT_REAL_LANES == 1
#define PT_PER_UNIT(name) name##_device
#define LAUNCH_(count, call) PT_FOR(exec, k, count, call;)
#else
#define LAUNCH_(count, call)                                                                       \
  (void)exec;                                                                                      \
  for (int64_t k = 0, end = (count); k < end; k++) call
#endif
#define KERNEL(item, count)                                                                        \
  static void IN_PRECISION(item)(const pt_exec *exec, qmc_launch b) { LAUNCH_(count, item(&b, k)); }

PT_INLINE points electrons_of(const qmc_launch *b, int64_t walker) {
  return (points){(slot *)b->positions + 3 * walker * b->electrons, b->electrons};
}

PT_INLINE points points_from(points all, int64_t first) {
  return (points){all.x + first, all.stride};
}

PT_INLINE int32_t piece_from(int64_t first, int64_t end) {
  return (int32_t)(end - first < QMC_ROW_PIECE ? end - first : QMC_ROW_PIECE);
}

PT_INLINE void give_point(double *out, point p) {
  out[0] = (double)p.x, out[1] = (double)p.y, out[2] = (double)p.z;
}
