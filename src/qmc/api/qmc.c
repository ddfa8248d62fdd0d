/* A run's life: reading, one section after the other, and the end. */
#include <sys/random.h>

#include "base/options.h"
#include "comm/collective.h"
#include "comm/report.h"
#include "io/checkpoint.h"
#include "io/inputs.h"
#include "qmc/formats/input.h"
#include "qmc/formats/walker_file.h"
#include "qmc/run/resume.h"
#include <partita/digest.h>

struct pt_qmc {
  qmc_input input;
  qmc_run run;
  bool has_failed;
  pt_qmc_info state;
  char digest[PT_DIGEST_TEXT_SIZE];
};

static pt_status read_options(const char *path, const pt_qmc_options *given,
                              pt_qmc_options *options) {
  PT_PASS(pt_options_read(options, sizeof *options, given, "pt_qmc_options"));
  if (!path) return PT_FAIL(PT_ERR_INPUT, "there is no input; give the path of an XML file");
  if (options->seed && *options->seed < 0)
    return PT_FAIL(PT_ERR_INPUT, "the seed is %" PRId64 "; give 0 or more", *options->seed);
  return PT_OK;
}

/* Rank 0's counts. One that is drawn is printed at once, since the run may not reach its end. */
static int64_t choose_seed(pt_context *ctx, int64_t seed) {
  if (seed < 0) {
    uint32_t bits = 0;
    getentropy(&bits, sizeof bits);
    seed = bits / 2;
    if (ctx->log) fprintf(ctx->log, "the seed is %" PRId64 "\n", seed);
  }
  pt_broadcast(ctx, &seed, sizeof seed);
  return seed;
}

static pt_status list_series(pt_qmc *qmc) {
  const int64_t count = qmc->input.sections.count;
  const pt_qmc_series **list = NULL;
  PT_PASS(PT_TAKE(&qmc->input.arena, qmc->run.series, count));
  PT_PASS(PT_TAKE(&qmc->input.arena, list, count));
  const qmc_section *sections = qmc->input.sections.items;
  for (int64_t k = 0; k < count; k++) {
    qmc->run.series[k] =
        (pt_qmc_series){qmc->input.first_series + k, pt_qmc_method_name(sections[k].method)};
    list[k] = &qmc->run.series[k];
  }
  qmc->state = (pt_qmc_info){qmc->input.system.electrons, qmc->input.system.ions, .sections = count,
                             .series = list, .digest = qmc->digest};
  return PT_OK;
}

/* The section that was under way is restored as it is run. */
static pt_status restore(qmc_run *run, const pt_qmc_options *options, pt_tape *tape) {
  const qmc_system *system = &run->input->system;
  pt_qmc_carry_run(run, tape);
  if (options->seed && (uint64_t)*options->seed != run->seed) tape->status = PT_ERR_INPUT;
  for (int32_t k = 0; k < system->term_count; k++) pt_qmc_term_update(&system->terms[k]);
  return pt_restart_check(run->ctx, PT_OK);
}

static pt_status set_up(pt_context *ctx, const char *path, const pt_qmc_options *options,
                        pt_qmc *qmc) {
  qmc_input *input = &qmc->input;
  qmc_run *run = &qmc->run;
  *run = (qmc_run){ctx,
                   input,
                   .writes_files = !options->no_files,
                   .started = pt_now(),
                   .population = {ctx, &input->system},
                   .first_ranks = ctx->ranks};
  pt_snapshot *saved = pt_restart_of(ctx);
  PT_PASS(pt_restart_begin(ctx, "qmc"));
  if (saved) pt_qmc_carry_counts(run, &saved->tape);
  pt_inputs_begin(ctx);
  PT_PASS(pt_inputs_end(ctx, pt_qmc_input_read(ctx, path, run->first_ranks, input), path,
                        &run->input_hash));
  PT_PASS(pt_agree(ctx, list_series(qmc)));
  run->ensemble.numbers = 3L * input->system.electrons;
  if (input->walker_path && !saved)
    PT_PASS(pt_qmc_read_walkers(ctx, input->walker_path, input->stored_walkers, &run->ensemble));
  if (saved) PT_PASS(restore(run, options, &saved->tape));
  else run->seed = (uint64_t)choose_seed(ctx, options->seed ? *options->seed : input->seed);
  PT_PASS(pt_qmc_population_prepare(&run->population));
  qmc->state.seed = (int64_t)run->seed, qmc->state.finished = run->finished;
  pt_timer_stop(pt_timer_named(&ctx->timers, "read"), run->started);
  return PT_OK;
}

