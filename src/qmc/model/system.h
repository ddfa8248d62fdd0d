/* Particles, wave function and Hamiltonian, as plain arrays that kernels read. */
#pragma once

#include "device/buffer.h"
#include "qmc/model/ewald.h"
#include "qmc/model/jastrow.h"
#include "qmc/model/orbitals.h"
#include "qmc/model/quadrature.h"

enum { QMC_SPINS = 2, QMC_CHANNELS = 6, QMC_MOST_PARTICLES = 1 << 14 };

/* A channel holds r V_l(r) + Z from `origin` on, and has no intervals if it is absent. */
typedef struct {
  double origin;
  qmc_cubic values;
} qmc_channel;

typedef struct {
  int32_t first, end; /* its ions */
  double charge;
  qmc_channel local;
  qmc_channel channels[QMC_CHANNELS]; /* the others, by l */
  int32_t channel_end;                /* past the highest of those; 0 if none */
  double cutoff;                      /* of those */
  qmc_quadrature rule;
} qmc_species;

typedef struct {
  qmc_cell cell;
  bool has_walls;     /* of a cell that is not periodic, which no electron may leave */
  double walls[3][3]; /* the duals of its vectors */
  int32_t electrons, first[QMC_SPINS + 1]; /* of each spin */
  double inverse_masses[QMC_SPINS];
  int32_t ions, species_count;
  double *ion_positions; /* sorted by species */
  qmc_species *species;

  qmc_orbitals orbitals[QMC_SPINS];
  int32_t term_count, coefficient_count;
  qmc_term *terms;

  bool electrons_repel, ions_attract;
  qmc_ewald ewald;
  double ion_energy;

  /* Set by pt_qmc_system_finish. */
  bool has_bodies[3], is_nonlocal;
  int32_t most_spheres; /* of pseudopotentials that one electron can be in */
} qmc_system;

/* Local. Derives the rest, once all that the input gives is there. */
pt_status pt_qmc_system_finish(pt_arena *arena, qmc_system *system, bool ions_repel);

/* A system where a part's kernels run. Starts as {0}. */
typedef struct {
  const qmc_system *system;
  pt_list buffers;
} qmc_system_copy;

/* Local. On the host it is the original. */
pt_status pt_qmc_system_copy(const qmc_system *system, const pt_place *place,
                             qmc_system_copy *copy);
void pt_qmc_system_copy_destroy(qmc_system_copy *copy);
