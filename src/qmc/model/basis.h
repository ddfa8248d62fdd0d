/* Builds atomic orbitals from a basis set as chemists give it. All calls are local. */
#pragma once

#include "qmc/model/system.h"

/* Which angular parts a group has, and in what order. */
typedef enum {
  QMC_AS_GAUSSIAN,
  QMC_AS_PYSCF,
  QMC_BY_RISING_M,
  QMC_ONE_M,
  QMC_CARTESIAN
} qmc_expansion;

enum { QMC_HIGHEST_CARTESIAN_L = 4 };

typedef struct {
  double exponent, contraction;
  int32_t node; /* Slater's n */
} qmc_radial;

typedef struct {
  int32_t species, l, m;
  qmc_expansion expansion;
  bool negates_odd_m, is_normalised, is_slater;
  int64_t radial_count;
  const qmc_radial *radials;
} qmc_basis_group;

typedef struct {
  int64_t group_count;
  const qmc_basis_group *groups;
  const int32_t *ion_order; /* functions are numbered by these ions, then by group */
} qmc_basis;

int64_t pt_qmc_basis_size(const qmc_system *system, const qmc_basis *basis);

/* `coefficients` has a row of that size for each orbital. NULL means the identity. */
pt_status pt_qmc_atomic_orbitals(pt_arena *arena, const qmc_system *system, const qmc_basis *basis,
                                 const double *coefficients, qmc_orbitals *orbitals);
