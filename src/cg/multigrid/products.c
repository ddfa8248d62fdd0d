/* The matrices that follow from a level's by a formula: that of its nodes, and the next level's. */
#include "cg/multigrid/setup.h"
#include "comm/collective.h"

typedef struct {
  const pt_cg_fine *fine;
  pt_cg_numbering nodes;
} condensing;

static void sum_node(const void *argument, int64_t node, pt_cg_accumulator *result,
                     pt_cg_accumulator *scratch) {
  (void)scratch;
  const condensing *job = argument;
  const int64_t size = job->fine->block_size;
  for (int64_t i = node * size; i < (node + 1) * size; i++) {
    const pt_cg_global_row row = pt_cg_global_row_at(&job->fine->matrix.own, i);
    for (int64_t k = 0; k < row.length;) {
      const int64_t other = row.columns[k] / size;
      double sum = 0;
      for (; k < row.length && row.columns[k] < (other + 1) * size; k++)
        sum += fabs(job->fine->scale * row.values[k]);
      pt_cg_accumulate(result, pt_cg_place_of(&job->nodes, other), sum);
    }
  }
}

pt_status pt_cg_condense(const pt_cg_fine *fine, pt_cg_csr *nodes) {
  const pt_cg_numbering *columns = &fine->columns;
  const int64_t size = fine->block_size;
  condensing job = {fine, {columns->begin / size, columns->owned / size}};
  pt_ghosts *ghosts = &job.nodes.ghosts;
  pt_status status;
  PT_TRY(pt_agree(fine->matrix.ctx, PT_NEW(ghosts->ids, columns->ghosts.count)));
  for (int64_t k = 0; k < columns->ghosts.count; k++)
    if (k == 0 || columns->ghosts.ids[k] / size != ghosts->ids[ghosts->count - 1])
      ghosts->ids[ghosts->count++] = columns->ghosts.ids[k] / size;
  job.nodes.lower = pt_count_below(ghosts->ids, ghosts->count, job.nodes.begin);
  status = pt_cg_make_rows(fine->matrix.ctx,
                           &(pt_cg_formula){job.nodes.owned, &job.nodes, 0, sum_node, &job}, nodes);
done:
  pt_free(ghosts->ids);
  return status;
}

/* A coarse unknown with less of the energy that its greatest part has alone is a null vector. */
static const double NO_ENERGY = 1e-11;

enum { BATCH = 64 };

typedef struct {
  const pt_cg_sparse *r;
  double scale;
  pt_cg_numbering r_columns;
  pt_cg_widened a, p;
} triple;

/* Adds up rows of `matrix`. They lie far apart, so a batch of them is asked for before any is used.
 */
static void add_rows(const pt_cg_widened *matrix, const int32_t *places, const double *factors,
                     int64_t count, pt_cg_accumulator *sum) {
  const pt_cg_numbering columns = matrix->columns;
  pt_cg_accumulator own = *sum;
  pt_cg_global_row rows[BATCH];
  for (int64_t k = 0; k < count; k++) {
    rows[k] = pt_cg_widened_row(matrix, places[k]);
    __builtin_prefetch(rows[k].columns);
    __builtin_prefetch(rows[k].values);
  }
  for (int64_t k = 0; k < count; k++) pt_cg_accumulate_row(&own, &columns, factors[k], rows[k]);
  sum->count = own.count;
}

/* (R A) P, so that no product of two is ever stored. */
static void sum_coarse_row(const void *argument, int64_t i, pt_cg_accumulator *result,
                           pt_cg_accumulator *scratch) {
  const triple *job = argument;
  const pt_cg_global_row r = pt_cg_global_row_at(&job->r->own, i);
  int32_t places[BATCH];
  double factors[BATCH];
  if (r.length == 0) return;
  for (int64_t first = 0; first < r.length; first += BATCH) {
    const int64_t count = pt_min(BATCH, r.length - first);
    for (int64_t k = 0; k < count; k++) {
      places[k] = pt_cg_place_of(&job->r_columns, r.columns[first + k]);
      factors[k] = job->scale * r.values[first + k];
    }
    add_rows(&job->a, places, factors, count, scratch);
  }
  for (int64_t first = 0; first < scratch->count; first += BATCH) {
    const int64_t count = pt_min(BATCH, scratch->count - first);
    for (int64_t k = 0; k < count; k++)
      factors[k] = pt_cg_take_sum(scratch, scratch->places[first + k]);
    add_rows(&job->p, scratch->places + first, factors, count, result);
  }
  scratch->count = 0;

  int64_t greatest = 0;
  for (int64_t k = 0; k < r.length; k++)
    greatest = fabs(r.values[k]) > fabs(r.values[greatest]) ? k : greatest;
  /* Such a row is rounding noise. Left empty, its unknown stays 0. */
  const int64_t id = r.columns[greatest];
  const double diagonal =
      pt_cg_entry_in(pt_cg_widened_row(&job->a, pt_cg_place_of(&job->r_columns, id)), id);
  const double alone = job->scale * diagonal * r.values[greatest] * r.values[greatest];
  if (result->values[job->p.columns.lower + i] / alone > NO_ENERGY) return;
  for (int64_t k = 0; k < result->count; k++) result->values[result->places[k]] = 0;
}

enum { SAMPLE = 61 }; /* one row in so many */

static void sum_sampled_row(const void *argument, int64_t i, pt_cg_accumulator *result,
                            pt_cg_accumulator *scratch) {
  const triple *job = argument;
  if ((job->r->rows->begin + i) % SAMPLE == SAMPLE / 2) sum_coarse_row(job, i, result, scratch);
}

pt_status pt_cg_galerkin(const pt_cg_fine *fine, const pt_cg_sparse *r, const pt_cg_sparse *p,
                         double most, pt_cg_csr *product) {
  triple job = {r, fine->scale};
  pt_status status;
  PT_TRY(pt_agree(r->ctx, pt_cg_number_columns(r, &job.r_columns)));
  PT_TRY(pt_cg_widen(&fine->matrix, &job.r_columns, &job.a));
  PT_TRY(pt_cg_widen(p, &job.a.columns, &job.p));
  pt_cg_formula formula = {r->own.count, &job.p.columns, pt_cg_place_count(&job.a.columns),
                           sum_sampled_row, &job};
  if ((double)r->rows->total * (double)r->rows->total > most) {
    PT_TRY(pt_cg_make_rows(r->ctx, &formula, product));
    const int64_t entries = SAMPLE * pt_total(r->ctx, product->row_start[r->own.count]);
    pt_cg_csr_free(product);
    if ((double)entries > most) goto done;
  }
  formula.sum_row = sum_coarse_row;
  status = pt_cg_make_rows(r->ctx, &formula, product);
done:
  pt_free(job.r_columns.ghosts.ids);
  pt_cg_widened_free(&job.a);
  pt_cg_widened_free(&job.p);
  return status;
}
