/* The public B-spline Jastrow functions. */
#include "qmc/model/jastrow.h"

#include <string.h>

#include "base/options.h"
#include "comm/task.h"
#include "qmc/batch/batch.h"

enum { MOST_COEFFICIENTS = 1 << 20, MOST_PARAMETERS = 1 << 12 };

struct pt_qmc_jastrow {
  pt_qmc_batch *batch;
  pt_arena arena;
  qmc_pairing *pairings; /* one for each part */
  pt_buffer *pieces;     /* likewise */
};

static pt_status check_spline(int64_t count, int64_t least, int64_t most, double cutoff) {
  if (count >= least && count <= most && cutoff > 0 && isfinite(cutoff)) return PT_OK;
  return PT_FAIL(PT_ERR_INPUT,
                 "a spline cannot have %" PRId64 " numbers and the cutoff %g; give %" PRId64
                 " to %" PRId64 ", and a positive cutoff",
                 count, cutoff, least, most);
}

pt_status pt_qmc_spline_coefficients(const double *parameters, int32_t count, double cutoff,
                                     double cusp, double *coefficients) {
  PT_PASS(check_spline(count, 1, MOST_PARAMETERS, cutoff));
  pt_arena arena = {0};
  qmc_term term = {0};
  const pt_status status = pt_qmc_term_bspline(&arena, count, cutoff, cusp, &term);
  if (status == PT_OK) {
    memcpy(term.parameters, parameters, (size_t)count * sizeof *parameters);
    pt_qmc_term_update(&term);
    memcpy(coefficients, term.coefficients, (size_t)term.count * sizeof *coefficients);
  }
  pt_arena_free(&arena);
  return status;
}

static pt_status read_options(const pt_qmc_batch *batch, const pt_qmc_jastrow_options *given,
                              pt_qmc_jastrow_options *o) {
  PT_PASS(pt_options_read(o, sizeof *o, given, "pt_qmc_jastrow_options"));
  PT_PASS(
      check_spline(o->coefficients ? o->coefficient_count : 0, 4, MOST_COEFFICIENTS, o->cutoff));
  if (batch->cell.kind != QMC_OPEN && o->cutoff > batch->cell.radius * (1 + 1e-6))
    return PT_FAIL(PT_ERR_INPUT, "the cutoff is %g, beyond the Wigner-Seitz radius %.10g; lower it",
                   o->cutoff, batch->cell.radius);
  PT_PASS(pt_qmc_check_range("electrons", o->first, o->end, batch->electrons));
  PT_PASS(pt_qmc_check_range("partners", o->first_partner, o->end_partner,
                             o->partners_are_ions ? batch->ions : batch->electrons));
  const bool are_apart = o->end <= o->first_partner || o->end_partner <= o->first;
  if (o->partners_are_ions || are_apart ||
      (o->first == o->first_partner && o->end == o->end_partner))
    return PT_OK;
  return PT_FAIL(PT_ERR_INPUT,
                 "the electrons and their partners overlap in part; give the same range "
                 "or two separate ones");
}

static pt_status spread(pt_qmc_jastrow *j, const pt_qmc_jastrow_options *o) {
  qmc_cubic spline;
  PT_PASS(pt_qmc_cubic_create(&j->arena, (int32_t)o->coefficient_count - 3, o->cutoff, &spline));
  pt_qmc_cubic_set(&spline, o->coefficients);
  PT_PASS(PT_TAKE(&j->arena, j->pairings, j->batch->part_count));
  PT_PASS(PT_TAKE(&j->arena, j->pieces, j->batch->part_count));
  for (int part = 0; part < j->batch->part_count; part++) {
    PT_PASS(pt_buffer_create_from(&j->pieces[part], &j->batch->parts[part].place, spline.pieces,
                                  4 * (spline.intervals + 1L), sizeof(double)));
    j->pairings[part] = (qmc_pairing){spline,           o->first,       o->end,
                                      o->first_partner, o->end_partner, o->partners_are_ions};
    j->pairings[part].spline.pieces = j->pieces[part].data;
  }
  return pt_traffic_status(&j->batch->ctx->traffic);
}

pt_status pt_qmc_jastrow_create(pt_qmc_batch *batch, const pt_qmc_jastrow_options *options,
                                pt_qmc_jastrow **out) {
  pt_qmc_jastrow_options o;
  pt_qmc_jastrow *jastrow = NULL;
  pt_status status;
  PT_TRY(read_options(batch, options, &o));
  PT_TRY(PT_NEW(jastrow, 1));
  jastrow->batch = batch;
  status = spread(jastrow, &o);
done:
  if (status != PT_OK) pt_qmc_jastrow_destroy(jastrow);
  *out = status == PT_OK ? jastrow : NULL;
  return status;
}

void pt_qmc_jastrow_destroy(pt_qmc_jastrow *jastrow) {
  if (!jastrow) return;
  for (int part = 0; jastrow->pieces && part < jastrow->batch->part_count; part++)
    pt_buffer_destroy(&jastrow->pieces[part]);
  pt_arena_free(&jastrow->arena);
  pt_free(jastrow);
}

pt_status pt_qmc_jastrow_curve(pt_qmc_jastrow *jastrow, int64_t count, const double *distances,
                               double *values) {
  for (int64_t k = 0; k < count; k++)
    if (!(distances[k] >= 0))
      return PT_FAIL(PT_ERR_INPUT, "distance %" PRId64 " is %g; give 0 or more", k, distances[k]);
  if (count <= 0) return PT_OK;
  PT_PASS(pt_qmc_batch_launch(
      jastrow->batch, 0, &(qmc_call){QMC_TRACE_CURVE, .pairings = jastrow->pairings, .in_width = 1},
      count, distances, 3 * count));
  memcpy(values, jastrow->batch->parts->out.host, 3 * (size_t)count * sizeof *values);
  return PT_OK;
}

