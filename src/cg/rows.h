/* The rows of a rank and of a part, on their way from the caller's cut to the solver's storage. */
#pragma once

#include <partita/cg.h>

#include "comm/halo.h"

typedef struct {
  int64_t begin;
  const int64_t *columns;
  const double *values;
} pt_cg_piece;

/* A rank's rows under the solver's cut. Those that it held already stay in the caller's arrays.
 * Starts as {0}. */
typedef struct {
  int64_t *start;        /* of each row, counted through the pieces */
  pt_cg_piece pieces[3]; /* from lower ranks, its own, from higher ranks */
  int64_t *foreign_columns;
  double *foreign_values;
} pt_cg_rank_rows;

/* Collective. `matrix` is cut as `given`, and must outlive the result. */
pt_status pt_cg_rank_rows_create(pt_context *ctx, const pt_layout *given, const pt_layout *layout,
                                 const pt_csr *matrix, pt_cg_rank_rows *rows);
void pt_cg_rank_rows_destroy(pt_cg_rank_rows *rows);

/* A part's rows. Columns count from its first row, in the halo's order: lower ghosts are negative,
 * and higher ones follow the last row. */
typedef struct {
  const pt_cg_rank_rows *rank;
  int64_t first_on_rank, first_global, count;
  int32_t *columns; /* after pt_cg_localise */
} pt_cg_part_rows;

pt_cg_part_rows pt_cg_part_rows_of(const pt_cg_rank_rows *rank, const pt_layout *layout, int part);

static inline int64_t pt_cg_part_nonzeros(const pt_cg_part_rows *rows) {
  const int64_t *start = rows->rank->start + rows->first_on_rank;
  return start[rows->count] - start[0];
}

/* Local. The columns outside the part: those that its rows use, or all below `total`. */
pt_status pt_cg_find_ghosts(const pt_cg_part_rows *rows, pt_ghosts *ghosts);
pt_status pt_cg_all_ghosts(const pt_cg_part_rows *rows, int64_t total, pt_ghosts *ghosts);

/* Local. Allocates and fills rows->columns. */
pt_status pt_cg_localise(pt_cg_part_rows *rows, const pt_ghosts *ghosts);

typedef struct {
  int32_t length;
  const int32_t *columns;
  const double *values;
} pt_cg_row;

static inline const pt_cg_piece *pt_cg_piece_of(const pt_cg_rank_rows *rank, int64_t position) {
  return &rank->pieces[(position >= rank->pieces[1].begin) + (position >= rank->pieces[2].begin)];
}

/* A row past the last is empty: such rows fill up the last block. */
static inline pt_cg_row pt_cg_row_at(const pt_cg_part_rows *rows, int64_t row) {
  if (row >= rows->count) return (pt_cg_row){0};
  const int64_t *start = rows->rank->start + rows->first_on_rank;
  const pt_cg_piece *piece = pt_cg_piece_of(rows->rank, start[row]);
  return (pt_cg_row){(int32_t)(start[row + 1] - start[row]),
                     rows->columns + (start[row] - start[0]),
                     piece->values + (start[row] - piece->begin)};
}
