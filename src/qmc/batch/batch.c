/* A batch's life, its positions, and the way to its kernels. */
#include "qmc/batch/batch.h"

#include "base/integers.h"
#include "base/options.h"
#include "comm/task.h"

enum { MOST_PARTICLES = 1 << 20 };

pt_status pt_qmc_check_range(const char *what, int64_t first, int64_t end, int64_t most) {
  if (first >= 0 && first <= end && end <= most) return PT_OK;
  return PT_FAIL(PT_ERR_INPUT,
                 "the %s from %" PRId64 " up to %" PRId64 " are not all there; stay "
                 "within 0 up to %" PRId64,
                 what, first, end, most);
}

pt_status pt_qmc_batch_launch(pt_qmc_batch *batch, int part, const qmc_call *call, int64_t items,
                              const double *in, int64_t out_count) {
  qmc_batch_part *p = &batch->parts[part];
  if (items == 0) return PT_OK;
  const bool stages = in && pt_is_device(&p->place);
  if (stages) PT_PASS(pt_buffer_assign(&p->in, &p->place, in, items * call->in_width, sizeof *in));
  PT_PASS(pt_buffer_reserve_staged(&p->out, &p->place, out_count, sizeof(double)));
  if (call->kernel == QMC_DIFFERENTIATE)
    PT_PASS(pt_buffer_reserve(&p->work, &p->place, out_count, p->kernels->number_size));
  p->kernels->run[call->kernel](
      &p->place.exec,
      (qmc_launch){batch->cell, p->shown.walkers, batch->electrons, batch->ions, p->positions.data,
                   p->ion_positions.data, p->proposed.data, p->table.data, p->rows.data,
                   p->work.data, items, stages ? p->in.data : in, p->out.data, call->first,
                   call->count, call->variant,
                   call->pairings ? call->pairings[part] : (qmc_pairing){.end = 0}});
  pt_download(&p->place, p->out.host, p->out.data, (size_t)out_count * sizeof(double));
  return pt_traffic_status(p->place.traffic);
}

typedef struct {
  pt_qmc_batch *batch;
  const qmc_call *call;
} errand;

static pt_status call_part(void *argument, int part) {
  const qmc_call *call = ((const errand *)argument)->call;
  pt_qmc_batch *batch = ((const errand *)argument)->batch;
  const qmc_outlet *outlets = call->outlets, *end = outlets + PT_COUNT_OF(call->outlets);
  const int64_t first = batch->parts[part].shown.first_walker,
                walkers = batch->parts[part].shown.walkers;
  const int64_t width = outlets[0].width + outlets[1].width + outlets[2].width;
  PT_PASS(pt_qmc_batch_launch(batch, part, call, walkers,
                              call->in ? call->in + first * call->in_width : NULL,
                              walkers * call->results * width));
  const double *from = batch->parts[part].out.host, sign = call->negates ? -1 : 1;
  for (int64_t k = first * call->results; k < (first + walkers) * call->results; k++) {
    for (const qmc_outlet *outlet = outlets; outlet < end; from += outlet++->width) {
      for (int64_t n = 0; n < outlet->width && outlet->to; n++) {
        double *to = &outlet->to[k * outlet->width + n];
        *to = call->adds ? *to + sign * from[n] : sign * from[n];
      }
    }
  }
  return PT_OK;
}

pt_status pt_qmc_batch_call(pt_qmc_batch *batch, const qmc_call *call) {
  return pt_run_parts(batch->ctx, batch->part_count, &(pt_task){call_part, &(errand){batch, call}});
}

static pt_status read_options(const pt_qmc_batch_options *given, pt_qmc_batch_options *o) {
  PT_PASS(pt_options_read(o, sizeof *o, given, "pt_qmc_batch_options"));
  if (o->walkers < 0 || o->walkers > INT32_MAX || o->electrons < 1 ||
      o->electrons > MOST_PARTICLES || o->ions < 0 || o->ions > MOST_PARTICLES)
    return PT_FAIL(PT_ERR_INPUT,
                   "a batch cannot have %" PRId64 " walkers of %d electrons and %d ions; "
                   "give 1 to 2^20 electrons, and no negative count",
                   o->walkers, o->electrons, o->ions);
  if (o->ions && !o->ion_positions)
    return PT_FAIL(PT_ERR_INPUT, "the ions have no positions; give them");
  if (o->precision != PT_QMC_DOUBLE && o->precision != PT_QMC_SINGLE)
    return PT_FAIL(PT_ERR_INPUT,
                   "there is no precision %" PRId64 "; give PT_QMC_DOUBLE or PT_QMC_SINGLE",
                   o->precision);
  return PT_OK;
}

