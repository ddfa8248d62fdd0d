/* The public table of distances. */
#include "qmc/batch/batch.h"

int64_t pt_qmc_row_start(const pt_qmc_batch *batch, int32_t i) {
  (void)batch;
  return qmc_row_start(i);
}
int64_t pt_qmc_row_length(const pt_qmc_batch *batch) { return qmc_row_length(batch->electrons); }

static size_t table_bytes(const pt_qmc_batch *batch) {
  return 4 * (size_t)qmc_row_start(batch->electrons) * batch->parts->kernels->number_size;
}

pt_status pt_qmc_table_evaluate(pt_qmc_batch *batch) {
  for (qmc_batch_part *p = batch->parts; p < batch->parts + batch->part_count; p++) {
    if (!p->shown.table)
      PT_PASS(pt_buffer_create(&p->table, &p->place, p->shown.walkers, table_bytes(batch)));
    p->shown.table = p->table.data;
  }
  PT_PASS(pt_qmc_batch_call(batch, &(qmc_call){QMC_FILL_TABLE}));
  batch->has_table = true;
  return PT_OK;
}

pt_status pt_qmc_table_propose(pt_qmc_batch *batch, int32_t electron, const double *proposed,
                               int32_t with_old_rows) {
  PT_PASS(pt_qmc_check_range("electrons", electron, electron + 1L, batch->electrons));
  batch->moving = -1, batch->has_old_rows = with_old_rows;
  PT_PASS(pt_qmc_batch_call(batch, &(qmc_call){QMC_PROPOSE, electron, .variant = with_old_rows,
                                               .in = proposed, .in_width = 3}));
  batch->moving = electron, batch->has_rows = true;
  return PT_OK;
}

static pt_status need_table(const pt_qmc_batch *batch) {
  return batch->has_table
             ? PT_OK
             : PT_FAIL(PT_ERR_INPUT, "there is no table; call pt_qmc_table_evaluate first");
}

pt_status pt_qmc_table_accept(pt_qmc_batch *batch, const int32_t *accepted, pt_qmc_update update) {
  if (batch->moving < 0)
    return PT_FAIL(PT_ERR_INPUT, "there is no proposal; call pt_qmc_table_propose first");
  if ((unsigned)update > PT_QMC_UPDATE_ROW)
    return PT_FAIL(PT_ERR_INPUT, "there is no update %d; give one of PT_QMC_UPDATE_*", (int)update);
  if (update == PT_QMC_UPDATE_ROW && !batch->has_old_rows)
    return PT_FAIL(PT_ERR_INPUT, "PT_QMC_UPDATE_ROW needs the old rows; propose with them");
  if (update != PT_QMC_UPDATE_NONE) PT_PASS(need_table(batch));
  double *flags = NULL;
  PT_PASS(PT_NEW(flags, batch->walkers));
  for (int64_t w = 0; w < batch->walkers; w++) flags[w] = accepted[w];
  const pt_status status =
      pt_qmc_batch_call(batch, &(qmc_call){QMC_ACCEPT, batch->moving, .variant = (int32_t)update,
                                           .in = flags, .in_width = 1});
  pt_free(flags);
  batch->moving = -1, batch->has_table = update != PT_QMC_UPDATE_NONE && status == PT_OK;
  return status;
}

/* `bytes` are each walker's. */
static void copy_share(const qmc_batch_part *p, char *all, const char *own, size_t bytes) {
  if (p->shown.walkers)
    pt_download(&p->place, all + (size_t)p->shown.first_walker * bytes, own,
                (size_t)p->shown.walkers * bytes);
}

pt_status pt_qmc_table_copy(pt_qmc_batch *batch, void *table) {
  PT_PASS(need_table(batch));
  for (const qmc_batch_part *p = batch->parts; p < batch->parts + batch->part_count; p++)
    copy_share(p, table, p->table.data, table_bytes(batch));
  return pt_traffic_status(&batch->ctx->traffic);
}

pt_status pt_qmc_table_copy_rows(pt_qmc_batch *batch, void *rows) {
  if (!batch->has_rows)
    return PT_FAIL(PT_ERR_INPUT, "there are no rows; call pt_qmc_table_propose first");
  const size_t bytes =
      4 * (size_t)qmc_row_length(batch->electrons) * batch->parts->kernels->number_size;
  for (const qmc_batch_part *p = batch->parts; p < batch->parts + batch->part_count; p++)
    for (int64_t is_old = 0; is_old <= batch->has_old_rows; is_old++)
      copy_share(p, (char *)rows + (size_t)(is_old * batch->walkers) * bytes,
                 (const char *)p->rows.data + (size_t)(is_old * p->shown.walkers) * bytes, bytes);
  return pt_traffic_status(&batch->ctx->traffic);
}

pt_status pt_qmc_folded_distances(pt_qmc_batch *batch, int32_t first, int32_t count,
                                  double *distances) {
  PT_PASS(pt_qmc_check_range("rows", first, (int64_t)first + count, batch->electrons));
  return pt_qmc_batch_call(batch, &(qmc_call){QMC_FOLD, first, count, .results = count,
                                              .outlets = {{distances, batch->electrons}}});
}

pt_status pt_qmc_nearest(pt_qmc_batch *batch, int32_t electron, const double *proposed,
                         int32_t *indices, double *distances, double *displacements) {
  double *found = NULL;
  PT_PASS(pt_qmc_check_range("electrons", electron, electron + 1L, batch->electrons));
  PT_PASS(PT_NEW(found, batch->walkers));
  const pt_status status = pt_qmc_batch_call(
      batch, &(qmc_call){QMC_FIND_NEAREST, electron, .in = proposed, .in_width = 3, .results = 1,
                         .outlets = {{found, 1}, {distances, 1}, {displacements, 3}}});
  for (int64_t w = 0; w < batch->walkers; w++) indices[w] = (int32_t)found[w];
  pt_free(found);
  return status;
}
