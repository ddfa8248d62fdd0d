/* P = (1 - omega D^-1 A) T, where T cuts the near-null vectors into their aggregates. */
#include "cg/multigrid/setup.h"
#include "comm/collective.h"

/* The usual 4/3 over the greatest eigenvalue, whose bound has a margin. */
static const double DAMPING = 1.5;

static pt_status cut_vectors(const pt_cg_fine *fine, const pt_cg_aggregates *aggregates,
                             pt_cg_csr *t) {
  const int64_t rows = fine->matrix.own.count, size = fine->block_size, count = fine->null_count;
  PT_PASS(pt_cg_csr_allocate(t, rows, rows * pt_max(count, 1)));
  for (int64_t node = 0, i = 0, at = 0; i < rows; node++) {
    const int64_t first = aggregates->of_node[node] * pt_cg_coarse_block_size(fine);
    for (int64_t unknown = 0; unknown < size; unknown++) {
      for (int64_t k = 0; k < count && first >= 0; k++, at++)
        t->columns[at] = first + k, t->values[at] = fine->near_null[i * count + k];
      if (count == 0 && first >= 0) t->columns[at] = first + unknown, t->values[at++] = 1;
      t->row_start[++i] = at;
    }
  }
  return PT_OK;
}

static double dot(const double *u, const double *v, int64_t length) {
  double sum = 0;
  for (int64_t k = 0; k < length; k++) sum += u[k] * v[k];
  return sum;
}

/* Gram and Schmidt's QR of one aggregate's vectors, in place. One that depends on those before it
 * becomes 0. */
static void orthonormalise(double *vectors, int64_t count, int64_t length, double *triangle) {
  for (int64_t k = 0; k < count; k++) {
    double *v = vectors + k * length;
    const double before = dot(v, v, length);
    for (int64_t n = 0; n < k; n++) {
      const double *q = vectors + n * length, share = triangle[n * count + k] = dot(q, v, length);
      for (int64_t i = 0; i < length; i++) v[i] -= share * q[i];
    }
    const double after = dot(v, v, length), norm = after > 1e-20 * before ? sqrt(after) : 0;
    for (int64_t i = 0; i < length; i++) v[i] = norm > 0 ? v[i] / norm : 0;
    triangle[k * count + k] = norm;
  }
}

/* In the transpose, all of an aggregate is on one rank. */
static pt_status orthonormalise_all(const pt_cg_fine *fine, const pt_layout *coarse, pt_cg_csr *t,
                                    double **near_null) {
  pt_context *ctx = fine->matrix.ctx;
  const int64_t count = fine->null_count, rows = pt_layout_count(coarse);
  pt_cg_csr pieces = {0};
  pt_status status;
  PT_TRY(pt_cg_transpose(
      &(pt_cg_sparse){ctx, fine->matrix.rows, coarse, pt_cg_rank_rows_of(&t->view)}, &pieces));
  pt_cg_csr_free(t);
  PT_TRY(pt_agree(ctx, PT_NEW(*near_null, rows * count)));
#pragma omp parallel for num_threads(ctx->threads)
  for (int64_t row = 0; row < rows; row += count)
    orthonormalise(pieces.values + pieces.row_start[row], count,
                   pieces.row_start[row + 1] - pieces.row_start[row], *near_null + row * count);
  status = pt_cg_transpose(
      &(pt_cg_sparse){ctx, coarse, fine->matrix.rows, pt_cg_rank_rows_of(&pieces.view)}, t);
done:
  pt_cg_csr_free(&pieces);
  return status;
}

typedef struct {
  const pt_cg_fine *fine;
  const bool *is_weak;
  pt_cg_widened t;
  double omega;
} smoothing;

/* A weak link goes to the diagonal, which keeps the constant and leaves P sparse. */
static void sum_smoothed_row(const void *argument, int64_t i, pt_cg_accumulator *result,
                             pt_cg_accumulator *scratch) {
  (void)scratch;
  const smoothing *job = argument;
  const pt_cg_fine *fine = job->fine;
  const pt_cg_global_row row = pt_cg_global_row_at(&fine->matrix.own, i);
  const bool *is_weak = job->is_weak ? job->is_weak + fine->matrix.own.start[i] : NULL;
  const pt_cg_global_row own = pt_cg_global_row_at(&job->t.own, i);
  const double diagonal = fine->scale * pt_cg_entry_in(row, fine->columns.begin + i);
  if (diagonal == 0 || own.length == 0) return;
  const double weight = -job->omega / diagonal;
  const pt_cg_numbering columns = job->t.columns;
  pt_cg_accumulator sum = *result;
  pt_cg_accumulate_row(&sum, &columns, 1, own);
  for (int64_t k = 0; k < row.length; k++) {
    const int64_t place = is_weak && is_weak[k] ? fine->columns.lower + i
                                                : pt_cg_place_of(&fine->columns, row.columns[k]);
    pt_cg_accumulate_row(&sum, &columns, weight * (fine->scale * row.values[k]),
                         pt_cg_widened_row(&job->t, place));
  }
  result->count = sum.count;
}

pt_status pt_cg_prolongation(const pt_cg_fine *fine, const pt_cg_aggregates *aggregates,
                             const pt_layout *coarse, bool smooths, pt_cg_csr *p,
                             double **near_null) {
  pt_context *ctx = fine->matrix.ctx;
  pt_cg_csr t = {0};
  smoothing job = {fine, aggregates->is_weak, .omega = DAMPING / fine->greatest};
  pt_status status;
  PT_TRY(pt_agree(ctx, cut_vectors(fine, aggregates, &t)));
  if (fine->null_count) PT_TRY(orthonormalise_all(fine, coarse, &t, near_null));
  if (!smooths) {
    *p = t;
    return PT_OK;
  }
  PT_TRY(pt_cg_widen(&(pt_cg_sparse){ctx, fine->matrix.rows, coarse, pt_cg_rank_rows_of(&t.view)},
                     &fine->columns, &job.t));
  status = pt_cg_make_rows(
      ctx, &(pt_cg_formula){fine->matrix.own.count, &job.t.columns, 0, sum_smoothed_row, &job}, p);
done:
  pt_cg_widened_free(&job.t);
  pt_cg_csr_free(&t);
  return status;
}
