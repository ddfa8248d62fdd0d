/* Both generators against published values, and against what lmp draws. */
#include "numeric/random.h"

#include "md/model/stream.h"
#include "support/harness.h"

/* The known answers that come with Random123, for philox4x32 with 10 rounds. */
TEST(noise_is_philox) {
  static const struct {
    uint64_t seed, who, when;
    uint32_t words[4];
  } KNOWN[] = {
      {0, 0, 0, {0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}},
      {UINT64_MAX, UINT64_MAX, UINT64_MAX, {0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd}},
      {0x299f31d0a4093822,
       0x85a308d3243f6a88,
       0x0370734413198a2e,
       {0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}}};
  for (size_t trial = 0; trial < PT_COUNT_OF(KNOWN); trial++) {
    const pt_noise noise = pt_noise_of(KNOWN[trial].seed, KNOWN[trial].who, KNOWN[trial].when);
    for (int k = 0; k < 4; k++) {
      const double fraction = (KNOWN[trial].words[k] + 0.5) / 4294967296.0;
      CHECK(noise.at[k] == (fraction < 0.5 ? fraction : fraction - 1));
    }
  }
}

/* Park and Miller's own check: from 1, the 10,000th state is 1043618065. It leads to the 10,002nd.
 */
TEST(a_stream_is_the_minimal_standard) {
  pt_stream_of_numbers stream = {1};
  for (int k = 0; k < 3334; k++) pt_draw_xyz(&stream, false);
  CHECK(stream.state == 1043618065LL * 16807 % INT32_MAX * 16807 % INT32_MAX);
}

static double first_uniform(pt_stream_of_numbers stream) {
  return pt_draw_xyz(&stream, false).at[0];
}

TEST(streams_start_as_in_lmp) {
  CHECK(first_uniform((pt_stream_of_numbers){87287}) == 0.6831402935474833 - 0.5);
  CHECK(first_uniform(pt_stream_at(87287, (pt_xyz){{0, 0, 0}})) == 0.4632199050221685 - 0.5);
  CHECK(first_uniform(pt_stream_at(87287, (pt_xyz){{-1.5, 0.25, 3}})) == 0.24450356338382864 - 0.5);
}

TEST(gaussians_come_in_pairs_across_atoms) {
  enum { COUNT = 600 };
  double *expected = ARRAY(double, COUNT);
  int64_t state = 87287;
  for (int count = 0; count < COUNT;) {
    double point[2];
    for (int k = 0; k < 2; k++) {
      state = state * 16807 % INT32_MAX;
      point[k] = 2 * ((double)state * (1.0 / INT32_MAX)) - 1;
    }
    const double q = point[0] * point[0] + point[1] * point[1];
    for (int k = 1; k >= 0 && q < 1; k--) expected[count++] = point[k] * sqrt(-2 * log(q) / q);
  }
  pt_stream_of_numbers stream = {87287};
  for (int at = 0; at < COUNT; at += 3) {
    const pt_xyz drawn = pt_draw_xyz(&stream, true);
    for (int k = 0; k < 3; k++) CHECK(drawn.at[k] == expected[at + k]);
  }
}
