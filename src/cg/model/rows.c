#include "cg/model/rows.h"

#include <stdlib.h>

#include "base/memory.h"
#include "comm/collective.h"
#include "comm/shift.h"

/* Moves the rows' lengths, and turns them into starts. */
static pt_status shift_starts(pt_context *ctx, const pt_layout *given, const pt_layout *layout,
                              const pt_csr *matrix, pt_cg_rank_rows *rows) {
  const int64_t count = pt_layout_count(layout);
  int64_t *lengths = NULL;
  pt_status status = PT_NEW(lengths, matrix->rows);
  if (status == PT_OK) status = PT_NEW(rows->own_start, count + 1);
  PT_TRY(pt_agree(ctx, status));
  for (int64_t row = 0; row < matrix->rows; row++)
    lengths[row] = matrix->row_start[row + 1] - matrix->row_start[row];
  pt_shift(ctx, given, layout, sizeof *lengths, lengths, rows->own_start + 1);
  for (int64_t row = 0; row < count; row++) rows->own_start[row + 1] += rows->own_start[row];
  rows->start = rows->own_start;
  rows->count = count;
done:
  pt_free(lengths);
  return status;
}

pt_status pt_cg_rank_rows_create(pt_context *ctx, const pt_layout *given, const pt_layout *layout,
                                 const pt_csr *matrix, pt_cg_rank_rows *rows) {
  pt_status status;
  pt_layout from = {0}, to = {0}; /* of the entries */
  if (!pt_any(ctx, given->begin != layout->begin || given->end != layout->end)) {
    *rows = pt_cg_rank_rows_of(matrix);
    return PT_OK;
  }
  PT_TRY(shift_starts(ctx, given, layout, matrix, rows));
  PT_TRY(pt_layout_from_counts(ctx, matrix->row_start[matrix->rows], &from));
  PT_TRY(pt_layout_from_counts(ctx, rows->start[pt_layout_count(layout)], &to));

  const pt_shift_counts counts = pt_shift_counts_of(&from, &to);
  status = PT_NEW(rows->foreign_columns, counts.before + counts.after);
  if (status == PT_OK) status = PT_NEW(rows->foreign_values, counts.before + counts.after);
  PT_TRY(pt_agree(ctx, status));
  int64_t *columns = rows->foreign_columns;
  double *values = rows->foreign_values;
  pt_shift_edges(ctx, &from, &to, sizeof *columns, matrix->columns, columns,
                 columns + counts.before);
  pt_shift_edges(ctx, &from, &to, sizeof *values, matrix->values, values, values + counts.before);

  rows->pieces[0] = (pt_cg_piece){0, columns, values};
  rows->pieces[1].begin = counts.before;
  if (counts.kept)
    rows->pieces[1] = (pt_cg_piece){counts.before, matrix->columns + counts.kept_at,
                                    matrix->values + counts.kept_at};
  rows->pieces[2] =
      (pt_cg_piece){counts.before + counts.kept, columns + counts.before, values + counts.before};
done:
  pt_layout_clear(&from);
  pt_layout_clear(&to);
  return status;
}

void pt_cg_rank_rows_destroy(pt_cg_rank_rows *rows) {
  pt_free(rows->own_start);
  pt_free(rows->foreign_columns);
  pt_free(rows->foreign_values);
}

pt_cg_rank_rows pt_cg_rank_rows_of(const pt_csr *matrix) {
  return (pt_cg_rank_rows){
      matrix->rows, matrix->row_start, {{0}, {0, matrix->columns, matrix->values}, {INT64_MAX}}};
}

pt_cg_part_rows pt_cg_part_rows_of(const pt_cg_rank_rows *rank, const pt_layout *layout, int part) {
  const int64_t *start = layout->start + layout->first_local + part;
  return (pt_cg_part_rows){rank, start[0] - layout->begin, start[1] - start[0]};
}

static pt_status check_columns_fit(int64_t columns) {
  if (columns <= INT32_MAX / 2) return PT_OK;
  return PT_FAIL(PT_ERR_INPUT,
                 "a part would work on %" PRId64 " columns, and the limit is %d; use more ranks, "
                 "with the halo exchange",
                 columns, INT32_MAX / 2);
}

static pt_status list_foreign(const pt_cg_numbering *n, pt_cg_global_row row, pt_list *found) {
  for (int64_t k = 0; k < row.length && row.columns[k] < n->begin; k++)
    PT_PASS(PT_APPEND(found, row.columns[k]));
  for (int64_t k = row.length - 1; k >= 0 && row.columns[k] >= n->begin + n->owned; k--)
    PT_PASS(PT_APPEND(found, row.columns[k]));
  return PT_OK;
}

pt_status pt_cg_add_ghosts(pt_cg_numbering *n, const pt_cg_rank_rows *rows, int64_t first,
                           int64_t count) {
  pt_status status = PT_OK;
  pt_list found = {n->ghosts.ids, n->ghosts.count, n->ghosts.count};
  n->ghosts = (pt_ghosts){0};
  for (int64_t row = first; row < first + count; row++)
    PT_TRY(list_foreign(n, pt_cg_global_row_at(rows, row), &found));
  pt_list_sort(&found, sizeof(int64_t), pt_compare_int64);
  int64_t *ids = found.items, distinct = 0;
  for (int64_t k = 0; k < found.count; k++)
    if (k == 0 || ids[k] != ids[distinct - 1]) ids[distinct++] = ids[k];

  PT_TRY(check_columns_fit(n->owned + distinct));
  PT_TRY(PT_NEW(n->ghosts.ids, distinct));
  for (int64_t k = 0; k < distinct; k++) n->ghosts.ids[k] = ids[k];
  n->ghosts.count = distinct;
  n->lower = pt_count_below(n->ghosts.ids, distinct, n->begin);
done:
  pt_list_free(&found);
  return status;
}

pt_status pt_cg_add_all_ghosts(pt_cg_numbering *n, int64_t total) {
  if (n->owned == 0) return PT_OK;
  PT_PASS(check_columns_fit(total));
  PT_PASS(PT_NEW(n->ghosts.ids, total - n->owned));
  n->lower = n->begin;
  for (int64_t column = 0; column < total; column++)
    if (column < n->begin || column >= n->begin + n->owned)
      n->ghosts.ids[n->ghosts.count++] = column;
  return PT_OK;
}

pt_status pt_cg_localise(pt_cg_part_rows *rows, const pt_cg_numbering *numbering) {
  PT_PASS(check_columns_fit(pt_cg_place_count(numbering)));
  PT_PASS(PT_NEW(rows->columns, pt_cg_part_nonzeros(rows)));
  const pt_cg_numbering n = *numbering;
  int32_t *local = rows->columns;
  for (int64_t i = 0; i < rows->count; i++) {
    const pt_cg_global_row row = pt_cg_global_row_at(rows->rank, rows->first_on_rank + i);
    for (int64_t k = 0; k < row.length; k++)
      *local++ = pt_cg_place_of(&n, row.columns[k]) - (int32_t)n.lower;
  }
  return PT_OK;
}
