#include "md/run/run.h"

#include <float.h>

#include "io/checkpoint.h"
#include "md/engine/engine.h"
#include "md/formats/restart_file.h"
#include "md/modules/legacy.h"
#include "md/output/dump.h"
#include "md/run/resume.h"

static pt_status call(const pt_run *run, pt_module *module, pt_stage stage) {
  const pt_module_style *style = module->style;
  if (!style->at[stage] || (run->minimizes && stage != PT_BEFORE_RUN && !style->acts_in_minimize))
    return PT_OK;
  const double started = pt_now();
  const pt_status status = style->at[stage](run->md, module);
  pt_timer_stop(run->fixes, started);
  return status;
}

pt_status pt_run_stage(pt_run *run, pt_stage stage) {
  const pt_list *fixes = &run->md->fixes;
  for (int64_t k = 0; k < fixes->count; k++) PT_PASS(call(run, pt_module_at(fixes, k), stage));
  return PT_OK;
}

static bool prints_now(const pt_md *md) {
  return md->step == md->last_step || (md->thermo.every && md->step % md->thermo.every == 0);
}

static pt_status compute_forces(pt_run *run, unsigned tally) {
  PT_PASS(pt_run_stage(run, PT_BEFORE_FORCES));
  run->md->changes++;
  return pt_compute_forces(run->md, tally);
}

pt_status pt_run_forces(pt_run *run) {
  pt_md *md = run->md;
  if (pt_engine_follow(md, run->minimizes)) {
    PT_PASS(pt_run_stage(run, PT_BEFORE_REBUILD));
    md->session.state.neighbor_builds++;
    PT_PASS(pt_rebuild(md));
  }
  PT_PASS(compute_forces(run, prints_now(run->md) ? PT_TALLY_ALL : run->tally));
  return pt_run_stage(run, PT_AFTER_FORCES);
}

void pt_run_count_step(pt_run *run) {
  run->md->step++;
  run->md->session.state.steps++;
  /* So that a run from the file has the same lists. */
  run->md->engine->must_rebuild |= pt_restart_is_due(run->md);
}

/* Commands after the run may ask for them. */
static pt_status keep_last_values(pt_md *md) {
  for (int64_t k = 0; k < md->computes.count; k++)
    if (pt_module_at(&md->computes, k)->style->needs_lists)
      PT_PASS(pt_measure(md, pt_module_at(&md->computes, k)));
  return PT_OK;
}

static pt_status write_output(pt_run *run, bool prints, bool all_dumps) {
  pt_md *md = run->md;
  if (!prints && md->dumps.count == 0) return PT_OK;
  const double started = pt_now();
  PT_PASS(pt_dumps_write(md, all_dumps));
  if (prints && run->printed_at != md->step) PT_PASS(pt_thermo_write(md, run->printed_at < 0));
  if (prints) run->printed_at = md->step;
  if (md->step == md->last_step) PT_PASS(keep_last_values(md));
  pt_timer_stop(run->output, started);
  return PT_OK;
}

pt_status pt_run_output(pt_run *run) {
  const pt_md *md = run->md;
  const double now = run->progress.log ? pt_now() : 0;
  if (pt_progress_due(&run->progress, now))
    pt_progress_show(&run->progress, now,
                     (double)(md->step - md->first_step) / (double)(md->last_step - md->first_step),
                     "step %" PRId64 " of %" PRId64, md->step, md->last_step);
  PT_PASS(write_output(run, prints_now(md), false));
  if (pt_restart_is_due(md)) PT_PASS(pt_write_planned_restart(run->md));
  return pt_run_offer_checkpoint(run);
}

static pt_status check_box_changers(const pt_run *run) {
  const pt_list *fixes = &run->md->fixes;
  unsigned taken = 0;
  for (int64_t k = 0; k < fixes->count; k++) {
    const pt_module *fix = pt_module_at(fixes, k);
    if (fix->style->acts_in_minimize != run->minimizes || !fix->box_parts) continue;
    if (taken & fix->box_parts || (taken && run->minimizes))
      return PT_FAIL(PT_ERR_INPUT, "fix %s changes what another fix does to the box; unfix one",
                     fix->id.text);
    taken |= fix->box_parts;
  }
  return PT_OK;
}

