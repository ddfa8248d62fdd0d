/* A simulation's life: reading, running with its output, and the end. */
#include "neuro/api/simulation.h"

#include <string.h>

#include "base/hash.h"
#include "base/log.h"
#include "base/options.h"
#include "comm/collective.h"
#include "comm/report.h"
#include "io/checkpoint.h"
#include "io/inputs.h"
#include "neuro/formats/sources.h"

enum { STEPS_PER_FLUSH = 2000 };

static pt_status copy_path(pt_arena *arena, const char **path) {
  if (*path && !**path) return PT_FAIL(PT_ERR_INPUT, "a path is empty; name a file or folder");
  return *path ? PT_PRINT(arena, *path, "%s", *path) : PT_OK;
}

static pt_status read_options(pt_neuro *neuro, const char **input, const pt_neuro_options *given) {
  pt_neuro_options *options = &neuro->options;
  PT_PASS(pt_options_read(options, sizeof *options, given, "pt_neuro_options"));
  PT_PASS(pt_check_ordering(options->ordering));
  if ((unsigned)options->import3d > PT_IMPORT3D_OLD_BMTK)
    return PT_FAIL(PT_ERR_INPUT, "there is no import3d %d; give one of PT_IMPORT3D_*",
                   (int)options->import3d);
  if (!*input)
    return PT_FAIL(PT_ERR_INPUT, "there is no input; give a config, an SWC file or ring:N");
  if (!(options->tstop >= 0 && isfinite(options->tstop)))
    return PT_FAIL(PT_ERR_INPUT, "tstop is %g; give a positive time", options->tstop);
  const pt_neuro_pulse *clamp = options->clamp;
  if (clamp && !pt_ends_with(*input, ".swc"))
    return PT_FAIL(PT_ERR_INPUT,
                   "a clamp can be given only for an SWC file; use the config's inputs");
  if (clamp && !(isfinite(clamp->amplitude) && isfinite(clamp->delay + clamp->duration) &&
                 clamp->duration >= 0))
    return PT_FAIL(PT_ERR_INPUT, "the clamp is not finite, or its duration is negative; mend it");
  PT_PASS(copy_path(&neuro->model.arena, input));
  PT_PASS(copy_path(&neuro->model.arena, &options->output_dir));
  return copy_path(&neuro->model.arena, &options->mechanisms_dir);
}

/* All that decides the run, other than files. */
static uint64_t hash_options(const pt_neuro_options *options, const char *built_in) {
  const pt_neuro_pulse clamp = options->clamp ? *options->clamp : (pt_neuro_pulse){0};
  const double numbers[] = {options->tstop,  options->import3d, options->no_files != 0,
                            clamp.amplitude, clamp.delay,       clamp.duration};
  return pt_hash_word(pt_hash_word(0, pt_span_of(built_in)), PT_BYTES_OF(numbers));
}

static pt_status read_model(pt_neuro *neuro, const char *input) {
  pt_model *model = &neuro->model;
  const bool is_built_in = strncmp(input, "ring:", strlen("ring:")) == 0;
  pt_status status;
  PT_PASS(pt_restart_begin(model->ctx, "neuro"));
  neuro->input_hash = hash_options(&neuro->options, is_built_in ? input : "");
  pt_inputs_begin(model->ctx);
  if (is_built_in) status = pt_make_ring(model, input, &neuro->options);
  else if (pt_ends_with(input, ".swc")) status = pt_read_lone_cell(model, input, &neuro->options);
  else status = pt_read_sonata(model, input, &neuro->options);
  status = pt_inputs_end(model->ctx, status, input, &neuro->input_hash);
  PT_PASS(pt_warnings_print(model->ctx, &model->warnings, status));
  return pt_neuro_check_restart(neuro);
}

