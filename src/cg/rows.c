#include "cg/rows.h"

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
  if (status == PT_OK) status = PT_NEW(rows->start, count + 1);
  PT_TRY(pt_agree(ctx, status));
  for (int64_t row = 0; row < matrix->rows; row++)
    lengths[row] = matrix->row_start[row + 1] - matrix->row_start[row];
  pt_shift(ctx, given, layout, sizeof *lengths, lengths, rows->start + 1);
  for (int64_t row = 0; row < count; row++) rows->start[row + 1] += rows->start[row];
done:
  pt_free(lengths);
  return status;
}

pt_status pt_cg_rank_rows_create(pt_context *ctx, const pt_layout *given, const pt_layout *layout,
                                 const pt_csr *matrix, pt_cg_rank_rows *rows) {
  pt_status status;
  pt_layout from = {0}, to = {0}; /* of the entries */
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
  pt_layout_destroy(&from);
  pt_layout_destroy(&to);
  return status;
}

void pt_cg_rank_rows_destroy(pt_cg_rank_rows *rows) {
  pt_free(rows->start);
  pt_free(rows->foreign_columns);
  pt_free(rows->foreign_values);
}

pt_cg_part_rows pt_cg_part_rows_of(const pt_cg_rank_rows *rank, const pt_layout *layout, int part) {
  const int64_t *start = layout->start + layout->first_local + part;
  return (pt_cg_part_rows){.rank = rank,
                           .first_on_rank = start[0] - layout->begin,
                           .first_global = start[0],
                           .count = start[1] - start[0]};
}

static int64_t global_column(const pt_cg_rank_rows *rank, int64_t position) {
  const pt_cg_piece *piece = pt_cg_piece_of(rank, position);
  return piece->columns[position - piece->begin];
}

static bool is_own(const pt_cg_part_rows *rows, int64_t column) {
  return column >= rows->first_global && column < rows->first_global + rows->count;
}

static pt_status check_columns_fit(int64_t columns) {
  if (columns <= INT32_MAX / 2) return PT_OK;
  return PT_FAIL(PT_ERR_INPUT,
                 "a part would work on %" PRId64 " columns, and the limit is %d; use more ranks, "
                 "with the halo exchange",
                 columns, INT32_MAX / 2);
}

pt_status pt_cg_find_ghosts(const pt_cg_part_rows *rows, pt_ghosts *ghosts) {
  const int64_t *start = rows->rank->start + rows->first_on_rank;
  pt_status status = PT_OK;
  pt_list found = {0};
  for (int64_t k = start[0]; k < start[rows->count]; k++) {
    const int64_t column = global_column(rows->rank, k);
    if (!is_own(rows, column)) PT_TRY(PT_APPEND(&found, column));
  }
  int64_t *ids = found.items, count = 0;
  if (found.count) qsort(ids, (size_t)found.count, sizeof *ids, pt_compare_int64);
  for (int64_t k = 0; k < found.count; k++)
    if (k == 0 || ids[k] != ids[count - 1]) ids[count++] = ids[k];

  PT_TRY(check_columns_fit(rows->count + count));
  PT_TRY(PT_NEW(ghosts->ids, count));
  for (int64_t k = 0; k < count; k++) ghosts->ids[k] = ids[k];
  ghosts->count = count;
done:
  pt_list_free(&found);
  return status;
}

pt_status pt_cg_all_ghosts(const pt_cg_part_rows *rows, int64_t total, pt_ghosts *ghosts) {
  if (rows->count == 0) return PT_OK;
  PT_PASS(check_columns_fit(total));
  PT_PASS(PT_NEW(ghosts->ids, total - rows->count));
  for (int64_t column = 0; column < total; column++)
    if (!is_own(rows, column)) ghosts->ids[ghosts->count++] = column;
  return PT_OK;
}

pt_status pt_cg_localise(pt_cg_part_rows *rows, const pt_ghosts *ghosts) {
  const int64_t *start = rows->rank->start + rows->first_on_rank;
  const int64_t lower = pt_count_below(ghosts->ids, ghosts->count, rows->first_global);
  PT_PASS(PT_NEW(rows->columns, pt_cg_part_nonzeros(rows)));
  for (int64_t k = start[0]; k < start[rows->count]; k++) {
    const int64_t column = global_column(rows->rank, k);
    int64_t local = column - rows->first_global;
    if (!is_own(rows, column))
      local = pt_count_below(ghosts->ids, ghosts->count, column) - lower +
              (local < 0 ? 0 : rows->count);
    rows->columns[k - start[0]] = (int32_t)local;
  }
  return PT_OK;
}
