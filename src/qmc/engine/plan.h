/* What the host tells the walkers' kernel, and where a walker keeps its numbers.
 *
 * Walkers lie in tiles: as many as a vector has lanes, or as a warp has threads. A slot holds one
 * number of each walker of a tile, side by side. All offsets and sizes here count slots. */
#pragma once

#include "device/vector_unit.h"
#include "numeric/random.h"
#include "qmc/model/system.h"

enum { QMC_DEVICE_TILE = PT_HAVE_HOST_DEVICES ? 4 : 32 };

enum {
  QMC_DELAY = 8,        /* moves between two updates of a whole inverse */
  QMC_EWALD_CHUNK = 4,  /* electrons that go into the structure factor together */
  QMC_JOB_SIZE = 6,     /* electron, ion, distance and displacement */
  QMC_MESH_WEIGHTS = 36 /* for three axes, three derivatives and four points */
};

typedef struct {
  /* The state, which starts with all x, all y and all z. */
  int64_t inverses[QMC_SPINS]; /* [electron][orbital] */
  int64_t slopes[QMC_SPINS];   /* [electron][gradient and Laplacian][orbital]; 0 if not kept */
  int64_t state_size;

  /* Scratch, which means nothing between two launches. */
  int64_t pair_row, ion_row;       /* distances, and then x, y and z */
  int64_t ion_distances, powers;   /* for three-body terms */
  int64_t noise, trial;            /* of a sweep; orbitals at one point, with their derivatives */
  int64_t delayed, scaled, pivots; /* of an inverse */
  int64_t orbital_work, ratio_row;
  int64_t phases, structure;                   /* of the Ewald sum */
  int64_t jobs, directions, shares;            /* of the non-local pseudopotentials */
  int64_t offers, stirred;                     /* of T-moves */
  int64_t log_derivatives, energy_derivatives; /* by each Jastrow coefficient */
  int64_t scratch_size;
} qmc_plan;

/* Local. A walker that drifts keeps its orbitals' derivatives, unless they are cheap. */
qmc_plan pt_qmc_plan(const qmc_system *system, bool drifts);

static inline int64_t qmc_phase_table_size(const int32_t highest[3]) {
  return 4L * (highest[0] + highest[1] + highest[2]) + 6;
}

/* Each has its own stream of random numbers. */
typedef enum {
  QMC_FOR_MOVES,
  QMC_FOR_ROTATIONS,
  QMC_FOR_OFFERS,
  QMC_FOR_NEW_OFFERS,
  QMC_FOR_JUMPS,
  QMC_FOR_BRANCHING,
  QMC_FOR_PLACING
} qmc_purpose;

enum { QMC_DRAW_BITS = 28, QMC_MOST_SWEEPS = (1 << QMC_DRAW_BITS) / QMC_MOST_PARTICLES };

static inline pt_noise qmc_noise(uint64_t key, qmc_purpose purpose, uint64_t walker, int64_t step,
                                 int64_t draw) {
  return pt_noise_of(key + purpose, walker, (uint64_t)step << QMC_DRAW_BITS | (uint64_t)draw);
}

typedef enum { QMC_NO_JUMPS, QMC_JUMPS_V0, QMC_JUMPS_V1, QMC_JUMPS_V3 } qmc_jumps;

/* One launch. A step is some sweeps, a measurement and T-moves. */
typedef struct {
  uint64_t key;
  int64_t first_step, steps;
  int32_t sweeps;
  double tau;
  qmc_jumps jumps;
  bool rebuilds, clears_tally; /* before the first step */
  bool limits_moves;           /* to half the cell */
  bool drifts, keeps_sign, measures, differentiates;
} qmc_order;

/* What a walker adds up, step by step. */
typedef enum {
  QMC_ENERGY,
  QMC_ENERGY_SQUARED,
  QMC_KINETIC,
  QMC_AMONG_ELECTRONS,
  QMC_WITH_IONS,
  QMC_NONLOCAL,
  QMC_ACCEPTED,
  QMC_DIFFUSED, /* the squared normal deviates of the accepted moves */
  QMC_PROPOSED, /* those of all moves */
  QMC_TALLIES
} qmc_tally;

/* A part's walkers, where its kernels run. */
typedef struct {
  const qmc_system *system;
  qmc_plan plan;
  int64_t count;
  double *states;
  double *scratch; /* a tile's worth on the host; on a device for all */
  const uint64_t *ids;
  double *tallies;
  /* Of the last step, for each walker: its energy, the derivatives of ln Psi, those of the energy.
   */
  double *derivatives;
} qmc_walkers;

static inline int64_t qmc_derivative_count(const qmc_system *system) {
  return 1 + 2L * system->coefficient_count;
}

typedef struct {
  int32_t tile;
  void (*walk)(const pt_exec *exec, qmc_walkers walkers, qmc_order order);
} qmc_kernels;

PT_DECLARE_PER_UNIT(qmc_kernels, pt_qmc_kernels);
extern const qmc_kernels pt_qmc_kernels_device;
