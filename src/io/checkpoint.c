#include "io/checkpoint.h"

#include <math.h>
#include <string.h>

#include "base/integers.h"
#include "base/options.h"
#include "comm/collective.h"
#include "io/writer.h"

static const double DEFAULT_EVERY = 600, POLL_SECONDS = 0.05;

static pt_status read_options(pt_checkpoints *c, const pt_checkpoint_options *given) {
  pt_checkpoint_options *options = &c->options;
  PT_PASS(pt_options_read(options, sizeof *options, given, "pt_checkpoint_options"));
  if (!(options->every >= 0 && options->max_seconds >= 0))
    return PT_FAIL(PT_ERR_INPUT, "a time in pt_checkpoint_options is negative; give 0 or more");
  if (!options->path && (options->every > 0 || options->max_seconds > 0 || options->stop))
    return PT_FAIL(PT_ERR_INPUT, "there is no file to save the run in; give a path");
  if (options->every == 0) options->every = DEFAULT_EVERY;
  if (options->max_seconds == 0) options->max_seconds = INFINITY;
  if (options->path) PT_PASS(pt_copy_text(&c->path, options->path));
  return options->restart ? pt_copy_text(&c->restart_path, options->restart) : PT_OK;
}

static pt_status prepare(pt_checkpoints *c) {
  pt_context *ctx = c->ctx;
  if (!pt_all_same(ctx, (c->path ? 1U : 0U) | (c->restart_path ? 2U : 0U)))
    return PT_FAIL(PT_ERR_INPUT, "the ranks differ in their checkpoints; give all the same paths");
  if (c->path && !PT_HAVE_CHECKPOINTS) return pt_snapshot_write(ctx, c->path, &c->restart);
  if (c->path) PT_PASS(pt_agree(ctx, ctx->rank == 0 ? pt_prepare_replacing(c->path) : PT_OK));
  if (!c->restart_path) return PT_OK;
  c->is_restarting = true;
  PT_PASS(pt_snapshot_read(ctx, c->restart_path, &c->restart));
  return pt_restart_check(ctx, pt_growing_carry(&c->files, &c->restart.tape));
}

pt_status pt_checkpoints_create(pt_context *ctx, const pt_checkpoint_options *options,
                                pt_checkpoints **out) {
  pt_checkpoints *c = NULL;
  *out = NULL;
  if (ctx->checkpoints)
    return PT_FAIL(PT_ERR_INPUT, "the context keeps checkpoints already; destroy those first");
  pt_status status = PT_NEW(c, 1);
  if (status == PT_OK) {
    *c = (pt_checkpoints){ctx, .steps_left = 1};
    ctx->checkpoints = c;
    status = read_options(c, options);
  }
  status = pt_agree(ctx, status);
  if (status == PT_OK) status = prepare(c);
  if (status == PT_OK) *out = c;
  else pt_checkpoints_destroy(c);
  return status;
}

void pt_checkpoints_destroy(pt_checkpoints *c) {
  if (!c) return;
  c->ctx->checkpoints = NULL;
  pt_snapshot_destroy(&c->restart);
  pt_growing_destroy(&c->files);
  pt_free(c->path);
  pt_free(c->restart_path);
  pt_free(c);
}

void pt_checkpoint_begin_steps(const pt_context *ctx) {
  pt_checkpoints *c = ctx->checkpoints;
  if (!c) return;
  c->stride = c->steps_left = 1;
  c->polled_at = pt_now();
  if (c->began == 0) c->began = c->saved_at = c->polled_at;
}

bool pt_checkpoint_is_due(pt_context *ctx, int64_t steps) {
  pt_checkpoints *c = ctx->checkpoints;
  if (!c || !c->path) return false;
  c->steps_left -= steps;
  if (c->steps_left > 0) return false;

  const double now = pt_now(), taken = (double)(c->stride - c->steps_left);
  const double to_stop = c->began + c->options.max_seconds - now;
  const double pause = fmin(POLL_SECONDS, fmin(c->options.every, to_stop));
  const double stride = fmax(1, taken * fmin(2, pause / (now - c->polled_at)));
  enum { STOPS, SAVES, NEGATED_STRIDE };
  int64_t votes[] = {to_stop <= 0 || (c->options.stop && *c->options.stop),
                     now - c->saved_at >= c->options.every, -(int64_t)stride};
  pt_maxima(ctx, votes, PT_COUNT_OF(votes));
  c->stride = c->steps_left = -votes[NEGATED_STRIDE];
  c->polled_at = now;
  c->stops = votes[STOPS];
  return votes[STOPS] || votes[SAVES];
}

pt_status pt_checkpoint_save(pt_context *ctx, const char *name, pt_snapshot_taker *take,
                             void *solver) {
  pt_checkpoints *c = ctx->checkpoints;
  const double started = pt_now();
  pt_snapshot shot = {0};
  pt_status status;
  snprintf(shot.solver, sizeof shot.solver, "%s", name);
  PT_TRY(pt_agree(ctx, pt_growing_carry(&c->files, &shot.tape)));
  status = take(solver, &shot);
  if (status == PT_OK) status = shot.tape.status;
  if (status == PT_OK) status = pt_traffic_status(&ctx->traffic);
  PT_TRY(pt_agree(ctx, status));
  PT_TRY(pt_snapshot_write(ctx, c->path, &shot));
  if (c->stops)
    status = PT_FAIL(PT_STOPPED, "the run is stopped, and saved in %s; restart from that", c->path);
done:
  pt_snapshot_destroy(&shot);
  pt_timer_stop(pt_timer_named(&ctx->timers, "checkpoint"), started);
  c->saved_at = c->polled_at = pt_now();
  return status;
}

pt_status pt_restart_begin(const pt_context *ctx, const char *name) {
  const pt_snapshot *shot = pt_restart_of(ctx);
  if (!shot || strcmp(shot->solver, name) == 0) return PT_OK;
  return PT_REFUSE(ctx->checkpoints->restart_path, 0,
                   "the checkpoint is from another input, of the solver %s; give one of %s",
                   shot->solver, name);
}

pt_status pt_restart_check(pt_context *ctx, pt_status status) {
  const pt_snapshot *shot = pt_restart_of(ctx);
  if (shot && shot->tape.status == PT_ERR_INPUT)
    status = PT_REFUSE(ctx->checkpoints->restart_path, 0,
                       "the checkpoint is from another input; give the files and options of the "
                       "run that wrote it");
  return pt_agree(ctx, shot && status == PT_OK ? shot->tape.status : status);
}

pt_status pt_restart_end(pt_context *ctx, pt_status status) {
  pt_checkpoints *c = ctx->checkpoints;
  pt_tape *tape = &c->restart.tape;
  if (status == PT_OK && tape->status == PT_OK && !pt_tape_has_ended(tape))
    tape->status = PT_ERR_INPUT;
  PT_PASS(pt_restart_check(ctx, status == PT_OK ? pt_traffic_status(&ctx->traffic) : status));
  pt_snapshot_destroy(&c->restart);
  c->is_restarting = false;
  return pt_agree(ctx, pt_growing_resume(&c->files, ctx->log));
}
