#include <partita/exact.h>

#include <float.h>

#include "support/harness.h"

static double sum_of(int count, const double *terms) {
  pt_exact sum = {0};
  for (int k = 0; k < count; k++) pt_exact_add(&sum, terms[k]);
  return pt_exact_round(sum);
}
#define SUM(...) sum_of(sizeof((double[]){__VA_ARGS__}) / sizeof(double), (double[]){__VA_ARGS__})

static double any_finite_double(void) {
  return ldexp(random_between(-1, 1), (int)random_below(2098) - 1074);
}

TEST(two_terms_round_as_the_hardware_does) {
  for (int trial = 0; trial < 100000; trial++) {
    const double a = any_finite_double();
    const double b =
        trial % 2 ? any_finite_double() : ldexp(a * random_between(-1, 1), -(trial % 120));
    CHECK(same_bits(SUM(a, b), a + b + 0.0));
  }
}

TEST(many_terms_match_integer_arithmetic) {
  for (int trial = 0; trial < 300; trial++) {
    const int scale = (int)random_below(1800) - 1000;
    __int128 whole = 0;
    pt_exact sum = {0};
    for (int k = 0; k < 200; k++) {
      const int64_t mantissa = (int64_t)random_bits() >> 11;
      const int shift = (int)random_below(60);
      whole += mantissa * ((__int128)1 << shift);
      pt_exact_add(&sum, ldexp((double)mantissa, shift + scale));
    }
    CHECK(pt_exact_round(sum) == ldexp((double)whole, scale));
  }
}

TEST(cancellation_and_ties_are_exact) {
  CHECK(SUM(1e308, 1e308, DBL_TRUE_MIN, -1e308, -1e308) == DBL_TRUE_MIN);
  CHECK(SUM(1, 0x1p-53) == 1);
  CHECK(SUM(1, 0x1p-53, 0x1p-1000) == 1 + 0x1p-52);
  CHECK(SUM(-1, -0x1p-53, -0x1p-1000) == -1 - 0x1p-52);
  CHECK(SUM(1 + 0x1p-52, 0x1p-53, -0x1p-1000) == 1 + 0x1p-52);
  CHECK(same_bits(SUM(-0.0), 0.0));
}

TEST(what_is_not_finite_stays_so) {
  CHECK(isnan(SUM(1, NAN)));
  CHECK(isnan(SUM(INFINITY, -INFINITY)));
  CHECK(SUM(-DBL_MAX, -DBL_MAX) == -INFINITY);
}
