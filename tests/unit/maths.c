/* The kernels' elementary functions against the C library's in long double, and fixed point. */
#include <partita/maths.h>

#include "device/real.h"
#include "numeric/fixed.h"
#include "support/harness.h"

enum { TRIALS = 100000 };

static bool within_two_units(double value, long double truth) {
  if (truth == 0) return value == 0;
  return fabsl(value - truth) <= ldexpl(2, ilogbl(truth) - 52);
}

/* Of either sign, and of any size from 2^-50 to 1/2. */
static double random_small(void) {
  const int exponent = -1 - (int)random_below(50);
  return ldexp(random_between(-1, 1), exponent);
}

TEST(the_logarithm_is_within_two_units) {
  for (int trial = 0; trial < TRIALS; trial++) {
    const int exponent = (int)random_below(2046) - 1022;
    const double x = random_between(1, 2), near_one = 1 + random_small();
    const double cases[] = {ldexp(x, exponent), x, x / 2, near_one, near_one * M_SQRT2};
    for (size_t k = 0; k < PT_COUNT_OF(cases); k++)
      CHECK(within_two_units(pt_log(cases[k]), logl(cases[k])));
  }
  CHECK(pt_log(1) == 0);
}

TEST(sine_and_cosine_are_within_two_units) {
  for (int trial = 0; trial < TRIALS; trial++) {
    const double x = random_between(-1, 1), near_a_zero = (double)random_below(600000) * M_PI_2;
    const double cases[] = {7 * x, 1e6 * x, random_small(), near_a_zero};
    for (size_t k = 0; k < PT_COUNT_OF(cases); k++) {
      const pt_sine_and_cosine both = pt_sincos(cases[k]);
      CHECK(within_two_units(both.sin, sinl(cases[k])));
      CHECK(within_two_units(both.cos, cosl(cases[k])));
    }
  }
}

TEST(the_arc_cosine_is_within_two_units) {
  for (int trial = 0; trial < TRIALS; trial++) {
    const double small = random_small();
    const double cases[] = {random_between(-1, 1), small,       1 - fabs(small),
                            fabs(small) - 1,       0.5 + small, small - 0.5};
    for (size_t k = 0; k < PT_COUNT_OF(cases); k++)
      CHECK(within_two_units(pt_acos(cases[k]), acosl(cases[k])));
  }
  CHECK(pt_acos(1) == 0 && pt_acos(0) == M_PI_2 && pt_acos(-1) == M_PI);
}

TEST(the_exponential_is_within_two_units_and_clipped) {
  for (int trial = 0; trial < TRIALS; trial++) {
    const double cases[] = {random_between(-700, 700), random_between(-2, 2), random_small()};
    for (size_t k = 0; k < PT_COUNT_OF(cases); k++)
      CHECK(within_two_units(pt_real_exp(cases[k]), expl(cases[k])));
  }
  CHECK(pt_real_exp(0) == 1 && isnan(pt_real_exp(NAN)));
  CHECK(pt_real_exp(INFINITY) == pt_real_exp(700) && pt_real_exp(-1e300) == pt_real_exp(-700));
}

TEST(a_reals_logarithm_takes_any_number) {
  for (int trial = 0; trial < TRIALS; trial++) {
    const int exponent = (int)random_below(2046) - 1022;
    const double cases[] = {ldexp(random_between(1, 2), exponent), random_between(0.5, 2),
                            1 + random_small()};
    for (size_t k = 0; k < PT_COUNT_OF(cases); k++)
      CHECK(within_two_units(pt_real_log(cases[k]), logl(cases[k])));
  }
  CHECK(pt_real_log(0) == -INFINITY && pt_real_log(INFINITY) == INFINITY);
  CHECK(isnan(pt_real_log(-1)) && isnan(pt_real_log(NAN)));
}

TEST(a_powers_error_grows_only_with_its_logarithm) {
  for (int trial = 0; trial < TRIALS; trial++) {
    const double x = exp(random_between(-20, 20)), y = random_between(-30, 30);
    const double units = 2 + 3 * fabs(y * log(x));
    CHECK(fabsl(pt_real_pow(x, y) / powl(x, y) - 1) <= units * 0x1p-52);
  }
  CHECK(fabs(pt_real_pow(-2, 3) + 8) < 1e-14 && fabs(pt_real_pow(-2, -2) - 0.25) < 1e-15);
  CHECK(isnan(pt_real_pow(-2, 0.5)) && pt_real_pow(0, 2.5) == 0 && pt_real_pow(0, 0) == 1);
}

TEST(the_arc_sine_is_within_four_units) {
  for (int trial = 0; trial < TRIALS; trial++) {
    const double small = random_small();
    const double cases[] = {random_between(-1, 1), small, 1 - fabs(small), small - 0.5};
    for (size_t k = 0; k < PT_COUNT_OF(cases); k++)
      CHECK(fabsl(pt_real_asin(cases[k]) - asinl(cases[k])) <= 0x1p-50 * fabsl(asinl(cases[k])));
  }
  CHECK(pt_real_asin(1) == M_PI_2 && isnan(pt_real_asin(1.5)));
}

TEST(the_floor_is_exact_and_a_huge_angle_is_nan) {
  for (int trial = 0; trial < TRIALS; trial++) {
    const int exponent = (int)random_below(60);
    const double x = ldexp(random_between(-1, 1), exponent);
    CHECK(pt_real_floor(x) == floor(x) && pt_real_floor(rint(x)) == rint(x));
  }
  CHECK(isnan(pt_real_sin(1e300)) && isnan(pt_real_cos(INFINITY)) && pt_real_cos(0) == 1);
}

TEST(fixed_point_rounds_to_even_and_splits_exactly) {
  for (int trial = 0; trial < TRIALS; trial++) {
    const double x = trial % 2 ? ldexp(random_small(), 51) : (double)random_below(99) - 49.5;
    CHECK((int64_t)pt_fixed(x) == llrint(x));
    CHECK(pt_fixed(x) + pt_fixed(-x) == 0);
    const int64_t sum = (int64_t)random_bits();
    CHECK((int64_t)pt_fixed_high(sum) + (int64_t)pt_fixed_low(sum) == sum);
  }
}

TEST(sizes_are_ordered_with_nan_on_top) {
  const double rising[] = {-0.0, 1e-320, -1e-300, 1, -1.5, 1e300, -INFINITY, NAN};
  for (size_t k = 1; k < PT_COUNT_OF(rising); k++)
    CHECK(pt_size_of(rising[k - 1]) < pt_size_of(rising[k]));
}

TEST(a_scale_gives_the_largest_term_48_bits) {
  for (int trial = 0; trial < 1000; trial++) {
    const int exponent = (int)random_below(1300) - 400, drift = (int)random_below(17) - 8;
    const double largest = ldexp(random_between(1, 2), exponent);
    double scale = 1;
    pt_fixed_rescale(&scale, largest, true);
    CHECK(largest * scale >= 0x1p47 && largest * scale < 0x1p48);

    double strict = ldexp(scale, drift), lenient = strict;
    const double scaled = largest * strict;
    CHECK(pt_fixed_rescale(&strict, largest, true) == (drift == 0));
    if (pt_fixed_rescale(&lenient, largest, false)) CHECK(scaled < 0x1p51 && scaled >= 0x1p43);
    else CHECK(drift != 0);
    CHECK(strict == scale && lenient == scale);
    CHECK(pt_fixed_rescale(&strict, 0, true) && strict == scale);
  }
}
