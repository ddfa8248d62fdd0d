/* Making a solver: check the matrix, cut it, plan the halo, and store each part's rows. */
#include "cg/solver.h"

#include "base/options.h"
#include "cg/csr.h"
#include "cg/steps.h"
#include "comm/collective.h"

/* What set-up holds only while it runs. Starts as {.cg = ...}. */
typedef struct {
  pt_cg *cg;
  pt_csr matrix; /* sorted */
  pt_cg_csr sorted_copy;
  pt_cg_diagonal_range diagonal;
  pt_cg_rank_rows rows;
  pt_cg_storage *storage;
} intake;

static pt_status check_choice(unsigned value, unsigned last, const char *name) {
  if (value <= last) return PT_OK;
  return PT_FAIL(PT_ERR_INPUT, "the %s is %u; give one of its constants in partita/cg.h", name,
                 value);
}

static pt_status read_options(pt_cg_options *options, const pt_cg_options *given) {
  PT_PASS(pt_options_read(options, sizeof *options, given, "pt_cg_options"));
  PT_PASS(check_choice(options->preconditioner, PT_CG_PC_NONE, "preconditioner"));
  PT_PASS(check_choice(options->format, PT_CG_FORMAT_ELL, "format"));
  PT_PASS(check_choice(options->distribution, PT_CG_EQUAL_ROWS, "distribution"));
  PT_PASS(check_choice(options->exchange, PT_CG_EXCHANGE_GATHER, "exchange"));
  if (options->block_rows == 0) options->block_rows = PT_CG_BLOCK_ROWS;
  const int32_t rows = options->block_rows;
  if (rows < PT_CG_DOT_LANES || rows > PT_CG_BLOCK_ROWS || (rows & (rows - 1)))
    return PT_FAIL(PT_ERR_INPUT, "a block cannot have %d rows; give 16, 32, 64, 128 or 256", rows);
  return PT_OK;
}

static pt_status check_same_everywhere(pt_context *ctx, const pt_cg_options *options) {
  const uint64_t choices = options->preconditioner | options->format << 8 |
                           options->distribution << 16 | options->exchange << 24;
  if (pt_all_same(ctx, choices | (uint64_t)options->block_rows << 32)) return PT_OK;
  return PT_FAIL(PT_ERR_INPUT, "the ranks differ in their pt_cg_options; give all the same");
}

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
  return pt_cg_check_symmetric_positive(ctx, given, &in->matrix, &in->diagonal);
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
  const int parts = count_parts(cg), grain = cg->options.block_rows;
  if (cg->options.distribution == PT_CG_EQUAL_ROWS)
    return pt_layout_even(cg->ctx, cg->given.total, parts, grain, &cg->layout);
  return pt_layout_weighted(cg->ctx, &cg->given, in->matrix.row_start, parts, grain, &cg->layout);
}

static pt_status allocate(pt_cg *cg) {
  const int parts = cg->layout.local_parts;
  PT_PASS(PT_NEW(cg->parts, parts));
  PT_PASS(PT_NEW(cg->ghosts, parts));
  PT_PASS(PT_NEW(cg->directions, parts));
  PT_PASS(PT_NEW(cg->transit, pt_layout_count(&cg->layout)));
  for (int k = 0; k < parts; k++) cg->parts[k].place = pt_place_of(cg->ctx, k);
  return pt_sums_create(cg->ctx, parts, 2, &cg->sums);
}

static pt_status find_ghosts(void *argument, int k) {
  const intake *in = argument;
  const pt_cg *cg = in->cg;
  const pt_cg_part_rows rows = pt_cg_part_rows_of(&in->rows, &cg->layout, k);
  if (cg->options.exchange == PT_CG_EXCHANGE_HALO) return pt_cg_find_ghosts(&rows, &cg->ghosts[k]);
  return pt_cg_all_ghosts(&rows, cg->layout.total, &cg->ghosts[k]);
}

static int64_t count_lower_ghosts(const pt_cg *cg, int k) {
  return pt_count_below(cg->ghosts[k].ids, cg->ghosts[k].count,
                        cg->layout.start[cg->layout.first_local + k]);
}

static pt_status store_rows(void *argument, int k) {
  const intake *in = argument;
  const pt_cg *cg = in->cg;
  const int64_t lower_ghosts = count_lower_ghosts(cg, k);
  pt_cg_part_rows rows = pt_cg_part_rows_of(&in->rows, &cg->layout, k);
  pt_cg_recipe recipe = {.place = cg->parts[k].place,
                         .rows = &rows,
                         .options = &cg->options,
                         .scale = ldexp(1, -in->diagonal.middle),
                         .has_lower_ghosts = lower_ghosts > 0,
                         .has_upper_ghosts = lower_ghosts < cg->ghosts[k].count};
  recipe.sent = pt_halo_sent(cg->halo, k, &recipe.sent_count);
  pt_status status = pt_cg_localise(&rows, &cg->ghosts[k]);
  if (status == PT_OK) status = pt_cg_storage_create(&recipe, &in->storage[k]);
  pt_free(rows.columns);
  return status;
}

