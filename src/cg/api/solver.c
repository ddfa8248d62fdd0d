/* Making a solver: check the matrix, cut it, store it, and build its preconditioner. */
#include "cg/api/solver.h"

#include "base/options.h"
#include "cg/api/options.h"
#include "cg/api/transit.h"
#include "cg/engine/steps.h"
#include "cg/model/csr.h"
#include "comm/collective.h"
#include "comm/shift.h"
#include "numeric/bits.h"

/* What set-up holds only while it runs. Starts as {.cg = ...}. */
typedef struct {
  pt_cg *cg;
  pt_csr matrix; /* sorted */
  pt_cg_csr sorted_copy;
  pt_cg_diagonal_range diagonal;
  pt_cg_rank_rows rows;
  pt_cg_values values;        /* the new ones, and then the old */
  pt_cg_multigrid *multigrid; /* likewise */
} intake;

static pt_status read_matrix(pt_csr *matrix, const pt_csr *given) {
  static const int64_t no_rows[] = {0};
  if (!given) return PT_FAIL(PT_ERR_INPUT, "the matrix is NULL; give a pt_csr, even of no rows");
  PT_PASS(pt_options_read(matrix, sizeof *matrix, given, "pt_csr"));
  if (matrix->rows < 0)
    return PT_FAIL(PT_ERR_INPUT, "a rank has %" PRId64 " rows; give 0 or more", matrix->rows);
  if (matrix->rows == 0) matrix->row_start = no_rows;
  return PT_OK;
}

/* Leaves in->matrix sorted, and fit for CG. */
static pt_status check_matrix(intake *in) {
  pt_context *ctx = in->cg->ctx;
  const pt_layout *given = &in->cg->given;
  bool sorted = true;
  PT_PASS(pt_cg_check_entries(ctx, given, &in->matrix, &sorted));
  if (pt_any(ctx, !sorted)) {
    PT_PASS(pt_agree(ctx, sorted ? PT_OK : pt_cg_csr_sorted_copy(&in->sorted_copy, &in->matrix)));
    if (!sorted) in->matrix = in->sorted_copy.view;
    PT_PASS(pt_cg_check_entries(ctx, given, &in->matrix, &sorted)); /* repeats may overflow */
  }
  if (!in->cg->options.unchecked)
    return pt_cg_check_symmetric_positive(ctx, given, &in->matrix, &in->diagonal);
  in->diagonal = pt_cg_survey_diagonal(ctx, given, &in->matrix);
  return PT_OK;
}

static uint64_t hash_pattern(const pt_context *ctx, const pt_csr *matrix) {
  uint64_t hash = 0;
#pragma omp parallel for num_threads(ctx->threads) reduction(+ : hash)
  for (int64_t row = 0; row < matrix->rows; row++) {
    const uint64_t key = pt_mix((uint64_t)row + 1);
    for (int64_t k = matrix->row_start[row]; k < matrix->row_start[row + 1]; k++)
      hash += pt_mix(key + (uint64_t)matrix->columns[k]);
  }
  return hash;
}

static uint64_t hash_entries(const pt_cg *cg, const pt_csr *matrix) {
  uint64_t hash = 0;
#pragma omp parallel for num_threads(cg->ctx->threads) reduction(+ : hash)
  for (int64_t row = 0; row < matrix->rows; row++) {
    const uint64_t key = pt_mix((uint64_t)(cg->given.begin + row) + 1);
    for (int64_t k = matrix->row_start[row]; k < matrix->row_start[row + 1]; k++)
      hash += pt_mix(pt_mix(key + (uint64_t)matrix->columns[k]) ^ pt_bits_of(matrix->values[k]));
  }
  return hash;
}

/* On the host each thread is a part. One with little to do costs more than it brings. */
static int count_parts(const pt_cg *cg) {
  enum { LEAST_BLOCKS_PER_THREAD = 8 };
  const pt_context *ctx = cg->ctx;
  const int64_t blocks = cg->given.total / cg->options.block_rows / ctx->ranks;
  if (ctx->devices) return ctx->devices;
  return (int)pt_max(1, pt_min(ctx->threads, blocks / LEAST_BLOCKS_PER_THREAD));
}