static pt_status set_up(pt_run *run) {
  pt_md *md = run->md;
  double sight = 0;
  const pt_list *const lists[] = {&md->computes, &md->fixes};
  if (md->pair.awaited)
    return PT_FAIL(
        PT_ERR_INPUT,
        "a restart file holds no potential file; give 'pair_style %s' and pair_coeff again",
        md->pair.awaited);
  PT_PASS(pt_need_masses(md));
  PT_PASS(check_box_changers(run));
  pt_forget_legacies(md);
  if (run->is_resumed) PT_PASS(pt_run_restore_atoms(run));
  PT_PASS(pt_dumps_open(md));
  for (size_t list = 0; list < PT_COUNT_OF(lists); list++)
    for (int64_t k = 0; k < lists[list]->count; k++) {
      pt_module *module = pt_module_at(lists[list], k);
      PT_PASS(call(run, module, PT_BEFORE_RUN));
      sight = fmax(sight, module->sight);
      if (module->style->needs_virial && !run->minimizes) run->tally |= PT_TALLY_VIRIAL;
    }
  PT_PASS(pt_engine_start(md, sight));
  run->before = pt_timing_begin(md);
  if (run->is_resumed) return pt_run_restore_rest(run);
  PT_PASS(compute_forces(run, PT_TALLY_ALL));
  for (int64_t k = 0; k < md->fixes.count; k++) {
    PT_PASS(call(run, pt_module_at(&md->fixes, k), PT_AFTER_FORCES));
    PT_PASS(call(run, pt_module_at(&md->fixes, k), PT_RUN_BEGINS));
  }
  return write_output(run, true, false);
}

static void find_broken_atom(pt_view atoms, const void *unused) {
  (void)unused;
  PT_EACH(&atoms.exec, i, atoms.count, {
    const pt_xyz x = atoms.position[i], f = atoms.force[i];
    if (!(pt_dot(x, x) + pt_dot(f, f) <= DBL_MAX))
      PT_RAISE(atoms.findings->largest, -atoms.identity[i].id);
  });
}

/* A rebuild finds such atoms, but none need follow the last steps. */
static pt_status check_finite(pt_md *md) {
  int64_t negated_id = 0;
  pt_survey_atoms(md, find_broken_atom, NULL, 1, &negated_id);
  if (negated_id == INT64_MIN) return PT_OK;
  return PT_FAIL(PT_ERR_NOT_FINITE,
                 "atom %" PRId64 " has no finite position or force at step %" PRId64
                 "; look for an overstretched bond, or shorten the time step",
                 -negated_id, md->step);
}

/* A minimisation may stop at any step, and then still shows its end. */
static pt_status finish(pt_run *run) {
  const bool early = run->md->step != run->md->last_step;
  run->md->last_step = run->md->step;
  PT_PASS(check_finite(run->md));
  PT_PASS(pt_need_tally(run->md, PT_TALLY_ALL));
  return write_output(run, true, early);
}

static pt_status time_loop(pt_run *run, bool with_breakdown, pt_run_loop *loop) {
  pt_md *md = run->md;
  const bool shows_rows = md->thermo.every && pt_any(md->ctx, md->session.console.screen);
  run->before.timers = md->ctx->timers;
  const pt_run_phase phase = pt_run_begin(md->ctx);
  run->progress = pt_progress_begin(shows_rows ? NULL : md->ctx->log, phase.started);
  md->run_started = run->started = phase.started - run->seconds_before;
  pt_checkpoint_begin_steps(md->ctx);
  pt_status status = loop(run);
  pt_progress_end(&run->progress);
  if (status == PT_OK) status = finish(run);
  pt_run_end(md->ctx, &phase);
  if (status == PT_OK) pt_timing_report(md, &run->before, pt_now() - run->started, with_breakdown);
  return status;
}

pt_status pt_carry_out_run(pt_run *run, int64_t steps, bool with_breakdown, pt_run_loop *loop) {
  pt_md *md = run->md;
  if (steps > PT_LAST_STEP - md->step)
    return PT_FAIL(PT_ERR_INPUT, "the run would pass step 2^53; shorten it");
  md->first_step = md->step;
  md->last_step = md->step + steps;
  run->printed_at = -1;
  md->run_started = 0;
  run->is_resumed = pt_replays(md);
  run->fixes = pt_timer_named(&md->ctx->timers, "fixes");
  run->output = pt_timer_named(&md->ctx->timers, "output");
  pt_status status = set_up(run);
  if (status == PT_OK) status = time_loop(run, with_breakdown, loop);
  md->flow = (pt_flow){0};
  PT_PASS(pt_engine_stop(md, status));
  return pt_console_flush(md);
}

static pt_status take_steps(pt_run *run) {
  if (run->md->step == run->md->last_step && !run->is_resumed) return pt_run_offer_checkpoint(run);
  while (run->md->step < run->md->last_step) {
    pt_run_count_step(run);
    PT_PASS(pt_run_stage(run, PT_FIRST_HALF));
    PT_PASS(pt_run_stage(run, PT_AFTER_DRIFT));
    PT_PASS(pt_run_forces(run));
    PT_PASS(pt_run_stage(run, PT_SECOND_HALF));
    PT_PASS(pt_run_stage(run, PT_END_OF_STEP));
    PT_PASS(pt_run_output(run));
  }
  return PT_OK;
}

pt_status pt_run_dynamics(pt_md *md, int64_t steps, bool with_breakdown) {
  return pt_carry_out_run(&(pt_run){md}, steps, with_breakdown, take_steps);
}