static pt_status create_vectors(void *argument, int k) {
  enum { ALIGNMENT = 32 }; /* of the first row, in doubles: a warp's worth */
  const pt_cg *cg = ((const intake *)argument)->cg;
  const pt_cg_storage *storage = &cg->storage[k];
  pt_cg_part *part = &cg->parts[k];
  const int64_t rows = (int64_t)storage->matrix.block_count * storage->matrix.block_rows;
  const int64_t lower = count_lower_ghosts(cg, k), upper = cg->ghosts[k].count - lower;
  for (int which = 0; which < PT_CG_VECTORS; which++) {
    int64_t before = 0, after = 0;
    if (which == PT_CG_P) {
      before = pt_divide_up(pt_max(lower, storage->margin), ALIGNMENT) * ALIGNMENT;
      after = pt_max(upper, storage->margin);
    }
    PT_PASS(pt_buffer_create(&part->buffers[which], &part->place, before + rows + after,
                             sizeof(double)));
    part->vectors[which] = (double *)part->buffers[which].data + before;
  }
  cg->directions[k] = part->vectors[PT_CG_P];
  return PT_OK;
}

static pt_status on_all_parts(intake *in, pt_status (*run)(void *argument, int part)) {
  pt_context *ctx = in->cg->ctx;
  const pt_status status =
      pt_run_parts(ctx, in->cg->layout.local_parts, &(pt_task){.run = run, .argument = in});
  return pt_agree(ctx, status == PT_OK ? pt_traffic_status(&ctx->traffic) : status);
}

static const char *name_format(const pt_cg *cg) {
  int64_t in_bands = 0;
  for (int k = 0; k < cg->layout.local_parts; k++) in_bands += cg->storage[k].band_nonzeros;
  if (2 * pt_total(cg->ctx, in_bands) > cg->info.nonzeros) return "dia";
  return cg->options.format == PT_CG_FORMAT_CSR ? "csr" : "ell";
}

/* The old storage goes only when the new one stands on all ranks. */
static pt_status replace_storage(intake *in) {
  pt_cg *cg = in->cg;
  PT_PASS(pt_agree(cg->ctx, PT_NEW(in->storage, cg->layout.local_parts)));
  PT_PASS(on_all_parts(in, store_rows));
  pt_cg_storage *old = cg->storage;
  cg->storage = in->storage;
  in->storage = old;
  cg->diagonal = in->diagonal;
  cg->info.format = name_format(cg);
  pt_cg_count_work(cg);
  return PT_OK;
}

static void destroy_storage(pt_cg_storage *storage, int parts) {
  for (int k = 0; storage && k < parts; k++) pt_cg_storage_destroy(&storage[k]);
  pt_free(storage);
}

static pt_status with_intake(pt_cg *cg, const pt_csr *matrix, pt_status (*work)(intake *in)) {
  pt_timer *timer = pt_timer_named(&cg->ctx->timers, "convert");
  const double started = pt_now();
  intake in = {.cg = cg};
  pt_status status = pt_agree(cg->ctx, read_matrix(&in.matrix, matrix));
  if (status == PT_OK) status = work(&in);
  destroy_storage(in.storage, cg->layout.local_parts);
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
  PT_PASS(check_matrix(in));
  cg->pattern = hash_pattern(ctx, &in->matrix);
  cg->info = (pt_cg_info){.rows = cg->given.total,
                          .nonzeros = pt_total(ctx, in->matrix.row_start[in->matrix.rows]),
                          .relative_residual = NAN};
  pt_cg_choose_kernels(cg);

  PT_PASS(distribute(in));
  PT_PASS(pt_agree(ctx, allocate(cg)));
  PT_PASS(pt_cg_rank_rows_create(ctx, &cg->given, &cg->layout, &in->matrix, &in->rows));
  PT_PASS(on_all_parts(in, find_ghosts));
  PT_PASS(pt_halo_create(ctx, &cg->layout, cg->ghosts, &cg->halo));
  PT_PASS(replace_storage(in));
  return on_all_parts(in, create_vectors);
}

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
  return replace_storage(in);
}

pt_status pt_cg_create(pt_context *ctx, const pt_csr *matrix, const pt_cg_options *options,
                       pt_cg **out) {
  pt_status status;
  pt_cg *cg = NULL;
  PT_TRY(pt_agree(ctx, PT_NEW(cg, 1)));
  cg->ctx = ctx;
  PT_TRY(pt_agree(ctx, read_options(&cg->options, options)));
  PT_TRY(check_same_everywhere(ctx, &cg->options));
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
  for (int k = 0; k < cg->layout.local_parts; k++) {
    for (int which = 0; cg->parts && which < PT_CG_VECTORS; which++)
      pt_buffer_destroy(&cg->parts[k].buffers[which]);
    if (cg->ghosts) pt_free(cg->ghosts[k].ids);
  }
  destroy_storage(cg->storage, cg->layout.local_parts);
  pt_halo_destroy(cg->halo);
  pt_sums_destroy(cg->sums);
  pt_layout_destroy(&cg->given);
  pt_layout_destroy(&cg->layout);
  pt_free(cg->parts);
  pt_free(cg->ghosts);
  pt_free((void *)cg->directions);
  pt_free(cg->transit);
  pt_free(cg);
}