static pt_status distribute(intake *in) {
  pt_cg *cg = in->cg;
  const int parts = count_parts(cg);
  const int64_t grain = pt_cg_grain(cg->options.block_rows, cg->options.block_size);
  if (cg->options.distribution == PT_CG_EQUAL_ROWS)
    return pt_layout_even(cg->ctx, cg->given.total, parts, grain, &cg->layout);
  return pt_layout_weighted(cg->ctx, &cg->given, in->matrix.row_start, parts, grain, &cg->layout);
}

/* Each is scaled to a greatest magnitude near 1. */
static pt_status take_near_null(pt_cg *cg) {
  const int64_t count = cg->options.near_null_count, rows = pt_layout_count(&cg->given);
  const int64_t own_rows = pt_layout_count(&cg->layout);
  if (count == 0) return PT_OK;
  PT_PASS(pt_agree(cg->ctx, PT_NEW(cg->near_null, count * own_rows)));
  for (int64_t k = 0; k < count; k++) {
    const double *given = rows && cg->options.near_null ? cg->options.near_null + k * rows : NULL;
    double largest = 0;
    PT_PASS(pt_agree(cg->ctx, pt_cg_check_finite(cg, given, "a near-null vector", &largest)));
    largest = pt_largest(cg->ctx, largest);
    if (largest == 0)
      return PT_FAIL(PT_ERR_INPUT, "near-null vector %" PRId64 " is 0; leave it out", k + 1);
    pt_shift(cg->ctx, &cg->given, &cg->layout, sizeof *given, given, cg->transit);
    for (int64_t row = 0; row < own_rows; row++)
      cg->near_null[row * count + k] = ldexp(cg->transit[row], -ilogb(largest));
  }
  return PT_OK;
}

static pt_status create_vectors(pt_cg *cg) {
  const pt_cg_operator *a = &cg->matrix;
  for (int which = 0; which < PT_CG_U; which++)
    PT_PASS(pt_cg_vector_create(a, which == PT_CG_P ? a : NULL, NULL, &cg->vectors[which]));
  if (cg->options.preconditioner != PT_CG_PC_NONE) return PT_OK;
  PT_PASS(pt_cg_vector_create(a, NULL, NULL, &cg->ones));
  for (int64_t row = 0; row < pt_layout_count(&cg->layout); row++) cg->transit[row] = 1;
  pt_cg_vector_upload(a, &cg->ones, cg->transit);
  return PT_OK;
}

static const char *name_format(const pt_cg *cg) {
  int64_t in_bands = 0;
  for (int k = 0; k < cg->matrix.parts; k++) in_bands += cg->matrix.values.storage[k].band_nonzeros;
  if (2 * pt_total(cg->ctx, in_bands) > cg->info.nonzeros) return "dia";
  return cg->options.format == PT_CG_FORMAT_CSR ? "csr" : "ell";
}

static double scale_of(const intake *in) { return ldexp(1, -in->diagonal.middle); }

/* For the values that cg->matrix has. Changes nothing if it fails. */
static pt_status complete(intake *in) {
  pt_cg *cg = in->cg;
  if (cg->options.preconditioner >= PT_CG_PC_CHEBYSHEV)
    PT_PASS(pt_cg_multigrid_create(&cg->matrix, &in->rows, scale_of(in), cg->near_null,
                                   &in->multigrid));
  pt_cg_multigrid *old = cg->multigrid;
  cg->multigrid = in->multigrid, in->multigrid = old;
  cg->diagonal = in->diagonal;
  if (cg->ctx->checkpoints) cg->entries_hash = hash_entries(cg, &in->matrix);
  cg->info.format = name_format(cg);
  cg->info.levels = cg->multigrid ? cg->multigrid->level_count : 1;
  cg->info.complexity = 1 + (cg->multigrid ? (double)cg->multigrid->coarse_nonzeros /
                                                 fmax(1, (double)cg->info.nonzeros)
                                           : 0);
  pt_cg_count_work(cg);
  pt_cg_reset(cg);
  return PT_OK;
}

static pt_status with_intake(pt_cg *cg, const pt_csr *matrix, pt_status (*work)(intake *in)) {
  pt_timer *timer = pt_timer_named(&cg->ctx->timers, "convert");
  const double started = pt_now();
  intake in = {.cg = cg};
  pt_status status = pt_agree(cg->ctx, read_matrix(&in.matrix, matrix));
  if (status == PT_OK) status = work(&in);
  pt_cg_multigrid_destroy(in.multigrid);
  pt_cg_values_destroy(&cg->matrix, &in.values);
  pt_cg_rank_rows_destroy(&in.rows);
  pt_cg_csr_free(&in.sorted_copy);
  pt_timer_stop(timer, started);
  return status;
}

