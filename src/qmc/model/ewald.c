#include "qmc/model/ewald.h"

#include <math.h>
#include <stdlib.h>

#include "base/integers.h"

/* The c of ewald.h: for a walker's energy, and for sums that are taken once. */
static const double FOR_WALKERS = 15, FOR_CONSTANTS = 28;

/* What is taken from 1/x at x = r/R < 1, given y = 1 - x^2: the integral of the window
 * I0(c sqrt(1 - t^2)) from 0 to x, over that up to 1, and over x. */
static double smooth_part(double c, double y) {
  double sum = 1, factor = 1, mean = 1, power = 1;
  for (int m = 1; factor > 1e-17 * sum; m++) {
    factor *= c * c / (4.0 * m * m);
    power *= y;
    mean = (power + 2 * m * mean) / (2 * m + 1);
    sum += factor * mean;
  }
  return sum * c / sinh(c);
}

/* The far part's factor of a wave, or 0 past the cut. */
static double weight_of(const qmc_cell *cell, double c, const double wave[3]) {
  const double square = qmc_dot(wave, wave), left = c * c - square * cell->radius * cell->radius;
  if (left <= 0 || square == 0) return 0;
  return 4 * M_PI / (cell->volume * square) * sinh(sqrt(left)) / sqrt(left) * c / sinh(c);
}

/* The near part's mean over the cell. */
static double background_of(const qmc_cell *cell, double c) {
  return 2 * M_PI * cell->radius * cell->radius * (1 / tanh(c) - 1 / c) / (c * cell->volume);
}

static void structure_factor(const qmc_charges *set, const double wave[3], double factor[2]) {
  factor[0] = factor[1] = 0;
  for (int64_t i = 0; i < set->count; i++) {
    const double angle = qmc_dot(wave, &set->positions[3 * i]);
    factor[0] += set->charges[i] * cos(angle);
    factor[1] += set->charges[i] * sin(angle);
  }
}

static double total_of(const qmc_charges *set) {
  double total = 0;
  for (int32_t i = 0; i < set->count; i++) total += set->charges[i];
  return total;
}

static void find_highest(const qmc_cell *cell, double c, int32_t highest[3]) {
  for (int a = 0; a < 3; a++)
    highest[a] = (int32_t)pt_qmc_cell_highest_index(cell, a, c / cell->radius);
}

static double far_energy(const qmc_cell *cell, const qmc_charges *set) {
  const double c = FOR_CONSTANTS, total = total_of(set);
  double energy = -total * total * background_of(cell, c) / 2;
  int32_t top[3];
  find_highest(cell, c, top);
  for (int32_t h = 0; h <= top[0]; h++) {
    for (int32_t k = h ? -top[1] : 0; k <= top[1]; k++) {
      for (int32_t l = h || k ? -top[2] : 1; l <= top[2]; l++) {
        double wave[3], factor[2];
        pt_qmc_cell_wave(cell, (int32_t[]){h, k, l}, wave);
        const double weight = weight_of(cell, c, wave);
        if (weight == 0) continue;
        structure_factor(set, wave, factor);
        energy += weight * (factor[0] * factor[0] + factor[1] * factor[1]);
      }
    }
  }
  for (int32_t i = 0; i < set->count; i++)
    energy -= set->charges[i] * set->charges[i] * smooth_part(c, 1) / (2 * cell->radius);
  return energy;
}

double pt_qmc_coulomb_energy(const qmc_cell *cell, const qmc_charges *charges) {
  const bool is_open = cell->kind == QMC_OPEN;
  double energy = is_open ? 0 : far_energy(cell, charges);
  for (int64_t i = 0; i < charges->count; i++) {
    for (int64_t j = 0; j < i; j++) {
      const double product = charges->charges[i] * charges->charges[j];
      if (product == 0) continue;
      const double r =
          pt_qmc_cell_distance(cell, &charges->positions[3 * i], &charges->positions[3 * j]);
      const double x = r / cell->radius;
      if (is_open) energy += product / r;
      else if (x < 1)
        energy += product * (1 / r - smooth_part(FOR_CONSTANTS, 1 - x * x) / cell->radius);
    }
  }
  return energy;
}

