/* The inside of a batch. All calls are local. */
#pragma once

#include "base/memory.h"
#include "comm/context.h"
#include "qmc/batch/kernels.h"

typedef struct {
  pt_qmc_batch_part shown;
  pt_place place;
  const qmc_batch_kernels *kernels;
  pt_buffer positions, ion_positions, proposed, table, rows, work, in, out;
} qmc_batch_part;

struct pt_qmc_batch {
  pt_context *ctx;
  qmc_cell cell;
  int64_t walkers;
  int32_t electrons, ions;
  int part_count;
  qmc_batch_part *parts;
  bool has_table, has_rows, has_old_rows;
  int32_t moving; /* the electron of the proposal, or -1 */
};

/* Some of an item's results, for a caller's array. */
typedef struct {
  double *to; /* or NULL */
  int64_t width;
} qmc_outlet;

/* A kernel on all walkers, with its traffic. */
typedef struct {
  qmc_batch_kernel kernel;
  int32_t first, count, variant;
  const qmc_pairing *pairings; /* one for each part, or NULL */
  const double *in;            /* or NULL */
  int64_t in_width;            /* for each walker */
  /* A walker has `results` results, each with the numbers of all outlets in turn. */
  int64_t results;
  qmc_outlet outlets[3];
  bool adds, negates;
} qmc_call;

pt_status pt_qmc_batch_call(pt_qmc_batch *batch, const qmc_call *call);

/* On one part, and any items. Leaves `out_count` numbers in its staged `out`. */
pt_status pt_qmc_batch_launch(pt_qmc_batch *batch, int part, const qmc_call *call, int64_t items,
                              const double *in, int64_t out_count);

/* Refuses a range that is not within 0 to `most`. */
pt_status pt_qmc_check_range(const char *what, int64_t first, int64_t end, int64_t most);
