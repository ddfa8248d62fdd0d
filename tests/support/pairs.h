/* Random walkers in a batch, and their distances by brute force. */
#pragma once

#include <math.h>
#include <partita/qmc_batch.h>

#include "support/harness.h"

enum { WALKERS = 5, ELECTRONS = 37, UP = 20, IONS = 35, CELLS = 3, SETTINGS = 2 * CELLS };

typedef struct {
  pt_qmc_batch *batch;
  bool is_single;
  const double (*cell)[3]; /* or NULL */
  double tolerance;
  double positions[WALKERS][ELECTRONS][3], ions[IONS][3];
} gathering;

static inline void randomise(double *numbers, int64_t count, double size) {
  for (int64_t k = 0; k < count; k++) numbers[k] = random_between(-size, size);
}

/* Open, cubic and skewed cells, in double and then in single precision. */
static inline gathering *gather(pt_context *ctx, int setting) {
  static const double BASES[][3][3] = {{{5, 0, 0}, {0, 5, 0}, {0, 0, 5}},
                                       {{5, 0.3, 0}, {2.4, 4.5, 0.2}, {-1.9, 2, 5.5}}};
  gathering *g = ARRAY(gathering, 1);
  g->is_single = setting >= CELLS, g->tolerance = g->is_single ? 2e-5 : 1e-12;
  g->cell = setting % CELLS ? BASES[setting % CELLS - 1] : NULL;
  double lattice[3][3] = {0}; /* the batch gets a bad basis of the skewed cell */
  for (int x = 0; x < 3 && g->cell; x++) {
    const int shear = setting % CELLS - 1;
    lattice[0][x] = g->cell[0][x] + 3 * shear * g->cell[1][x];
    lattice[1][x] = g->cell[1][x];
    lattice[2][x] = g->cell[2][x] - 7 * shear * lattice[0][x];
  }
  randomise((double *)g->positions, 3L * WALKERS * ELECTRONS, 3.5);
  randomise((double *)g->ions, 3L * IONS, 3.5);
  MUST(pt_qmc_batch_create(ctx,
                           &PT_QMC_BATCH_OPTIONS(WALKERS, ELECTRONS, IONS, (double *)g->ions,
                                                 g->cell ? (double *)lattice : NULL, g->is_single),
                           &g->batch));
  MUST(pt_qmc_set_positions(g->batch, (double *)g->positions));
  return g;
}

/* Gives its length. */
static inline double shortest(const gathering *g, const double from[3], const double to[3],
                              double best[3]) {
  const int reach = g->cell ? 3 : 0, side = 2 * reach + 1;
  double least = INFINITY;
  best[0] = best[1] = best[2] = NAN;
  for (int image = 0; image < side * side * side; image++) {
    const int n[] = {image % side - reach, image / side % side - reach,
                     image / side / side - reach};
    double d[3], square = 0;
    for (int x = 0; x < 3; x++) {
      d[x] = to[x] - from[x];
      if (g->cell) d[x] += n[0] * g->cell[0][x] + n[1] * g->cell[1][x] + n[2] * g->cell[2][x];
      square += d[x] * d[x];
    }
    if (square < least) least = square, memcpy(best, d, sizeof d);
  }
  return sqrt(least);
}

static inline bool is_near(double found, double expected, double tolerance) {
  return fabs(found - expected) <= tolerance * (1 + fabs(expected));
}
