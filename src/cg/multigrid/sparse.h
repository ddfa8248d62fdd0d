/* Sparse matrices over ranks, for building a multigrid. Columns are global, and rise. */
#pragma once

#include "cg/model/csr.h"
#include "cg/model/rows.h"

/* This rank's rows, which it does not own. */
typedef struct {
  pt_context *ctx;
  const pt_layout *rows, *columns;
  pt_cg_rank_rows own;
  const pt_cg_numbering *numbering; /* of their columns, if that is known */
} pt_cg_sparse;

/* Local. Starts the numbering of a layout's items on this rank. */
static inline pt_cg_numbering pt_cg_own_numbering(const pt_layout *layout) {
  return (pt_cg_numbering){layout->begin, pt_layout_count(layout)};
}

/* Local. Numbers the columns of this rank's rows. */
pt_status pt_cg_number_columns(const pt_cg_sparse *matrix, pt_cg_numbering *columns);

/* Collective. Free the result after a failure too, as with all below. */
pt_status pt_cg_transpose(const pt_cg_sparse *matrix, pt_cg_csr *transposed);

/* A rank's rows with copies of some others. Starts as {0}. */
typedef struct {
  pt_cg_rank_rows own, fetched;
  int64_t lower; /* fetched rows before the own ones */
  pt_cg_csr copies;
  pt_cg_numbering columns; /* of both kinds */
} pt_cg_widened;

/* Collective. Fetches the rows that are ghosts in `rows`. */
pt_status pt_cg_widen(const pt_cg_sparse *matrix, const pt_cg_numbering *rows, pt_cg_widened *wide);
void pt_cg_widened_free(pt_cg_widened *wide);

static inline pt_cg_global_row pt_cg_widened_row(const pt_cg_widened *wide, int64_t place) {
  const int64_t own = place - wide->lower;
  if ((uint64_t)own < (uint64_t)wide->own.count) return pt_cg_global_row_at(&wide->own, own);
  return pt_cg_global_row_at(&wide->fetched, own < 0 ? place : place - wide->own.count);
}

/* A row that is being summed, as a dense array by place. `places` has them in order of first use.
 */
typedef struct {
  int64_t count;
  int32_t *places;
  bool *is_used;
  double *values;
} pt_cg_accumulator;

static inline void pt_cg_accumulate(pt_cg_accumulator *sum, int32_t place, double value) {
  sum->places[sum->count] = place;
  sum->count += !sum->is_used[place];
  sum->is_used[place] = true;
  sum->values[place] += value;
}

/* Adds `factor` times a row. Give it local variables, which can stay in registers. */
static inline void pt_cg_accumulate_row(pt_cg_accumulator *sum, const pt_cg_numbering *columns,
                                        double factor, pt_cg_global_row row) {
  for (int64_t k = 0; k < row.length; k++)
    pt_cg_accumulate(sum, pt_cg_place_of(columns, row.columns[k]), factor * row.values[k]);
}

/* Gives a place's sum, and clears it. */
static inline double pt_cg_take_sum(const pt_cg_accumulator *sum, int32_t place) {
  const double value = sum->values[place];
  sum->values[place] = 0, sum->is_used[place] = false;
  return value;
}

typedef struct {
  int64_t rows;
  const pt_cg_numbering *columns;
  int64_t scratch_places;
  /* Sums a row into `result`, and leaves `scratch` empty. It runs on several threads. */
  void (*sum_row)(const void *job, int64_t row, pt_cg_accumulator *result,
                  pt_cg_accumulator *scratch);
  const void *job;
} pt_cg_formula;

/* Collective. Makes this rank's rows, without the entries that are 0. */
pt_status pt_cg_make_rows(pt_context *ctx, const pt_cg_formula *formula, pt_cg_csr *made);