/* Interpolates at Chebyshev's points. */
static void fit_smooth_part(const qmc_cell *cell, double powers[QMC_SMOOTH_TERMS]) {
  enum { N = QMC_SMOOTH_TERMS };
  double chebyshev[N][N] = {{1}, {0, 1}};
  for (int m = 2; m < N; m++)
    for (int p = 0; p <= m; p++)
      chebyshev[m][p] = (p ? 2 * chebyshev[m - 1][p - 1] : 0) - chebyshev[m - 2][p];
  for (int m = 0; m < N; m++) {
    double share = 0;
    for (int k = 0; k < N; k++) {
      const double angle = M_PI * (k + 0.5) / (double)N;
      share += smooth_part(FOR_WALKERS, (1 - cos(angle)) / 2) * cos(m * angle);
    }
    for (int p = 0; p <= m; p++)
      powers[p] += share * (m ? 2 : 1) / (double)N * chebyshev[m][p] / cell->radius;
  }
}

/* Fills `pairs`, unless it is NULL, and gives the rod's length. Of opposite waves only one counts.
 */
static int32_t fill_rod(const qmc_cell *cell, const qmc_charges *ions, qmc_rod rod,
                        qmc_wave_pair *pairs) {
  int32_t length = 0;
  for (int32_t l = 0; l < rod.length; l++) {
    for (int side = 0; side < (l && (rod.h || rod.k) ? 2 : 1); side++) {
      double wave[3], factor[2];
      pt_qmc_cell_wave(cell, (int32_t[]){rod.h, rod.k, side ? -l : l}, wave);
      const double weight = weight_of(cell, FOR_WALKERS, wave);
      if (weight > 0) length = l + 1;
      if (!pairs) continue;
      structure_factor(ions, wave, factor);
      pairs[l].weights[side] = weight;
      for (int part = 0; part < 2; part++)
        pairs[l].from_ions[side][part] = -2 * weight * factor[part];
    }
  }
  return length;
}

pt_status pt_qmc_ewald_create(pt_arena *arena, const qmc_cell *cell, int32_t electrons,
                              const qmc_charges *ions, qmc_ewald *ewald) {
  *ewald = (qmc_ewald){0};
  fit_smooth_part(cell, ewald->smooth);
  const int32_t *top = ewald->highest;
  find_highest(cell, FOR_WALKERS, ewald->highest);
  PT_PASS(PT_TAKE(arena, ewald->rods, (top[0] + 1L) * (2 * top[1] + 1)));
  for (int32_t h = 0; h <= top[0]; h++) {
    for (int32_t k = h ? -top[1] : 0; k <= top[1]; k++) {
      const qmc_rod rod = {h, k, fill_rod(cell, ions, (qmc_rod){h, k, top[2] + 1}, NULL)};
      if (rod.length) ewald->rods[ewald->rod_count++] = rod;
      ewald->pair_count += rod.length;
    }
  }
  PT_PASS(PT_TAKE(arena, ewald->pairs, ewald->pair_count));
  for (int32_t k = 0, first = 0; k < ewald->rod_count; first += ewald->rods[k++].length)
    fill_rod(cell, ions, ewald->rods[k], &ewald->pairs[first]);

  /* An electron's energy with its own images replaces what the cut sum gives for it. */
  const qmc_charges one = {1, (double[3]){0}, (double[]){1}};
  const double background = background_of(cell, FOR_WALKERS);
  double own = far_energy(cell, &one);
  for (int32_t k = 0; k < ewald->pair_count; k++)
    own -= ewald->pairs[k].weights[0] + ewald->pairs[k].weights[1];
  ewald->among_electrons = electrons * (own - (electrons - 1) * background / 2);
  ewald->with_ions = electrons * total_of(ions) * background;
  return PT_OK;
}
