#include "base/number.h"

#include <stdlib.h>

#include "support/harness.h"

static bool reads_as(const char *text, double expected) {
  pt_span span = pt_span_of(text);
  double value = -12345;
  return pt_take_real(&span, &value) && pt_ends_word(span) && same_bits(value, expected);
}

TEST(reals_round_as_strtod_does) {
  char text[128];
  for (int trial = 0; trial < 200000; trial++) {
    const double value = ldexp(random_between(-1, 1), (int)random_below(trial % 4 ? 200 : 2000) -
                                                          (trial % 4 ? 100 : 1000));
    const int digits = (int)random_below(23);
    snprintf(text, sizeof text, trial % 3 == 0 && fabs(value) < 1e30 ? "%.*f" : "%.*e", digits,
             value);
    CHECK(reads_as(text, strtod(text, NULL)));
  }
}

TEST(halfway_cases_round_to_even) {
  char text[64];
  for (int trial = 0; trial < 20000; trial++) {
    /* (2k + 1) / 8, with 2k + 1 of 54 bits, lies midway between two doubles. */
    const uint64_t odd = random_bits() >> 11 | (uint64_t)1 << 53 | 1;
    snprintf(text, sizeof text, "%" PRIu64 "e-3", odd * 125 + trial % 3 - 1);
    CHECK(reads_as(text, strtod(text, NULL)));
  }
}

TEST(spellings_of_real_files_are_read) {
  CHECK(reads_as("1.0D+03", 1000));
  CHECK(reads_as("\t+.5d-1 7", 0.05));
  CHECK(reads_as("5.", 5));
  CHECK(reads_as("-0", -0.0));
  CHECK(reads_as("0e999999999999", 0));
  CHECK(reads_as("0.40000000000000000000000000000D-199", 4e-200));
  CHECK(reads_as("4.9406564584124654e-324", 0x1p-1074));
  CHECK(reads_as("1e999", INFINITY));
  CHECK(reads_as("-Infinity", -INFINITY));
}

TEST(other_words_are_left_in_place) {
  const char *const words[] = {"",     ".",  "-",     "- 1",  "1,5", "1e",  "1e+",
                               "1e 5", "e5", "1.2.3", "0x10", "1f",  "--1", "1.1234567:"};
  for (size_t k = 0; k < PT_COUNT_OF(words); k++) {
    pt_span span = pt_span_of(words[k]);
    CHECK(!pt_take_real(&span, &(double){0}));
    CHECK(!pt_take_integer(&span, &(int64_t){0}));
    CHECK(span.begin == words[k]);
  }
}

TEST(integers_do_not_wrap_around) {
  int64_t value = 0;
  pt_span span = pt_span_of(" +0009223372036854775807 -12 9223372036854775808");
  CHECK(pt_take_integer(&span, &value) && value == INT64_MAX);
  CHECK(pt_take_integer(&span, &value) && value == -12);
  CHECK(!pt_take_integer(&span, &value));
  span = pt_span_of("18446744073709551617");
  CHECK(!pt_take_integer(&span, &value));
}