static pt_status open_files(pt_neuro *neuro) {
  const pt_model *model = &neuro->model;
  pt_snapshot *saved = pt_restart_of(model->ctx);
  PT_PASS(pt_agree(model->ctx, PT_NEW(neuro->reports, model->recordings.count)));
  PT_PASS(pt_spike_file_open(&neuro->spike_file, model));
  for (int64_t k = 0; k < model->recordings.count; k++)
    PT_PASS(pt_report_file_open(&neuro->reports[k], model,
                                (const pt_recording *)model->recordings.items + k,
                                saved ? &saved->tape : NULL));
  neuro->has_open_files = true;
  return PT_OK;
}

/* Local. */
static pt_status close_files(pt_neuro *neuro) {
  pt_status status = PT_OK;
  for (int64_t k = 0; neuro->reports && k < neuro->model.recordings.count; k++) {
    const pt_status closed = pt_report_file_close(&neuro->reports[k]);
    if (status == PT_OK) status = closed;
  }
  pt_spike_file_close(&neuro->spike_file);
  neuro->has_open_files = false;
  return status;
}

static pt_status finish_files(pt_neuro *neuro) {
  if (!neuro->has_open_files) return PT_OK;
  const pt_status flushed = pt_journal_finish(neuro->model.ctx, &neuro->spike_file.table,
                                              pt_spike_file_flush(&neuro->spike_file, true)),
                  closed = close_files(neuro);
  return pt_agree(neuro->model.ctx, flushed != PT_OK ? flushed : closed);
}

/* Gives the next stage's start. */
static double end_stage(pt_context *ctx, const char *name, double started) {
  pt_timer_stop(pt_timer_named(&ctx->timers, name), started);
  return pt_now();
}

pt_status pt_neuro_create(pt_context *ctx, const char *input, const pt_neuro_options *options,
                          pt_neuro **out) {
  pt_neuro *neuro = NULL;
  double started = pt_now();
  pt_status status = PT_NEW(neuro, 1);
  if (status == PT_OK) {
    *neuro = (pt_neuro){.model = {ctx}, .network = {&neuro->model}};
    status = read_options(neuro, &input, options);
  }
  PT_TRY(pt_agree(ctx, status));
  PT_TRY(read_model(neuro, input));
  pt_neuro_take_stock(neuro);
  started = end_stage(ctx, "read", started);
  PT_TRY(pt_catalog_load(neuro->model.catalog));
  started = end_stage(ctx, "compile", started);
  PT_TRY(pt_network_build(&neuro->network, neuro->options.ordering));
  if (!neuro->options.no_files) PT_TRY(open_files(neuro));
  if (pt_restart_of(ctx)) PT_TRY(pt_neuro_restore(neuro));
  end_stage(ctx, "build", started);
done:
  if (status != PT_OK) pt_neuro_destroy(neuro);
  *out = status == PT_OK ? neuro : NULL;
  return status;
}

void pt_neuro_destroy(pt_neuro *neuro) {
  if (!neuro) return;
  finish_files(neuro);
  close_files(neuro);
  pt_free(neuro->reports);
  pt_list_free(&neuro->kept_spikes);
  pt_arena_free(&neuro->spike_arena);
  pt_arena_free(&neuro->voltage_arena);
  pt_network_destroy(&neuro->network);
  pt_model_destroy(&neuro->model);
  pt_free(neuro);
}

/* Local. */
static pt_status save_epoch(pt_neuro *neuro) {
  const pt_network *network = &neuro->network;
  const pt_model *model = &neuro->model;
  for (int64_t k = 0; k < network->spikes.count; k++) {
    const pt_spike spike = ((const pt_spike *)network->spikes.items)[k];
    if (neuro->has_open_files) PT_PASS(PT_APPEND(&neuro->spike_file.waiting, spike));
    if (!neuro->options.forget_spikes || model->ctx->checkpoints)
      PT_PASS(PT_APPEND(&neuro->kept_spikes, spike));
  }
  for (int64_t k = 0; k < model->recordings.count; k++)
    for (int step = 0; step < network->epoch.steps; step++)
      if (pt_frame_after(neuro->reports[k].recording, network->epoch.first_step + step) >= 0)
        PT_PASS(pt_report_file_add(&neuro->reports[k],
                                   (const double *)network->frames.items +
                                       network->epoch.frame[step] * model->probes.count));
  return PT_OK;
}

