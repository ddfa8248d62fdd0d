/* All that an input asks for: a system, where its walkers start, and the sections to run. */
#pragma once

#include "comm/node_memory.h"
#include "io/tree.h"
#include "qmc/engine/plan.h"

typedef enum { QMC_VMC, QMC_DMC, QMC_LINEAR } qmc_method;

typedef struct {
  qmc_method method;
  int64_t walkers; /* at its start, over all ranks; 0 keeps those that there are */
  int64_t blocks, steps, warmup_steps;
  int32_t substeps;
  double tau;
  bool drifts, is_legacy;
  int64_t rebuild_period;    /* in blocks; 0 is never */
  int64_t checkpoint_period; /* in blocks; 0 is at the end alone, and -1 never */
  double max_seconds;        /* since the input was read; 0 is no limit */

  int64_t samples; /* VMC: configurations along the run that go on in place of its walkers */

  int64_t target; /* DMC */
  qmc_jumps jumps;
  bool branches;
  double feedback, sigma_bound;

  double shift_i, shift_s, least_share; /* the linear method */
  int64_t next_turn; /* sections until its loop repeats it, with the shift_s that it leaves; or 0 */
} qmc_section;

/* Some parameters of a Jastrow term, as one element lists them. */
typedef struct {
  pt_tree *element;
  const char *id;
  int32_t term, first, count;
  int32_t variable; /* the first of the optimiser's that they follow, or -1 */
} qmc_listing;

/* A term of the potential energy in scalar.dat. */
typedef struct {
  const char *name;
  qmc_tally tally; /* QMC_TALLIES stands for the ions' energy */
} qmc_column;

enum { QMC_MOST_COLUMNS = 4 };

/* Starts as {0}. */
typedef struct {
  pt_arena arena;
  const char *id;
  int64_t first_series;
  int64_t seed; /* negative if none is given */

  qmc_system system;
  pt_node_memory tables[QMC_SPINS];
  int32_t column_count;
  qmc_column columns[QMC_MOST_COLUMNS];

  const double *start;     /* the electrons' positions, or NULL */
  const char *walker_path; /* or NULL */
  int64_t stored_walkers;  /* in that file */

  pt_tree *wavefunction;
  pt_list listings; /* of qmc_listing */
  int32_t variable_count;

  pt_list sections; /* of qmc_section, with the loops written out */
} qmc_input;
