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
  int64_t count;
  const int64_t *start;  /* of each row, counted through the pieces */
  pt_cg_piece pieces[3]; /* from lower ranks, its own, from higher ranks */
  int64_t *own_start, *foreign_columns;
  double *foreign_values;
} pt_cg_rank_rows;

/* Collective. `matrix` is cut as `given`, and must outlive the result. */
pt_status pt_cg_rank_rows_create(pt_context *ctx, const pt_layout *given, const pt_layout *layout,
                                 const pt_csr *matrix, pt_cg_rank_rows *rows);
void pt_cg_rank_rows_destroy(pt_cg_rank_rows *rows);

/* Local. A view of rows that are cut as they should be. It owns nothing. */
pt_cg_rank_rows pt_cg_rank_rows_of(const pt_csr *matrix);

static inline const pt_cg_piece *pt_cg_piece_of(const pt_cg_rank_rows *rank, int64_t position) {
  return &rank->pieces[(position >= rank->pieces[1].begin) + (position >= rank->pieces[2].begin)];
}

/* With global columns, which rise. */
typedef struct {
  int64_t length;
  const int64_t *columns;
  const double *values;
} pt_cg_global_row;

static inline pt_cg_global_row pt_cg_global_row_at(const pt_cg_rank_rows *rank, int64_t row) {
  const int64_t *start = rank->start + row;
  if (start[0] == start[1]) return (pt_cg_global_row){0};
  const pt_cg_piece *piece = pt_cg_piece_of(rank, start[0]);
  return (pt_cg_global_row){start[1] - start[0], piece->columns + (start[0] - piece->begin),
                            piece->values + (start[0] - piece->begin)};
}

/* 0 if there is none. */
static inline double pt_cg_entry_in(pt_cg_global_row row, int64_t column) {
  const int64_t at = pt_count_below(row.columns, row.length, column);
  return at < row.length && row.columns[at] == column ? row.values[at] : 0;
}

/* Gives a run of own columns and the ghosts around it places from 0 on, in global order. Starts as
 * {begin, owned}. */
typedef struct {
  int64_t begin, owned;
  int64_t lower; /* ghosts before `begin` */
  pt_ghosts ghosts;
} pt_cg_numbering;

static inline int64_t pt_cg_place_count(const pt_cg_numbering *n) {
  return n->owned + n->ghosts.count;
}

static inline int32_t pt_cg_place_of(const pt_cg_numbering *n, int64_t column) {
  const int64_t own = column - n->begin;
  if (__builtin_expect((uint64_t)own < (uint64_t)n->owned, 1)) return (int32_t)(n->lower + own);
  return (int32_t)(pt_count_below(n->ghosts.ids, n->ghosts.count, column) +
                   (own < 0 ? 0 : n->owned));
}

static inline int64_t pt_cg_column_at(const pt_cg_numbering *n, int64_t place) {
  if (place < n->lower) return n->ghosts.ids[place];
  return place < n->lower + n->owned ? n->begin + place - n->lower
                                     : n->ghosts.ids[place - n->owned];
}

/* Local. Adds as ghosts the foreign columns of `count` rows from `first` on, or all below `total`.
 */
pt_status pt_cg_add_ghosts(pt_cg_numbering *n, const pt_cg_rank_rows *rows, int64_t first,
                           int64_t count);
pt_status pt_cg_add_all_ghosts(pt_cg_numbering *n, int64_t total);

/* A part's rows. Columns count from its first own one, in the halo's order: lower ghosts are
 * negative, and higher ones follow the last. */
typedef struct {
  const pt_cg_rank_rows *rank;
  int64_t first_on_rank, count;
  int32_t *columns; /* after pt_cg_localise */
} pt_cg_part_rows;

pt_cg_part_rows pt_cg_part_rows_of(const pt_cg_rank_rows *rank, const pt_layout *layout, int part);

static inline int64_t pt_cg_part_nonzeros(const pt_cg_part_rows *rows) {
  const int64_t *start = rows->rank->start + rows->first_on_rank;
  return start[rows->count] - start[0];
}

/* Local. Allocates and fills rows->columns. */
pt_status pt_cg_localise(pt_cg_part_rows *rows, const pt_cg_numbering *numbering);

typedef struct {
  int32_t length;
  const int32_t *columns;
  const double *values;
} pt_cg_row;

/* A row past the last is empty: such rows fill up the last block. */
static inline pt_cg_row pt_cg_row_at(const pt_cg_part_rows *rows, int64_t row) {
  if (row >= rows->count) return (pt_cg_row){0};
  const int64_t *start = rows->rank->start + rows->first_on_rank;
  const pt_cg_piece *piece = pt_cg_piece_of(rows->rank, start[row]);
  return (pt_cg_row){(int32_t)(start[row + 1] - start[row]),
                     rows->columns + (start[row] - start[0]),
                     piece->values + (start[row] - piece->begin)};
}
