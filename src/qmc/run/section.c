/* What all methods share: dealing the walkers, the loop over blocks, scalar.dat and config.h5. */
#include "qmc/run/section.h"

#include <string.h>

#include "comm/collective.h"
#include "io/checkpoint.h"
#include "numeric/bits.h"
#include "qmc/engine/placing.h"
#include "qmc/formats/walker_file.h"
#include "qmc/run/estimate.h"
#include "qmc/run/resume.h"

pt_status pt_qmc_file_name(qmc_input *input, int64_t series, const char *ending,
                           const char **path) {
  return PT_PRINT(&input->arena, *path, "%s.s%03" PRId64 ".%s", input->id, series, ending);
}

pt_status pt_qmc_check_sums(const qmc_walk *walk, const double sums[QMC_SUMS]) {
  for (int k = 0; k < QMC_SUMS; k++)
    if (!isfinite(sums[k]))
      return PT_FAIL(PT_ERR_NOT_FINITE,
                     "series %" PRId64 ": the energy is not finite; check that the orbitals are "
                     "independent, that no two particles start in one place, and that the timestep "
                     "and the Jastrow parameters are of a sensible size",
                     walk->series->number);
  return PT_OK;
}

static pt_status open_record(const qmc_walk *walk, qmc_record *r) {
  pt_context *ctx = walk->run->ctx;
  qmc_input *input = walk->run->input;
  const char *path = NULL;
  pt_status status = pt_qmc_file_name(input, walk->series->number, "scalar.dat", &path);
  if (status == PT_OK && walk->section->checkpoint_period >= 0 && walk->run->writes_files)
    status = pt_qmc_file_name(input, walk->series->number, "config.h5", &r->walker_path);
  PT_PASS(pt_agree(ctx, status));
  if (r->walker_path) PT_PASS(pt_check_writable(ctx, r->walker_path));
  if (walk->run->writes_files) PT_PASS(pt_journal_open(ctx, &r->scalars, path, false));
  pt_journal_print(&r->scalars, "#%9s%20s%20s%20s%20s", "index", "LocalEnergy", "LocalEnergy_sq",
                   "LocalPotential", "Kinetic");
  for (int32_t k = 0; k < input->column_count; k++)
    pt_journal_print(&r->scalars, " %19s", input->columns[k].name);
  pt_journal_print(&r->scalars, "%20s%20s%20s\n", "BlockWeight", "BlockCPU", "AcceptRatio");
  return PT_OK;
}

static double moves_per_step(const qmc_walk *walk) {
  return (double)walk->order.sweeps * walk->run->input->system.electrons;
}

static pt_status record_block(const qmc_walk *walk, const double sums[QMC_SUMS], double seconds,
                              qmc_record *r) {
  const qmc_input *input = walk->run->input;
  const double weight = sums[QMC_WEIGHT], kinetic = sums[QMC_KINETIC] / weight;
  const qmc_block block = {sums[QMC_ENERGY] / weight, sums[QMC_ENERGY_SQUARED] / weight, weight};
  pt_journal_print(&r->scalars, "%10" PRId64 "%20.10e%20.10e%20.10e%20.10e", r->blocks.count,
                   block.energy, block.square, block.energy - kinetic, kinetic);
  for (const qmc_column *c = input->columns; c < input->columns + input->column_count; c++)
    pt_journal_print(&r->scalars, "%20.10e",
                     c->tally == QMC_TALLIES ? input->system.ion_energy : sums[c->tally] / weight);
  pt_journal_print(&r->scalars, "%20.10e%20.10e%20.10e\n", weight, seconds,
                   sums[QMC_ACCEPTED] / (sums[QMC_HEADS] * moves_per_step(walk)));
  r->accepted += sums[QMC_ACCEPTED], r->heads += sums[QMC_HEADS];
  PT_PASS(pt_journal_flush(walk->run->ctx, &r->scalars));
  return pt_agree(walk->run->ctx, PT_APPEND(&r->blocks, block));
}

/* Makes the walkers the run's ensemble, and writes that if the section asks for it. */
/* A section that has taken samples leaves those in place of its walkers. */
static pt_status keep_walkers(qmc_walk *walk, const qmc_record *r, bool is_over) {
  qmc_run *run = walk->run;
  pt_route route = {0};
  const bool has_samples = is_over && walk->samples.record_size;
  const pt_status status = pt_qmc_ensemble_collect(
      run->ctx, has_samples ? &walk->samples : &route,
      has_samples ? PT_OK : pt_qmc_population_sample(&run->population, 0, 0, &route),
      &run->ensemble);
  pt_route_clear(&route);
  if (status != PT_OK || !r->walker_path) return status;
  return pt_qmc_write_walkers(run->ctx, r->walker_path, r->blocks.count, &run->ensemble);
}

static bool is_multiple(int64_t count, int64_t period) { return period > 0 && count % period == 0; }

