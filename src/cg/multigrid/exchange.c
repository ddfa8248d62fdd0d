/* The operations of sparse.h that move entries between ranks. */
#include "cg/multigrid/sparse.h"

#include "comm/collective.h"
#include "comm/route.h"

typedef struct {
  int64_t row, column;
  double value;
} entry;

pt_status pt_cg_number_columns(const pt_cg_sparse *matrix, pt_cg_numbering *columns) {
  *columns = pt_cg_own_numbering(matrix->columns);
  if (columns->owned == matrix->columns->total) return PT_OK;
  if (!matrix->numbering) return pt_cg_add_ghosts(columns, &matrix->own, 0, matrix->own.count);
  const pt_ghosts *known = &matrix->numbering->ghosts;
  PT_PASS(PT_NEW(columns->ghosts.ids, known->count));
  for (int64_t k = 0; k < known->count; k++) columns->ghosts.ids[k] = known->ids[k];
  columns->ghosts.count = known->count, columns->lower = matrix->numbering->lower;
  return PT_OK;
}

/* Counts the entries that stay in row_start[row + 2], and sends off the others. */
static void sort_out(const pt_cg_sparse *matrix, int64_t *row_start, pt_route *route) {
  const pt_layout to = *matrix->columns;
  for (int64_t i = 0; i < matrix->own.count; i++) {
    const pt_cg_global_row row = pt_cg_global_row_at(&matrix->own, i);
    for (int64_t k = 0; k < row.length; k++) {
      const int64_t column = row.columns[k];
      if (pt_layout_owns(&to, column)) row_start[column - to.begin + 2]++;
      else
        pt_route_add(route, pt_layout_rank_of(matrix->ctx, &to, column),
                     &(entry){column, matrix->rows->begin + i, row.values[k]});
    }
  }
}

static inline void put(const pt_cg_csr *to, int64_t first_row, entry e) {
  const int64_t at = to->row_start[e.row - first_row + 1]++;
  to->columns[at] = e.column, to->values[at] = e.value;
}

/* A counting sort. Entries come from lower ranks, this one and higher ones, so columns rise. */
static pt_status fill_transposed(const pt_cg_sparse *matrix, const pt_list *received,
                                 pt_cg_csr *to) {
  const pt_layout rows = *matrix->columns;
  const int64_t count = pt_layout_count(&rows), first = matrix->rows->begin;
  const entry *foreign = received->items;
  for (int64_t k = 0; k < received->count; k++) to->row_start[foreign[k].row - rows.begin + 2]++;
  for (int64_t row = 0; row < count; row++) to->row_start[row + 2] += to->row_start[row + 1];
  PT_PASS(PT_NEW(to->columns, to->row_start[count + 1]));
  PT_PASS(PT_NEW(to->values, to->row_start[count + 1]));
  int64_t next = 0;
  for (; next < received->count && foreign[next].column < first; next++)
    put(to, rows.begin, foreign[next]);
  for (int64_t i = 0; i < matrix->own.count; i++) {
    const pt_cg_global_row row = pt_cg_global_row_at(&matrix->own, i);
    for (int64_t k = 0; k < row.length; k++)
      if (pt_layout_owns(&rows, row.columns[k]))
        put(to, rows.begin, (entry){row.columns[k], first + i, row.values[k]});
  }
  for (; next < received->count; next++) put(to, rows.begin, foreign[next]);
  pt_cg_csr_adopt(to, count, to->row_start, to->columns, to->values);
  return PT_OK;
}

pt_status pt_cg_transpose(const pt_cg_sparse *matrix, pt_cg_csr *transposed) {
  pt_route route = {sizeof(entry)};
  pt_status status = PT_NEW(transposed->row_start, pt_layout_count(matrix->columns) + 2);
  PT_TRY(pt_agree(matrix->ctx, status));
  sort_out(matrix, transposed->row_start, &route);
  PT_TRY(pt_route_exchange(matrix->ctx, &route, PT_OK));
  status = pt_agree(matrix->ctx, fill_transposed(matrix, &route.received, transposed));
done:
  pt_route_clear(&route);
  return status;
}

typedef struct {
  int64_t row, rank;
} request;

static void answer(const pt_cg_sparse *matrix, const pt_list *requests, pt_route *answers) {
  for (int64_t n = 0; n < requests->count; n++) {
    const request wanted = ((const request *)requests->items)[n];
    const pt_cg_global_row row =
        pt_cg_global_row_at(&matrix->own, wanted.row - matrix->rows->begin);
    for (int64_t k = 0; k < row.length; k++)
      pt_route_add(answers, (int)wanted.rank, &(entry){wanted.row, row.columns[k], row.values[k]});
  }
}

/* The answers come in the order of the rows. */
static pt_status keep_answers(const pt_cg_sparse *matrix, const pt_ghosts *rows,
                              const pt_list *answers, pt_cg_widened *wide) {
  const entry *entries = answers->items;
  pt_cg_csr *copies = &wide->copies;
  PT_PASS(pt_cg_csr_allocate(copies, rows->count, answers->count));
  for (int64_t row = 0, k = 0; row < rows->count; row++) {
    for (; k < answers->count && entries[k].row == rows->ids[row]; k++)
      copies->columns[k] = entries[k].column, copies->values[k] = entries[k].value;
    copies->row_start[row + 1] = k;
  }
  wide->fetched = pt_cg_rank_rows_of(&copies->view);
  PT_PASS(pt_cg_number_columns(matrix, &wide->columns));
  return pt_cg_add_ghosts(&wide->columns, &wide->fetched, 0, rows->count);
}

pt_status pt_cg_widen(const pt_cg_sparse *matrix, const pt_cg_numbering *rows,
                      pt_cg_widened *wide) {
  pt_context *ctx = matrix->ctx;
  pt_route requests = {sizeof(request)}, answers = {sizeof(entry)};
  pt_status status;
  wide->own = matrix->own, wide->lower = rows->lower;
  for (int64_t k = 0; k < rows->ghosts.count; k++)
    pt_route_add(&requests, pt_layout_rank_of(ctx, matrix->rows, rows->ghosts.ids[k]),
                 &(request){rows->ghosts.ids[k], ctx->rank});
  PT_TRY(pt_route_exchange(ctx, &requests, PT_OK));
  answer(matrix, &requests.received, &answers);
  PT_TRY(pt_route_exchange(ctx, &answers, PT_OK));
  status = pt_agree(ctx, keep_answers(matrix, &rows->ghosts, &answers.received, wide));
done:
  pt_route_clear(&requests);
  pt_route_clear(&answers);
  return status;
}

void pt_cg_widened_free(pt_cg_widened *wide) {
  pt_cg_csr_free(&wide->copies);
  pt_free(wide->columns.ghosts.ids);
  *wide = (pt_cg_widened){0};
}