static pt_status run(const pt_qmc_jastrow *jastrow, pt_qmc_output output, qmc_call call) {
  if ((unsigned)output > PT_QMC_ADD)
    return PT_FAIL(PT_ERR_INPUT, "there is no output %d; give PT_QMC_SET or PT_QMC_ADD",
                   (int)output);
  PT_PASS(pt_qmc_check_range("electrons", call.first, (int64_t)call.first + call.count,
                             jastrow->batch->electrons));
  call.pairings = jastrow->pairings, call.adds = output == PT_QMC_ADD;
  return pt_qmc_batch_call(jastrow->batch, &call);
}

pt_status pt_qmc_jastrow_sum(pt_qmc_jastrow *jastrow, pt_qmc_output output, double *sums) {
  return run(jastrow, output, (qmc_call){QMC_SUM_PAIRS, .results = 1, .outlets = {{sums, 1}}});
}

pt_status pt_qmc_jastrow_change(pt_qmc_jastrow *jastrow, int32_t first, int32_t count,
                                const double *proposed, pt_qmc_output output, double *changes,
                                double *gradients) {
  if (!proposed) return PT_FAIL(PT_ERR_INPUT, "the proposed positions are NULL; give an array");
  return run(jastrow, output,
             (qmc_call){QMC_PROBE, first, count, gradients ? 4 : 1, .in = proposed,
                        .in_width = 3L * count, .results = count,
                        .outlets = {{changes, 1}, {gradients, gradients ? 3 : 0}}});
}

pt_status pt_qmc_jastrow_gradient(pt_qmc_jastrow *jastrow, int32_t electron, pt_qmc_output output,
                                  double *gradients) {
  return run(
      jastrow, output,
      (qmc_call){QMC_PROBE, electron, 1, 4, .results = 1, .outlets = {{NULL, 1}, {gradients, 3}}});
}

pt_status pt_qmc_jastrow_log_derivatives(pt_qmc_jastrow *jastrow, pt_qmc_output output,
                                         double *gradients, double *laplacians) {
  const int32_t all = jastrow->batch->electrons;
  return run(jastrow, output,
             (qmc_call){QMC_PROBE, 0, all, 5, .results = all,
                        .outlets = {{NULL, 1}, {gradients, 3}, {laplacians, 1}}, .negates = true});
}

pt_status pt_qmc_jastrow_coefficient_derivatives(pt_qmc_jastrow *jastrow, const double *gradients,
                                                 pt_qmc_output output, double *of_log,
                                                 double *of_kinetic) {
  const int64_t count = jastrow->pairings->spline.intervals + 3;
  return run(jastrow, output,
             (qmc_call){QMC_DIFFERENTIATE, .in = gradients,
                        .in_width = 3L * jastrow->batch->electrons, .results = 1,
                        .outlets = {{of_log, count}, {of_kinetic, count}}});
}

typedef struct {
  const pt_qmc_jastrow *jastrow;
  int64_t count;
  const int64_t *walkers, *starts;
  const int32_t *electrons;
  const double *points;
  double *ratios;
} job_list;

/* The end of a job's points; but their start, if the job is another part's. */
static int64_t own_end(const job_list *jobs, const pt_qmc_batch_part *part, int64_t k) {
  return jobs->starts[k + (jobs->walkers[k] >= part->first_walker &&
                           jobs->walkers[k] < part->first_walker + part->walkers)];
}

static pt_status run_jobs(void *argument, int part) {
  const job_list *jobs = argument;
  const qmc_batch_part *p = &jobs->jastrow->batch->parts[part];
  pt_list items = {0};
  pt_status status;
  for (int64_t k = 0; k < jobs->count; k++) {
    for (int64_t q = jobs->starts[k]; q < own_end(jobs, &p->shown, k); q++) {
      const double *at = &jobs->points[3 * q];
      const double item[] = {(double)(jobs->walkers[k] - p->shown.first_walker), jobs->electrons[k],
                             at[0], at[1], at[2]};
      PT_TRY(PT_APPEND(&items, item));
    }
  }
  PT_TRY(pt_qmc_batch_launch(
      jobs->jastrow->batch, part,
      &(qmc_call){QMC_PROBE_LISTED, .pairings = jobs->jastrow->pairings, .in_width = 5},
      items.count, items.items, items.count));
  const double *found = p->out.host;
  for (int64_t k = 0; k < jobs->count; k++)
    for (int64_t q = jobs->starts[k]; q < own_end(jobs, &p->shown, k); q++)
      jobs->ratios[q] *= *found++;
done:
  pt_list_free(&items);
  return status;
}

pt_status pt_qmc_jastrow_ratios(pt_qmc_jastrow *jastrow, int64_t jobs, const int64_t *walkers,
                                const int32_t *electrons, const int64_t *starts,
                                const double *points, double *ratios) {
  const pt_qmc_batch *batch = jastrow->batch;
  for (int64_t k = 0; k < jobs; k++)
    if (walkers[k] < 0 || walkers[k] >= batch->walkers || electrons[k] < 0 ||
        electrons[k] >= batch->electrons || starts[k] < 0 || starts[k + 1] < starts[k])
      return PT_FAIL(PT_ERR_INPUT,
                     "job %" PRId64 " has walker %" PRId64
                     ", electron %d and the points from %" PRId64 " up to %" PRId64
                     "; give ones that are there",
                     k, walkers[k], electrons[k], starts[k], starts[k + 1]);
  return pt_run_parts(
      batch->ctx, batch->part_count,
      &(pt_task){run_jobs, &(job_list){jastrow, jobs, walkers, starts, electrons, points, ratios}});
}