static pt_status take_first_matrix(intake *in) {
  pt_cg *cg = in->cg;
  pt_context *ctx = cg->ctx;
  PT_PASS(pt_layout_from_counts(ctx, in->matrix.rows, &cg->given));
  if (cg->given.total == 0)
    return PT_FAIL(PT_ERR_INPUT, "the matrix has no rows; give at least one");
  if (cg->given.total % cg->options.block_size)
    return PT_FAIL(PT_ERR_INPUT,
                   "the block size %d does not divide the %" PRId64
                   " rows; give the unknowns of a node",
                   cg->options.block_size, cg->given.total);
  PT_PASS(check_matrix(in));
  cg->pattern = hash_pattern(ctx, &in->matrix);
  cg->info = (pt_cg_info){.rows = cg->given.total,
                          .nonzeros = pt_total(ctx, in->matrix.row_start[in->matrix.rows])};
  pt_cg_forget_result(cg);

  PT_PASS(distribute(in));
  PT_PASS(pt_agree(ctx, PT_NEW(cg->transit, pt_layout_count(&cg->layout))));
  PT_PASS(take_near_null(cg));
  PT_PASS(pt_cg_rank_rows_create(ctx, &cg->given, &cg->layout, &in->matrix, &in->rows));
  cg->matrix = (pt_cg_operator){ctx, &cg->options, &cg->layout, &cg->layout};
  PT_PASS(pt_cg_operator_create(&cg->matrix, &in->rows, scale_of(in)));
  PT_PASS(complete(in));
  return pt_agree(ctx, create_vectors(cg));
}

static void swap_values(intake *in) {
  const pt_cg_values other = in->cg->matrix.values;
  in->cg->matrix.values = in->values, in->values = other;
}

/* The old values go only when the new ones stand on all ranks. */
static pt_status take_new_values(intake *in) {
  pt_cg *cg = in->cg;
  pt_context *ctx = cg->ctx;
  bool differs = pt_any(ctx, in->matrix.rows != pt_layout_count(&cg->given));
  if (!differs) {
    PT_PASS(check_matrix(in));
    differs = pt_any(ctx, hash_pattern(ctx, &in->matrix) != cg->pattern);
  }
  if (differs)
    return PT_FAIL(PT_ERR_INPUT, "the new values have another pattern of rows and columns; make a "
                                 "new solver for it");
  PT_PASS(pt_cg_rank_rows_create(ctx, &cg->given, &cg->layout, &in->matrix, &in->rows));
  PT_PASS(pt_cg_values_create(&cg->matrix, &in->rows, scale_of(in), &in->values));
  swap_values(in);
  const pt_status status = complete(in);
  if (status != PT_OK) swap_values(in);
  return status;
}

pt_status pt_cg_create(pt_context *ctx, const pt_csr *matrix, const pt_cg_options *options,
                       pt_cg **out) {
  pt_status status;
  pt_cg *cg = NULL;
  PT_TRY(pt_agree(ctx, PT_NEW(cg, 1)));
  cg->ctx = ctx;
  PT_TRY(pt_cg_read_options(ctx, options, &cg->options));
  PT_TRY(with_intake(cg, matrix, take_first_matrix));
done:
  if (status != PT_OK) pt_cg_destroy(cg);
  *out = status == PT_OK ? cg : NULL;
  return status;
}

pt_status pt_cg_replace_values(pt_cg *cg, const pt_csr *matrix) {
  return with_intake(cg, matrix, take_new_values);
}

const pt_cg_info *pt_cg_describe(const pt_cg *cg) { return &cg->info; }

void pt_cg_destroy(pt_cg *cg) {
  if (!cg) return;
  pt_cg_reset(cg);
  for (int which = 0; which < PT_CG_VECTORS; which++) pt_cg_vector_destroy(&cg->vectors[which]);
  for (int k = 0; k < 2; k++) pt_cg_vector_destroy(&cg->spare[k]);
  pt_cg_vector_destroy(&cg->ones);
  pt_cg_multigrid_destroy(cg->multigrid);
  pt_cg_operator_destroy(&cg->matrix);
  pt_sums_destroy(cg->pipeline_sums);
  pt_layout_clear(&cg->given);
  pt_layout_clear(&cg->layout);
  pt_free(cg->near_null);
  pt_free(cg->transit);
  pt_free(cg);
}