/* Collective. First agrees on `status`. */
static pt_status flush_files(pt_neuro *neuro, pt_status status) {
  neuro->flushed_step = neuro->network.step;
  for (int64_t k = 0; k < neuro->model.recordings.count && status == PT_OK; k++)
    status = pt_report_file_flush(&neuro->reports[k]);
  PT_PASS(pt_agree(neuro->model.ctx, status));
  return neuro->has_open_files ? pt_spike_file_flush(&neuro->spike_file, false) : PT_OK;
}

static pt_status run_until(pt_neuro *neuro, int64_t last_step, pt_progress *progress) {
  pt_network *network = &neuro->network;
  pt_context *ctx = neuro->model.ctx;
  const int64_t first_step = network->step;
  pt_status saved = PT_OK; /* local, until the next epoch agrees on it */
  pt_checkpoint_begin_steps(ctx);
  while (network->step < last_step) {
    PT_PASS(pt_network_advance(network, last_step, saved));
    const double started = pt_now();
    saved = save_epoch(neuro);
    if (network->step - neuro->flushed_step >= STEPS_PER_FLUSH) PT_PASS(flush_files(neuro, saved));
    const double now = end_stage(ctx, "output", started);
    if (pt_progress_due(progress, now))
      pt_progress_show(progress, now,
                       (double)(network->step - first_step) / (double)(last_step - first_step),
                       "%.1f of %g ms", network->time, neuro->model.tstop);
    if (network->step == neuro->model.steps || !pt_checkpoint_is_due(ctx, 1)) continue;
    PT_PASS(flush_files(neuro, saved));
    PT_PASS(pt_neuro_save(neuro));
  }
  PT_PASS(flush_files(neuro, saved));
  return network->step == neuro->model.steps ? finish_files(neuro) : PT_OK;
}

pt_status pt_neuro_run(pt_neuro *neuro, double time) {
  const pt_model *model = &neuro->model;
  pt_context *ctx = model->ctx;
  if (neuro->has_failed)
    return PT_FAIL(PT_ERR_INPUT, "this simulation has failed before; create a new one");
  const int64_t last_step =
      (int64_t)fmax(0, fmin((double)model->steps, ceil(time / model->conditions.dt - 0.5)));
  if (!pt_all_same(ctx, (uint64_t)last_step) || pt_any(ctx, isnan(time)))
    return PT_FAIL(PT_ERR_INPUT,
                   "the time to run to is NaN, or differs between ranks; give one time");
  const pt_run_phase phase = pt_run_begin(ctx);
  pt_progress progress = pt_progress_begin(ctx->log, phase.started);
  const pt_status status = run_until(neuro, last_step, &progress);
  pt_progress_end(&progress);
  pt_network_report_times(&neuro->network);
  pt_run_end(ctx, &phase);
  neuro->has_failed = status != PT_OK;
  return status;
}

pt_status pt_neuro_compile(pt_context *ctx, const char *mechanisms_dir, int64_t *compiled,
                           int64_t *refused) {
  const pt_conditions any = {.dt = 0.025, .celsius = 6.3};
  pt_catalog *catalog = NULL;
  pt_status status = pt_catalog_create(ctx, mechanisms_dir, &any, &catalog);
  if (status == PT_OK) status = pt_catalog_compile_all(catalog, compiled, refused);
  pt_catalog_destroy(catalog);
  if (status == PT_OK && *compiled + *refused == 0)
    return PT_REFUSE(mechanisms_dir, 0,
                     "there is no .mod file here or in modfiles; name the folder that has them");
  return status;
}