static pt_status run_all_blocks(qmc_walk *walk, qmc_block_runner *run_block) {
  qmc_run *run = walk->run;
  qmc_record *r = &walk->record;
  const qmc_section *s = walk->section;
  double *sums = walk->block_sums;
  for (int64_t done = r->blocks.count + 1; done <= s->blocks && !run->is_out_of_time; done++) {
    const double started = pt_now();
    PT_PASS(run_block(walk, sums));
    const double now = pt_now();
    PT_PASS(record_block(walk, sums, now - started, r));
    /* An inverse from the first positions may be ill-conditioned, and its error would stay. */
    walk->order.rebuilds = is_multiple(done, s->rebuild_period) || (done == 1 && s->rebuild_period);
    if (is_multiple(done, s->checkpoint_period) && done < s->blocks)
      PT_PASS(keep_walkers(walk, r, false));
    if (s->max_seconds > 0)
      run->is_out_of_time = pt_any(run->ctx, now - run->started > s->max_seconds);
    if (pt_progress_due(&walk->progress, now))
      pt_progress_show(&walk->progress, now, (double)done / (double)s->blocks,
                       "series %" PRId64 ", block %" PRId64 " of %" PRId64 ", energy %.6f",
                       walk->series->number, done, s->blocks, sums[QMC_ENERGY] / sums[QMC_WEIGHT]);
    memset(sums, 0, sizeof walk->block_sums);
  }
  return keep_walkers(walk, r, true);
}

pt_status pt_qmc_run_blocks(qmc_walk *walk, qmc_block_runner *run_block) {
  const qmc_section *s = walk->section;
  const qmc_record *r = &walk->record;
  pt_qmc_series *series = walk->series;
  PT_PASS(run_all_blocks(walk, run_block));
  series->blocks = r->blocks.count;
  series->moves += (int64_t)r->heads * (int64_t)moves_per_step(walk);
  series->walkers = r->heads / (double)(series->blocks * s->steps);
  series->acceptance = r->accepted / (r->heads * moves_per_step(walk));
  pt_qmc_estimate(r->blocks.items,
                  s->method == QMC_DMC ? pt_divide_up(s->warmup_steps, s->steps) : 0, series);
  return PT_OK;
}

static pt_status deal_walkers(qmc_walk *walk) {
  qmc_run *run = walk->run;
  const qmc_system *system = &run->input->system;
  const qmc_section *s = walk->section;
  qmc_population *all = &run->population;
  for (int part = 0; part < all->parts; part++)
    pt_qmc_crowd_reset(&all->crowds[part], pt_qmc_plan(system, s->drifts),
                       s->method == QMC_LINEAR ? qmc_derivative_count(system) : 0);
  if (pt_restart_of(run->ctx)) return pt_qmc_restore_walk(walk);
  walk->walkers = s->walkers ? s->walkers : run->ensemble.total;
  if (run->ensemble.total == 0)
    PT_PASS(
        pt_qmc_place_walkers(run->ctx, run->input, walk->order.key, walk->walkers, &run->ensemble));
  return pt_qmc_population_deal(all, &run->ensemble, walk->walkers, s->method == QMC_DMC);
}

static const struct {
  const char *name;
  pt_status (*run)(qmc_walk *walk);
} METHODS[] = {[QMC_VMC] = {"vmc", pt_qmc_run_vmc},
               [QMC_DMC] = {"dmc", pt_qmc_run_dmc},
               [QMC_LINEAR] = {"linear", pt_qmc_run_linear}};

const char *pt_qmc_method_name(qmc_method method) { return METHODS[method].name; }

pt_status pt_qmc_run_section(qmc_run *run) {
  const qmc_section *s = (const qmc_section *)run->input->sections.items + run->finished;
  pt_qmc_series *series = &run->series[run->finished];
  const double started = pt_now();
  qmc_walk walk = {run,
                   s,
                   series,
                   .order = {.key = pt_mix(pt_mix(run->seed) + (uint64_t)series->number),
                             .sweeps = s->substeps,
                             .tau = s->tau,
                             .rebuilds = true,
                             .limits_moves = s->is_legacy || s->method != QMC_DMC,
                             .drifts = s->drifts},
                   .progress = pt_progress_begin(run->ctx->log, started),
                   .started = started};
  pt_status status = deal_walkers(&walk);
  if (status == PT_OK) status = open_record(&walk, &walk.record);
  if (status == PT_OK) status = METHODS[s->method].run(&walk);
  status = pt_journal_finish(run->ctx, &walk.record.scalars, status);
  pt_list_free(&walk.record.blocks);
  pt_progress_end(&walk.progress);
  pt_route_clear(&walk.samples);
  series->seconds = pt_largest(run->ctx, pt_now() - walk.started);
  /* A failed transfer makes all totals NaN. */
  const pt_status transfers = pt_agree(run->ctx, pt_traffic_status(&run->ctx->traffic));
  return transfers != PT_OK ? transfers : status;
}
