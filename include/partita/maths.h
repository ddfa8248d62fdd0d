/* Elementary functions for kernels. They use only operations that every processor rounds alike, so
 * a host and a GPU give the same bits, which their own maths libraries do not. Each is within two
 * units in the last place of the true value.
 *
 * UNSTABLE, as partita/kernel.h is. */
#pragma once

#include <math.h>
#include <stdint.h>

/** The natural logarithm of a positive number that is finite and not subnormal. */
static inline double pt_log(double x) {
  union {
    double value;
    uint64_t bits;
  } m = {x};
  /* x = m 2^e with m near 1, and log m = 2 atanh s. */
  const int32_t e = (int32_t)((int64_t)(m.bits - 0x3fe6a09e667f3bcdU) >> 52);
  m.bits -= (uint64_t)e << 52;
  const double f = m.value - 1, s = f / (2 + f), z = s * s;
  const double high = 2.0 / 13 + z * (2.0 / 15 + z * (2.0 / 17 + z * (2.0 / 19 + z * (2.0 / 21))));
  const double rest =
      z * (2.0 / 3 + z * (2.0 / 5 + z * (2.0 / 7 + z * (2.0 / 9 + z * (2.0 / 11 + z * high)))));
  return e * 0x1.62e42feep-1 + (f - (s * (f - rest) - e * 0x1.a39ef35793c76p-33));
}

typedef struct {
  double sin, cos;
} pt_sine_and_cosine;

/** For angles below a million in size. */
static inline pt_sine_and_cosine pt_sincos(double angle) {
  const double turns = (angle * 0x1.45f306dc9c883p-1 + 0x1.8p52) - 0x1.8p52; /* quarter turns */
  const double high = angle - turns * 0x1.921fb544p0, low = turns * 0x1.0b4611a6p-34; /* exact */
  const double rough = high - low;
  const double r = rough + (((high - rough) - low) - turns * 0x1.3198a2e037073p-69);
  const double z = r * r;
  double odd = 1 / 355687428096000.0, even = 1 / 20922789888000.0; /* Taylor's series */
  odd = odd * z - 1 / 1307674368000.0, even = even * z - 1 / 87178291200.0;
  odd = odd * z + 1 / 6227020800.0, even = even * z + 1 / 479001600.0;
  odd = odd * z - 1 / 39916800.0, even = even * z - 1 / 3628800.0;
  odd = odd * z + 1 / 362880.0, even = even * z + 1 / 40320.0;
  odd = odd * z - 1 / 5040.0, even = even * z - 1 / 720.0;
  odd = odd * z + 1 / 120.0, even = even * z + 1 / 24.0;
  const double s = r + r * z * (odd * z - 1 / 6.0), c = 1 + z * (even * z - 0.5);
  const int32_t quadrant = (int32_t)turns;
  const double sine = quadrant & 1 ? c : s, cosine = quadrant & 1 ? -s : c;
  const pt_sine_and_cosine both = {quadrant & 2 ? -sine : sine, quadrant & 2 ? -cosine : cosine};
  return both;
}

/* Taylor's series for asin(x) - x, where x * x = z is at most 1/4. */
static inline double pt_asin_excess_(double x, double z) {
  double sum = 8061900920775.0 / 3448068464705536;
  sum = (sum * z + 514589420475.0 / 206708186021888) * z + 17534158031.0 / 6597069766656;
  sum = (sum * z + 67282234305.0 / 23639499997184) * z + 34461632205.0 / 11269994184704;
  sum = (sum * z + 1472719325.0 / 446676598784) * z + 2268783825.0 / 635655159808;
  sum = (sum * z + 116680311.0 / 30064771072) * z + 100180065.0 / 23622320128;
  sum = (sum * z + 9694845.0 / 2080374784) * z + 5014575.0 / 973078528;
  sum = (sum * z + 1300075.0 / 226492416) * z + 676039.0 / 104857600;
  sum = (sum * z + 88179.0 / 12058624) * z + 46189.0 / 5505024;
  sum = (sum * z + 12155.0 / 1245184) * z + 6435.0 / 557056;
  sum = (sum * z + 143.0 / 10240) * z + 231.0 / 13312;
  sum = (sum * z + 63.0 / 2816) * z + 35.0 / 1152;
  sum = (sum * z + 5.0 / 112) * z + 3.0 / 40;
  return x * z * (sum * z + 1.0 / 6);
}

/** For x from -1 to 1. */
static inline double pt_acos(double x) {
  const double right_angle = 0x1.921fb54442d18p0, its_error = 0x1.1a62633145c07p-54;
  if (x >= -0.5 && x <= 0.5) return right_angle - (x + (pt_asin_excess_(x, x * x) - its_error));
  const double z = 0.5 * (x > 0 ? 1 - x : 1 + x), s = sqrt(z), half = s + pt_asin_excess_(s, z);
  return 2 * (x > 0 ? half : right_angle - (half - its_error));
}