static pt_status create_part(pt_qmc_batch *batch, int part, const pt_qmc_batch_options *o) {
  static const qmc_batch_kernels *const ON_HOST[][PT_UNIT_COUNT] = {
      PT_PER_UNIT_TABLE(pt_qmc_double_kernels), PT_PER_UNIT_TABLE(pt_qmc_single_kernels)};
  static const qmc_batch_kernels *const ON_DEVICES[] = {&pt_qmc_double_kernels_device,
                                                        &pt_qmc_single_kernels_device};
  qmc_batch_part *p = &batch->parts[part];
  const pt_place place = pt_place_of(batch->ctx, part);
  const int64_t first = pt_share_start(o->walkers, part, batch->part_count);
  const int64_t walkers = pt_share_start(o->walkers, part + 1, batch->part_count) - first;
  *p = (qmc_batch_part){{first, walkers, place.exec.device},
                        place,
                        pt_is_device(&place) ? ON_DEVICES[o->precision]
                                             : ON_HOST[o->precision][batch->ctx->unit]};
  const size_t size = p->kernels->number_size;
  PT_PASS(pt_buffer_create(&p->positions, &place, 3 * walkers * o->electrons, size));
  PT_PASS(pt_buffer_create(&p->ion_positions, &place, 3L * o->ions, size));
  PT_PASS(pt_buffer_create(&p->proposed, &place, 3 * walkers, size));
  PT_PASS(pt_buffer_create(&p->rows, &place, 8 * walkers * qmc_row_length(o->electrons), size));
  p->shown.rows = p->rows.data;
  return pt_qmc_batch_launch(batch, part, &(qmc_call){QMC_SET_IONS, .in_width = 3}, o->ions,
                             o->ion_positions, 0);
}

pt_status pt_qmc_batch_create(pt_context *ctx, const pt_qmc_batch_options *options,
                              pt_qmc_batch **out) {
  pt_qmc_batch_options o;
  pt_qmc_batch *batch = NULL;
  pt_status status;
  PT_TRY(read_options(options, &o));
  PT_TRY(PT_NEW(batch, 1));
  *batch = (pt_qmc_batch){ctx, .walkers = o.walkers, .electrons = o.electrons, .ions = o.ions,
                          .moving = -1};
  if (o.lattice) PT_TRY(pt_qmc_cell_create(o.lattice, &batch->cell));
  PT_TRY(PT_NEW(batch->parts, pt_part_count(ctx)));
  batch->part_count = pt_part_count(ctx);
  for (int part = 0; part < batch->part_count; part++) PT_TRY(create_part(batch, part, &o));
done:
  if (status != PT_OK) pt_qmc_batch_destroy(batch);
  *out = status == PT_OK ? batch : NULL;
  return status;
}

void pt_qmc_batch_destroy(pt_qmc_batch *batch) {
  if (!batch) return;
  for (int part = 0; part < batch->part_count; part++) {
    qmc_batch_part *p = &batch->parts[part];
    pt_buffer *all[] = {&p->positions, &p->ion_positions, &p->proposed, &p->table,
                        &p->rows,      &p->work,          &p->in,       &p->out};
    for (size_t k = 0; k < PT_COUNT_OF(all); k++) pt_buffer_destroy(all[k]);
  }
  pt_free(batch->parts);
  pt_free(batch);
}

const pt_qmc_batch_part *pt_qmc_batch_part_at(const pt_qmc_batch *batch, int32_t part) {
  return part >= 0 && part < batch->part_count ? &batch->parts[part].shown : NULL;
}

pt_status pt_qmc_set_positions(pt_qmc_batch *batch, const double *positions) {
  batch->has_table = false, batch->moving = -1;
  return pt_qmc_batch_call(
      batch, &(qmc_call){QMC_SET_POSITIONS, .in = positions, .in_width = 3L * batch->electrons});
}

pt_status pt_qmc_get_positions(pt_qmc_batch *batch, double *positions) {
  return pt_qmc_batch_call(batch, &(qmc_call){QMC_GET_POSITIONS, .results = batch->electrons,
                                              .outlets = {{positions, 3}}});
}
