/* Builds the levels, one from the other. */
#include "base/log.h"
#include "cg/multigrid/multigrid.h"
#include "cg/multigrid/setup.h"
#include "comm/collective.h"

enum {
  MOST_INVERTED_ROWS = 150,
  BLOCKS_IN_A_GRAIN = 4, /* of coarse levels, which so gather on few parts as they shrink */
};
/* A level with more than this share of the last one's rows is not worth having. */
static const double SLOWEST_COARSENING = 0.7;
/* The next level may have this many times the entries of one. */
static const double MOST_GROWTH = 2;
/* The smoother damps eigenvalues down to this share of the greatest. A polynomial that works alone
 * does best with about 1 / (8 degree^2). */
static const double SMOOTHED = 0.25;

/* What lives until the next level is made. Starts as {0}. */
typedef struct {
  pt_cg_fine fine;
  pt_cg_csr matrix; /* below the finest level, like the next */
  double *near_null;
} stage;

static void free_stage(stage *s) {
  pt_free(s->fine.columns.ghosts.ids);
  pt_cg_csr_free(&s->matrix);
  pt_free(s->near_null);
  *s = (stage){0};
}

static pt_status store(pt_cg_operator *op, const pt_cg_options *options,
                       const pt_cg_sparse *matrix) {
  *op = (pt_cg_operator){matrix->ctx, options, matrix->rows, matrix->columns,
                         options->block_size == 1 && options->near_null_count <= 1};
  return pt_cg_operator_create(op, &matrix->own, 1);
}

/* Leaves next->matrix {0} if smoothing would fill it in, as on a graph without geometry. */
static pt_status make_transfers(pt_cg_level *level, const pt_cg_fine *fine,
                                const pt_cg_aggregates *aggregates, bool smooths, stage *next) {
  pt_context *ctx = fine->matrix.ctx;
  const pt_cg_options *options = level->matrix->options;
  const pt_layout *coarse = &level[1].layout;
  pt_cg_csr p_rows = {0}, r_rows = {0};
  pt_status status;
  PT_TRY(pt_cg_prolongation(fine, aggregates, coarse, smooths, &p_rows, &next->near_null));
  const pt_cg_sparse p = {ctx, fine->matrix.rows, coarse, pt_cg_rank_rows_of(&p_rows.view)};
  PT_TRY(pt_cg_transpose(&p, &r_rows));
  const pt_cg_sparse r = {ctx, coarse, fine->matrix.rows, pt_cg_rank_rows_of(&r_rows.view)};
  const double entries = (double)pt_total(ctx, fine->matrix.own.start[fine->matrix.own.count]);
  PT_TRY(pt_cg_galerkin(fine, &r, &p, smooths ? MOST_GROWTH * entries : INFINITY, &next->matrix));
  if (!next->matrix.row_start) goto done;
  PT_TRY(store(&level->restriction, options, &r));
  pt_cg_csr_free(&r_rows);
  PT_TRY(store(&level->prolongation, options, &p));
  next->fine = (pt_cg_fine){{ctx, coarse, coarse, pt_cg_rank_rows_of(&next->matrix.view)},
                            1,
                            .block_size = pt_cg_coarse_block_size(fine),
                            .null_count = fine->null_count,
                            .near_null = next->near_null};
done:
  pt_cg_csr_free(&p_rows);
  pt_cg_csr_free(&r_rows);
  return status;
}

/* Adds a level, unless that would gain too little. */
static pt_status coarsen(pt_cg_multigrid *multigrid, pt_cg_fine *fine, stage *next) {
  pt_context *ctx = fine->matrix.ctx;
  pt_cg_level *level = &multigrid->levels[multigrid->level_count - 1];
  pt_cg_aggregates aggregates = {0};
  pt_status status;
  PT_TRY(pt_agree(ctx, pt_cg_number_columns(&fine->matrix, &fine->columns)));
  fine->matrix.numbering = &fine->columns;
  PT_TRY(pt_cg_aggregate(fine, &aggregates));
  const int64_t size = pt_cg_coarse_block_size(fine), rows = aggregates.total * size;
  if (rows == 0 || (double)rows > SLOWEST_COARSENING * (double)fine->matrix.rows->total) goto done;
  const int64_t grain =
      pt_cg_grain((int64_t)BLOCKS_IN_A_GRAIN * level->matrix->options->block_rows, size);
  multigrid->level_count++;
  PT_TRY(pt_layout_even(ctx, rows, level->matrix->parts, grain, &level[1].layout));
  for (int tries = 0; !next->matrix.row_start; tries++) {
    free_stage(next);
    PT_TRY(make_transfers(level, fine, &aggregates, tries == 0, next));
  }
  multigrid->coarse_nonzeros += pt_total(ctx, next->matrix.row_start[next->matrix.view.rows]);
done:
  pt_free(aggregates.of_node);
  pt_free(aggregates.is_weak);
  return status;
}

static pt_status invert_level(pt_cg_level *level, const pt_cg_options *options,
                              const pt_cg_fine *fine) {
  pt_cg_csr inverse = {0};
  pt_cg_sparse rows = fine->matrix;
  pt_status status;
  PT_TRY(pt_cg_invert(fine, &inverse));
  rows.own = pt_cg_rank_rows_of(&inverse.view);
  PT_TRY(store(&level->own, options, &rows));
  level->matrix = &level->own, level->is_inverted = true;
done:
  pt_cg_csr_free(&inverse);
  return status;
}

