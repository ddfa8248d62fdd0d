/* Runs a formula over a rank's rows, a share on each thread. */
#include <stdlib.h>
#include <string.h>

#include "cg/multigrid/sparse.h"
#include "comm/collective.h"

typedef struct {
  pt_list columns, values;
} share;

typedef struct {
  const pt_cg_formula *formula;
  int count;
  share *shares;
  int64_t *lengths;
} making;

static pt_status create_accumulator(pt_cg_accumulator *sum, int64_t places) {
  PT_PASS(PT_NEW(sum->places, places + 1));
  PT_PASS(PT_NEW(sum->is_used, places));
  return PT_NEW(sum->values, places);
}

static void free_accumulator(const pt_cg_accumulator *sum) {
  pt_free(sum->places);
  pt_free(sum->is_used);
  pt_free(sum->values);
}

static int compare_places(const void *a, const void *b) {
  return PT_COMPARE(*(const int32_t *)a, *(const int32_t *)b);
}

/* Short rows are ranked by counting, which has no branch to mispredict. */
static void sort_places(int32_t *places, int32_t count) {
  enum { SHORT_ROW = 128 };
  if (count > SHORT_ROW) {
    qsort(places, (size_t)count, sizeof *places, compare_places);
    return;
  }
  int32_t sorted[SHORT_ROW];
  for (int32_t k = 0; k < count; k++) {
    int32_t rank = 0;
    for (int32_t n = 0; n < count; n++) rank += places[n] < places[k];
    sorted[rank] = places[k];
  }
  memcpy(places, sorted, (size_t)count * sizeof *places);
}

static pt_status append_row(const pt_cg_numbering *numbering, pt_cg_accumulator *sum, share *to,
                            int64_t *length) {
  int64_t *columns = pt_list_extend(&to->columns, sum->count, sizeof *columns), kept = 0;
  double *values = pt_list_extend(&to->values, sum->count, sizeof *values);
  if (!columns || !values) return PT_ERR_MEMORY;
  sort_places(sum->places, (int32_t)sum->count);
  for (int64_t k = 0; k < sum->count; k++) {
    columns[kept] = pt_cg_column_at(numbering, sum->places[k]);
    values[kept] = pt_cg_take_sum(sum, sum->places[k]);
    kept += values[kept] != 0;
  }
  to->columns.count = to->values.count -= sum->count - kept;
  sum->count = 0;
  *length = kept;
  return PT_OK;
}

/* Growing by steps would copy, or break up huge pages. So room is made once, from the first rows.
 */
enum { SAMPLE = 32 };

static pt_status reserve_for_all(share *own) {
  const int64_t expected = 3 * own->values.count * SAMPLE / 2;
  PT_PASS(pt_list_reserve(&own->columns, expected, sizeof(int64_t)));
  return pt_list_reserve(&own->values, expected, sizeof(double));
}

static pt_status make_share(void *argument, int k) {
  const making *job = argument;
  const pt_cg_formula *formula = job->formula;
  pt_cg_accumulator result = {0}, scratch = {0};
  share own = {0}; /* apart from its neighbours' cache lines */
  pt_status status;
  PT_TRY(create_accumulator(&result, pt_cg_place_count(formula->columns)));
  PT_TRY(create_accumulator(&scratch, formula->scratch_places));
  const int64_t begin = pt_share_start(formula->rows, k, job->count),
                end = pt_share_start(formula->rows, k + 1, job->count);
  for (int64_t row = begin; row < end; row++) {
    if (row - begin == (end - begin) / SAMPLE) PT_TRY(reserve_for_all(&own));
    formula->sum_row(formula->job, row, &result, &scratch);
    PT_TRY(append_row(formula->columns, &result, &own, &job->lengths[row]));
  }
done:
  job->shares[k] = own;
  free_accumulator(&result);
  free_accumulator(&scratch);
  return status;
}

/* Both kinds of item have 8 bytes. */
static pt_status move_list(pt_list *to, pt_list *from) {
  void *end = pt_list_extend(to, from->count, sizeof(double));
  if (!end) return PT_ERR_MEMORY;
  if (from->count) memcpy(end, from->items, (size_t)from->count * sizeof(double));
  pt_list_free(from);
  return PT_OK;
}

static pt_status make(pt_context *ctx, making *job, pt_cg_csr *made) {
  const int64_t rows = job->formula->rows;
  PT_PASS(PT_NEW(job->shares, job->count));
  PT_PASS(PT_NEW(made->row_start, rows + 1));
  job->lengths = made->row_start + 1;
  PT_PASS(pt_run_parts(ctx, job->count, &(pt_task){make_share, job}));
  share *first = job->shares;
  for (int k = 1; k < job->count; k++) {
    PT_PASS(move_list(&first->columns, &first[k].columns));
    PT_PASS(move_list(&first->values, &first[k].values));
  }
  for (int64_t row = 0; row < rows; row++) made->row_start[row + 1] += made->row_start[row];
  pt_cg_csr_adopt(made, rows, made->row_start, first->columns.items, first->values.items);
  *first = (share){0};
  return PT_OK;
}

pt_status pt_cg_make_rows(pt_context *ctx, const pt_cg_formula *formula, pt_cg_csr *made) {
  enum { LEAST_ROWS = 256 }; /* of a thread */
  making job = {formula, (int)pt_min(ctx->threads, formula->rows / LEAST_ROWS + 1)};
  const pt_status status = make(ctx, &job, made);
  for (int k = 0; job.shares && k < job.count; k++) {
    pt_list_free(&job.shares[k].columns);
    pt_list_free(&job.shares[k].values);
  }
  pt_free(job.shares);
  return pt_agree(ctx, status);
}