pt_status pt_qmc_create(pt_context *ctx, const char *path, const pt_qmc_options *options,
                        pt_qmc **out) {
  pt_qmc *qmc = NULL;
  pt_qmc_options own;
  locale_t callers = uselocale(pt_c_locale());
  pt_status status = read_options(path, options, &own);
  PT_TRY(pt_agree(ctx, status == PT_OK ? PT_NEW(qmc, 1) : status));
  status = set_up(ctx, path, &own, qmc);
done:
  uselocale(callers);
  if (status != PT_OK) pt_qmc_destroy(qmc);
  *out = status == PT_OK ? qmc : NULL;
  return status;
}

void pt_qmc_destroy(pt_qmc *qmc) {
  if (!qmc) return;
  pt_qmc_population_destroy(&qmc->run.population);
  pt_list_free(&qmc->run.ensemble.parcels);
  pt_qmc_input_destroy(&qmc->input);
  pt_free(qmc);
}

static pt_status run_sections(pt_qmc *qmc, int64_t count) {
  pt_qmc_info *state = &qmc->state;
  for (; count > 0 && state->finished < state->sections && !qmc->run.is_out_of_time; count--) {
    const pt_qmc_series *series = &qmc->run.series[state->finished];
    PT_PASS(pt_qmc_run_section(&qmc->run));
    state->finished = ++qmc->run.finished;
    state->is_out_of_time = qmc->run.is_out_of_time;
    if (state->is_out_of_time)
      pt_warn(qmc->run.ctx->log,
              "max_seconds is over: series %" PRId64 " ends after %" PRId64
              " blocks, and no other is run",
              series->number, series->blocks);
  }
  return PT_OK;
}

pt_status pt_qmc_run(pt_qmc *qmc, int64_t sections) {
  pt_context *ctx = qmc->run.ctx;
  if (qmc->has_failed) return PT_FAIL(PT_ERR_INPUT, "this run has failed before; create a new one");
  if (!pt_all_same(ctx, (uint64_t)sections) || sections < 0)
    return PT_FAIL(PT_ERR_INPUT,
                   "the number of sections is negative, or differs between ranks; give one count");
  locale_t callers = uselocale(pt_c_locale());
  const pt_run_phase phase = pt_run_begin(ctx);
  const pt_status status = run_sections(qmc, sections);
  pt_run_end(ctx, &phase);
  uselocale(callers);
  qmc->has_failed = status != PT_OK;
  return status;
}

const pt_qmc_info *pt_qmc_describe(pt_qmc *qmc) {
  enum { POSITIONS, WEIGHTS, ENERGIES, PARAMETERS };
  const qmc_ensemble *ensemble = &qmc->run.ensemble;
  const qmc_system *system = &qmc->input.system;
  pt_digest digest = {0};
  for (int64_t k = 0; k < ensemble->parcels.count; k++) {
    const qmc_parcel *walker = qmc_ensemble_at(ensemble, k);
    pt_digest_add(&digest, POSITIONS, (ensemble->first + k) * ensemble->numbers, walker->numbers,
                  ensemble->numbers);
    pt_digest_add(&digest, WEIGHTS, ensemble->first + k, &walker->member.weight, 1);
  }
  if (qmc->run.ctx->rank == 0) {
    for (int64_t k = 0; k < qmc->state.finished; k++)
      pt_digest_add(&digest, ENERGIES, k, &qmc->run.series[k].energy, 1);
    for (int32_t k = 0; k < system->term_count; k++)
      pt_digest_add(&digest, PARAMETERS + (uint64_t)k, 0, system->terms[k].parameters,
                    system->terms[k].parameter_count);
  }
  pt_digest_finish(qmc->run.ctx, digest, qmc->digest);
  return &qmc->state;
}