/* Finishes the last level, and may add another. */
static pt_status finish_level(pt_cg_multigrid *multigrid, pt_cg_fine *fine, stage *next) {
  const pt_cg_options *options = multigrid->levels->matrix->options;
  const bool coarsens = options->preconditioner == PT_CG_PC_AMG;
  pt_cg_level *level = &multigrid->levels[multigrid->level_count - 1];
  /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a level that was added has rows. */
  if (coarsens && fine->matrix.rows->total <= MOST_INVERTED_ROWS)
    return invert_level(level, options, fine);
  if (!level->matrix) {
    PT_PASS(store(&level->own, options, &fine->matrix));
    level->matrix = &level->own;
  }
  PT_PASS(pt_cg_bound_spectrum(level->matrix, fine));
  level->high = fine->greatest;
  level->low =
      fine->greatest * (coarsens ? SMOOTHED : 1 / (8.0 * options->degree * options->degree));
  return coarsens && multigrid->level_count < PT_CG_MOST_LEVELS ? coarsen(multigrid, fine, next)
                                                                : PT_OK;
}

static pt_status create_vectors(pt_cg_multigrid *multigrid) {
  for (int k = 0; k < multigrid->level_count; k++) {
    pt_cg_level *level = &multigrid->levels[k];
    const pt_cg_operator *a = level->matrix;
    if (k > 0 || level->is_inverted)
      PT_PASS(pt_cg_vector_create(a, level->is_inverted ? a : NULL, NULL, &level->b));
    for (int n = 0; n < 2; n++)
      PT_PASS(pt_cg_vector_create(a, a, k ? &level[-1].prolongation : NULL, &level->x[n]));
    if (k + 1 < multigrid->level_count)
      PT_PASS(pt_cg_vector_create(a, &level->restriction, NULL, &level->residual));
  }
  return PT_OK;
}

/* The smoother would leave such a row out, and the preconditioner would be singular. */
static pt_status check_diagonal(const pt_cg_operator *matrix, const pt_cg_rank_rows *rows) {
  for (int64_t i = 0; i < rows->count && matrix->options->unchecked; i++) {
    const pt_cg_global_row row = pt_cg_global_row_at(rows, i);
    if (pt_cg_entry_in(row, matrix->rows->begin + i) != 0) continue;
    for (int64_t k = 0; k < row.length; k++)
      if (row.values[k] != 0)
        return PT_FAIL(PT_ERR_INPUT,
                       "row %" PRId64 " has 0 on the diagonal; choose another preconditioner",
                       matrix->rows->begin + i + 1);
  }
  return PT_OK;
}

pt_status pt_cg_multigrid_create(const pt_cg_operator *matrix, const pt_cg_rank_rows *rows,
                                 double scale, const double *near_null, pt_cg_multigrid **out) {
  pt_context *ctx = matrix->ctx;
  const double started = pt_now();
  PT_PASS(pt_agree(ctx, check_diagonal(matrix, rows)));
  PT_PASS(pt_agree(ctx, PT_NEW(*out, 1)));
  pt_cg_multigrid *multigrid = *out;
  multigrid->level_count = 1, multigrid->degree = matrix->options->degree;
  multigrid->levels->matrix = matrix;
  stage now = {{{ctx, matrix->rows, matrix->rows, *rows},
                scale,
                .block_size = matrix->options->block_size,
                .null_count = matrix->options->near_null_count,
                .near_null = near_null}};
  pt_status status = PT_OK;
  pt_progress progress = pt_progress_begin(ctx->log, started);
  for (int k = 0; k < multigrid->level_count && status == PT_OK; k++) {
    stage next = {0};
    /* A level takes about a quarter as long as the one before. */
    const int64_t all = (int64_t)1 << 2 * pt_min(k, 30);
    pt_progress_tick(&progress, all - 1, all, "building", "the multigrid");
    status = finish_level(multigrid, &now.fine, &next);
    free_stage(&now);
    now = next;
  }
  pt_progress_end(&progress);
  free_stage(&now);
  if (status == PT_OK) status = pt_agree(ctx, create_vectors(multigrid));
  pt_timer_stop(pt_timer_named(&ctx->timers, "hierarchy"), started);
  return status;
}

void pt_cg_multigrid_destroy(pt_cg_multigrid *multigrid) {
  for (int k = 0; multigrid && k < multigrid->level_count; k++) {
    pt_cg_level *level = &multigrid->levels[k];
    pt_cg_vector *const vectors[] = {&level->b, &level->x[0], &level->x[1], &level->residual};
    for (size_t n = 0; n < PT_COUNT_OF(vectors); n++) pt_cg_vector_destroy(vectors[n]);
    pt_cg_operator_destroy(&level->own);
    pt_cg_operator_destroy(&level->restriction);
    pt_cg_operator_destroy(&level->prolongation);
    pt_layout_clear(&level->layout);
  }
  pt_free(multigrid);
}
