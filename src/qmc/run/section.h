/* One section as it runs, and what its method must bring. All calls are collective. */
#pragma once

#include <partita/qmc.h>

#include "base/log.h"
#include "base/tape.h"
#include "io/journal.h"
#include "qmc/engine/population.h"
#include "qmc/model/input.h"

/* What lasts from one section to the next. */
typedef struct {
  pt_context *ctx;
  qmc_input *input;
  uint64_t seed;
  bool writes_files;
  double started; /* for max_seconds */
  bool is_out_of_time;
  qmc_population population;
  qmc_ensemble ensemble;
  pt_qmc_series *series; /* one for each section */
  int64_t finished;
  int first_ranks; /* of the job that began the run, for which the input's walkers are counted */
  uint64_t input_hash;
} qmc_run;

/* What a section has recorded. */
typedef struct {
  pt_journal scalars;
  const char *walker_path;
  pt_list blocks; /* of qmc_block */
  double accepted, heads;
} qmc_record;

typedef void qmc_method_carrier(void *method, pt_tape *tape);

typedef struct {
  qmc_run *run;
  const qmc_section *section;
  pt_qmc_series *series;
  int64_t walkers; /* at its start */
  qmc_order order; /* the next, which the method keeps up to date */
  pt_route samples;
  pt_progress progress;
  double started;
  qmc_record record;
  double block_sums[QMC_SUMS];
  void *method; /* its own state */
  qmc_method_carrier *carry_method;
} qmc_walk;

/* Local. The number of measured steps at the end of the present block. */
static inline int64_t qmc_block_end(const qmc_walk *walk) {
  return (walk->record.blocks.count + 1) * walk->section->steps;
}

/* Runs a block, or after a restart the rest of one. In `sums`, the tallies of energies are weighted
 * and those of moves are not. */
typedef pt_status qmc_block_runner(qmc_walk *walk, double sums[QMC_SUMS]);

/* Runs and records all blocks, and leaves the ensemble and the series' estimates. */
pt_status pt_qmc_run_blocks(qmc_walk *walk, qmc_block_runner *run_block);

/* The methods. Each finds the walkers dealt, and calls the above. */
pt_status pt_qmc_run_vmc(qmc_walk *walk);
pt_status pt_qmc_run_dmc(qmc_walk *walk);
pt_status pt_qmc_run_linear(qmc_walk *walk);

/* Runs the first that is not finished. */
pt_status pt_qmc_run_section(qmc_run *run);

/* Local. */
const char *pt_qmc_method_name(qmc_method method);

/* Parts of VMC that the linear method uses too. The second is local. */
pt_status pt_qmc_warm_up(qmc_walk *walk);
void pt_qmc_take_steps(qmc_walk *walk, int64_t steps);

/* Totals the tallies of the block that those steps have made. */
void pt_qmc_total_block(qmc_walk *walk, double sums[QMC_SUMS]);

/* Local. ID.sNNN.ENDING, in the input's arena. */
pt_status pt_qmc_file_name(qmc_input *input, int64_t series, const char *ending, const char **path);

/* Local. Fails unless these totals are finite. */
pt_status pt_qmc_check_sums(const qmc_walk *walk, const double sums[QMC_SUMS]);
