/* Quantum Monte Carlo from QMCPACK's inputs. docs/qmc.md says what is read. Units are bohr and
 * hartree. */
#pragma once

#include <partita/context.h>

#ifdef __cplusplus
extern "C" {
#endif

/** An input, with its walkers spread over the ranks. */
typedef struct pt_qmc pt_qmc;

typedef struct {
  size_t size;
  const int64_t *seed; /**< 0 or more. Default: the input's, else one is drawn */
  int64_t no_files;    /**< 1: write none of QMCPACK's files */
} pt_qmc_options;
#define PT_QMC_OPTIONS(...) ((pt_qmc_options){.size = sizeof(pt_qmc_options), __VA_ARGS__})

/** Collective. Reads and checks all of the input. Paths in it, and the output files, start from the
 * working directory. `options` may be NULL. On failure `*out` is NULL. */
PT_API pt_status pt_qmc_create(pt_context *ctx, const char *path, const pt_qmc_options *options,
                               pt_qmc **out);

/** Collective. Accepts NULL. */
PT_API void pt_qmc_destroy(pt_qmc *qmc);

#define PT_QMC_ALL_SECTIONS INT64_MAX

/** Collective. Runs the next `sections` sections, or as many as are left. Stops on the way change
 * no result. After a failure the finished series can still be read, but no more can be run. */
PT_API pt_status pt_qmc_run(pt_qmc *qmc, int64_t sections);

/** What one section gave. Fields are only ever appended. */
typedef struct {
  int64_t number;     /**< as in the names of its files */
  const char *method; /**< "vmc", "dmc" or "linear"; a constant that outlives the run */
  double energy;      /**< the mean over the blocks that are not discarded */
  double error;       /**< its standard error, by reblocking */
  double variance;    /**< of the local energy */
  double acceptance;  /**< the share of moves accepted */
  double walkers;     /**< the mean population */
  double seconds;     /**< all of its wall time, on the slowest rank */
  int64_t moves;      /**< proposals for one electron, with those of the warm-up */
  int64_t blocks;
  int64_t discarded_blocks; /**< the first ones, which were not yet in equilibrium */
  int64_t is_reliable;      /**< 0: the run is too short to trust `error` */
} pt_qmc_series;

/** Owned by the run. Fields are only ever appended. */
typedef struct {
  int64_t electrons, ions;
  int64_t seed;
  int64_t sections; /**< in the input, with its loops written out */
  int64_t finished; /**< the length of `series` */
  const pt_qmc_series *const *series;
  const char *digest;     /**< of the walkers, the Jastrow parameters and the energies so far */
  int64_t is_out_of_time; /**< the input's max_seconds, which count from pt_qmc_create, have ended
                             the last series; no other can be run */
} pt_qmc_info;

/** Collective. The result holds until the next call on this run. */
PT_API const pt_qmc_info *pt_qmc_describe(pt_qmc *qmc);

#ifdef __cplusplus
}
#endif
