/* Making an operator. */
#include "cg/engine/operator.h"

#include "comm/collective.h"

PT_DECLARE_PER_UNIT(pt_cg_kernels, pt_cg_host_kernels);

typedef struct {
  const pt_cg_operator *op;
  const pt_cg_rank_rows *rows;
  double scale;
  pt_cg_values *values;
} job;

static bool is_square(const pt_cg_operator *op) { return op->rows == op->columns; }

static pt_status on_all_parts(job *work, pt_status (*run)(void *argument, int part)) {
  pt_context *ctx = work->op->ctx;
  const pt_status status =
      pt_run_parts(ctx, work->op->parts, &(pt_task){.run = run, .argument = work});
  return pt_agree(ctx, status == PT_OK ? pt_traffic_status(&ctx->traffic) : status);
}

static pt_status find_ghosts(void *argument, int k) {
  const job *work = argument;
  const pt_cg_operator *op = work->op;
  const pt_cg_part_rows rows = pt_cg_part_rows_of(work->rows, op->rows, k);
  const int64_t *start = op->columns->start + op->columns->first_local + k;
  op->numberings[k] = (pt_cg_numbering){start[0], start[1] - start[0]};
  if (op->numberings[k].owned == op->columns->total) return PT_OK;
  if (op->options->exchange == PT_CG_EXCHANGE_GATHER && is_square(op))
    return pt_cg_add_all_ghosts(&op->numberings[k], op->columns->total);
  return pt_cg_add_ghosts(&op->numberings[k], work->rows, rows.first_on_rank, rows.count);
}

static pt_status invert_diagonal(const job *work, const pt_cg_part_rows *rows, int k) {
  const pt_cg_vector *vector = &work->values->factors;
  const pt_place *place = &vector->buffers[k].place;
  double *factors = vector->at[k];
  if (pt_is_device(place)) PT_PASS(PT_NEW(factors, rows->count));
  for (int64_t i = 0; i < rows->count; i++) {
    const pt_cg_row row = pt_cg_row_at(rows, i);
    for (int32_t n = 0; n < row.length && row.columns[n] <= i; n++)
      if (row.columns[n] == i && row.values[n] != 0) factors[i] = 1 / (work->scale * row.values[n]);
  }
  pt_upload(place, vector->at[k], factors, (size_t)rows->count * sizeof *factors);
  if (factors != vector->at[k]) pt_free(factors);
  return PT_OK;
}

static pt_status store_rows(void *argument, int k) {
  const job *work = argument;
  const pt_cg_operator *op = work->op;
  pt_cg_part_rows rows = pt_cg_part_rows_of(work->rows, op->rows, k);
  pt_cg_recipe recipe = {.place = pt_place_of(op->ctx, k),
                         .rows = &rows,
                         .options = op->options,
                         .scale = work->scale,
                         .columns = &op->numberings[k],
                         .has_lone_rows = op->has_lone_rows,
                         .is_square = is_square(op)};
  if (recipe.is_square) recipe.sent = pt_halo_sent(op->halo, k, &recipe.sent_count);
  pt_status status = pt_cg_localise(&rows, recipe.columns);
  if (status == PT_OK) status = pt_cg_storage_create(&recipe, &work->values->storage[k]);
  if (status == PT_OK && recipe.is_square) status = invert_diagonal(work, &rows, k);
  pt_free(rows.columns);
  return status;
}

pt_status pt_cg_values_create(const pt_cg_operator *op, const pt_cg_rank_rows *rows, double scale,
                              pt_cg_values *values) {
  pt_status status = PT_NEW(values->storage, op->parts);
  if (status == PT_OK && is_square(op))
    status = pt_cg_vector_create(op, NULL, NULL, &values->factors);
  PT_PASS(pt_agree(op->ctx, status));
  return on_all_parts(&(job){op, rows, scale, values}, store_rows);
}

void pt_cg_values_destroy(const pt_cg_operator *op, pt_cg_values *values) {
  for (int k = 0; values->storage && k < op->parts; k++) pt_cg_storage_destroy(&values->storage[k]);
  pt_free(values->storage);
  pt_cg_vector_destroy(&values->factors);
  values->storage = NULL;
}

static pt_status plan(pt_cg_operator *op, const pt_cg_rank_rows *rows) {
  pt_ghosts *ghosts = NULL;
  pt_status status = PT_NEW(op->numberings, op->parts);
  if (status == PT_OK) status = PT_NEW(ghosts, op->parts);
  if (status == PT_OK && is_square(op))
    status = pt_sums_create_for_parts(op->ctx, op->parts, PT_CG_MAX_DOTS, &op->sums);
  PT_TRY(pt_agree(op->ctx, status));
  PT_TRY(on_all_parts(&(job){op, rows}, find_ghosts));
  for (int k = 0; k < op->parts; k++) ghosts[k] = op->numberings[k].ghosts;
  status = pt_halo_create_for_ghosts(op->ctx, op->columns, ghosts, &op->halo);
done:
  pt_free(ghosts);
  return status;
}

pt_status pt_cg_operator_create(pt_cg_operator *op, const pt_cg_rank_rows *rows, double scale) {
  static const pt_cg_kernels *const ON_HOST[] = PT_PER_UNIT_TABLE(pt_cg_host_kernels);
  op->kernels = op->ctx->devices ? &pt_cg_device_kernels : ON_HOST[op->ctx->unit];
  op->parts = op->rows->local_parts;
  PT_PASS(plan(op, rows));
  return pt_cg_values_create(op, rows, scale, &op->values);
}

void pt_cg_operator_destroy(pt_cg_operator *op) {
  pt_cg_values_destroy(op, &op->values);
  for (int k = 0; op->numberings && k < op->parts; k++) pt_free(op->numberings[k].ghosts.ids);
  pt_free(op->numberings);
  pt_halo_destroy(op->halo);
  pt_sums_destroy(op->sums);
}
