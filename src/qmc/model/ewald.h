/* The periodic Coulomb potential, which averages to zero over the cell, in two parts.
 *
 * The split is by Kaiser's window and not by a Gaussian. The near part is then exactly zero from
 * the Wigner-Seitz radius R on, so one image is enough, and the error of stopping at |G| = c / R
 * falls as exp(-c), where a Gaussian's falls as exp(-c / 2). */
#pragma once

#include "base/arena.h"
#include "qmc/model/cell.h"

enum { QMC_SMOOTH_TERMS = 14 };

/* The waves (h, k, l) for l from -length + 1 to length - 1. */
typedef struct {
  int32_t h, k, length;
} qmc_rod;

/* The waves l and -l of a rod. */
typedef struct {
  double weights[2];      /* of the electrons' squared structure factor */
  double from_ions[2][2]; /* of its real and imaginary parts */
} qmc_wave_pair;

/* Starts as {0}, which is for open space. */
typedef struct {
  double smooth[QMC_SMOOTH_TERMS]; /* the near part is 1/r less this, in powers of 2 (r/R)^2 - 1 */
  int32_t highest[3], rod_count, pair_count;
  qmc_rod *rods;
  qmc_wave_pair *pairs;
  double among_electrons, with_ions; /* the parts of the energies that no position changes */
} qmc_ewald;

typedef struct {
  int32_t count;
  const double *positions, *charges;
} qmc_charges;

/* Local. For electrons of charge -1 in a periodic cell. */
pt_status pt_qmc_ewald_create(pt_arena *arena, const qmc_cell *cell, int32_t electrons,
                              const qmc_charges *ions, qmc_ewald *ewald);

/* Local. The energy of fixed charges in any cell, to about 1e-10 of its terms. */
double pt_qmc_coulomb_energy(const qmc_cell *cell, const qmc_charges *charges);
