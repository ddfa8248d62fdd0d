/* Ewald sums, quadrature rules and error bars, against published values and closed forms. */
#include <math.h>

#include "qmc/model/system.h"
#include "qmc/run/estimate.h"
#include "support/harness.h"

static double energy_of(const double lattice[9], qmc_charges charges) {
  qmc_cell cell = {0};
  MUST(pt_qmc_cell_create(lattice, &cell));
  return pt_qmc_coulomb_energy(&cell, &charges);
}

static double wigner_energy(const double lattice[9]) {
  double duals[3][3];
  const double rs = cbrt(3 * fabs(pt_qmc_duals_of(lattice, duals)) / (4 * M_PI));
  return rs * energy_of(lattice, (qmc_charges){1, (double[]){0.3, -9, 4}, (double[]){1}});
}

TEST(madelung_constants) {
  const double cube[] = {1, 0, 0, 0, 1, 0, 0, 0, 1}, skewed_cube[] = {1, 0, 0, 17, 1, 0, -5, 40, 1};
  const double fcc[] = {0, 1, 1, 1, 0, 1, 1, 1, 0}, bcc[] = {-1, 1, 1, 1, -1, 1, 1, 1, -1};
  CHECK(fabs(energy_of(cube, (qmc_charges){1, (double[3]){0}, (double[]){1}}) + 1.4186487397) <
        1e-9);
  CHECK(fabs(wigner_energy(cube) + 0.8800594421) < 1e-9);
  CHECK(fabs(wigner_energy(skewed_cube) + 0.8800594421) < 1e-9);
  CHECK(fabs(wigner_energy(bcc) + 0.8959292557) < 1e-9);
  CHECK(fabs(wigner_energy(fcc) + 0.8958736152) < 1e-9);
  CHECK(fabs(energy_of(fcc, (qmc_charges){2, (double[]){0, 0, 0, 1, 0, 0}, (double[]){1, -1}}) +
             1.7475645946) < 1e-9);
}

TEST(a_long_or_flat_cell_of_a_cubic_lattice_has_its_energy) {
  enum { LENGTH = 40, SIDE = 6 };
  double line[LENGTH][3] = {0}, sheet[SIDE * SIDE][3] = {0}, ones[LENGTH];
  for (int k = 0; k < LENGTH; k++) line[k][1] = k, ones[k] = 1;
  for (int x = 0; x < SIDE; x++)
    for (int z = 0; z < SIDE; z++) sheet[SIDE * x + z][0] = x, sheet[SIDE * x + z][2] = z;
  const double rod = energy_of((double[]){1, 0, 0, 0, LENGTH, 0, 0, 0, 1},
                               (qmc_charges){LENGTH, (double *)line, ones});
  const double slab = energy_of((double[]){SIDE, 0, 0, 0, 1, 0, 0, 0, SIDE},
                                (qmc_charges){SIDE * SIDE, (double *)sheet, ones});
  CHECK(fabs(rod / (double)LENGTH + 1.4186487397) < 1e-8);
  CHECK(fabs(slab / (SIDE * SIDE) + 1.4186487397) < 1e-8);
}

/* The mean of (n . r)^l over the sphere is 1 / (l + 1) for an even l, and else 0. */
TEST(each_rule_is_exact_to_its_degree) {
  static const int POINTS[] = {1, 4, 6, 12, 18, 26, 32, 50}, DEGREES[] = {0, 2, 3, 5, 5, 7, 9, 11};
  const double n[] = {2.0 / 7, -3.0 / 7, 6.0 / 7};
  for (int k = 0; k < QMC_RULES; k++) {
    qmc_quadrature rule = {0};
    pt_qmc_quadrature(k + 1, &rule);
    CHECK(rule.count == POINTS[k]);
    for (int l = 0; l <= DEGREES[k]; l++) {
      double mean = 0;
      for (int q = 0; q < rule.count; q++)
        mean += rule.points[q][3] * pow(qmc_dot(n, rule.points[q]), l);
      CHECK(fabs(mean - (l % 2 ? 0 : 1.0 / (l + 1))) < 1e-14);
    }
  }
}

/* x' = memory x + noise, whose mean over n has the error sigma(noise) / ((1 - memory) sqrt n). */
static pt_qmc_series estimate_chain(int64_t count, double memory, double start) {
  qmc_block *blocks = ARRAY(qmc_block, count);
  pt_qmc_series series = {.blocks = count, .walkers = 1};
  double x = start;
  for (int64_t k = 0; k < count; k++) {
    x = memory * x + sqrt(3) * random_between(-1, 1);
    blocks[k] = (qmc_block){x - 5, (x - 5) * (x - 5) + 1, 2};
  }
  pt_qmc_estimate(blocks, 0, &series);
  return series;
}

TEST(error_bars_allow_for_correlation) {
  enum { COUNT = 20000 };
  for (int k = 0; k < 4; k++) {
    const double memory = 0.3 * k, expected = 1 / ((1 - memory) * sqrt(COUNT));
    const pt_qmc_series found = estimate_chain(COUNT, memory, 0);
    CHECK(found.is_reliable && found.discarded_blocks == 0);
    CHECK(fabs(found.error / expected - 1) < 0.25 && fabs(found.energy + 5) < 4 * expected);
  }
}

TEST(a_transient_is_dropped_and_a_short_run_is_doubted) {
  const pt_qmc_series found = estimate_chain(1000, 0.8, 1000);
  CHECK(found.discarded_blocks > 15 && found.discarded_blocks < 200 &&
        fabs(found.energy + 5) < 0.7);
  CHECK(!estimate_chain(40, 0.99, 0).is_reliable);
  const pt_qmc_series lone = estimate_chain(1, 0, 0);
  CHECK(!lone.is_reliable && fabs(lone.error - 1) < 1e-12);
}
