/* The residual that CG updates drifts away from the true one, b - Ax, so it only says when to look.
 * If the true one then misses the tolerance, CG starts afresh from it, while that helps. */
#include "cg/run/iterate.h"

#include "base/log.h"
#include "cg/run/recurrence.h"
#include "cg/run/resume.h"
#include "cg/run/spectrum.h"
#include "comm/collective.h"
#include "comm/report.h"

/* An updated residual that has fallen this far since a true one says nothing about it. */
static const double TRUSTED_FALL = 0x1p-56;
/* After a miss, look again on a fall this far, or at half the tolerance. */
static const double FALL_AFTER_MISS = 1e-4;
/* A look must beat the best before it by this factor, or it counts towards stagnation. */
static const double IMPROVEMENT = 0.9;
enum { LOOKS_WITHOUT_IMPROVEMENT = 3 };
/* With fixed iterations, start afresh here, well before squares underflow. */
static const double VANISHING = 0x1p-200;

/* What the rules for stopping remember. */
typedef struct {
  pt_cg *cg;
  int64_t iterations;
  bool is_true; /* r is b - Ax */
  double b_norm, first_residual, least_residual, least_rz, growth_limit;
  double look_at, best_true;
  int idle_looks;
  pt_cg_spectrum spectrum;
} history;

static double residual_of(const history *now) {
  return now->cg->now.squares == 0 ? 0 : sqrt(now->cg->now.squares) / now->b_norm;
}

/* r.z cannot grow by more than the condition number. From about 2^46 on, the matrix is singular as
 * far as double precision can tell, unless that comes from a spread of the diagonal which no
 * preconditioner has taken out. */
static double growth_limit(const pt_cg *cg) {
  enum { SINGULAR = 46, ORDINARY_SPREAD = 6 };
  const int spread = cg->options.preconditioner == PT_CG_PC_NONE ? cg->diagonal.spread : 0;
  return ldexp(1, SINGULAR + (int)pt_max(0, spread - ORDINARY_SPREAD));
}

static void start_from_true_residual(pt_cg *cg, history *now) {
  if (!now->is_true) pt_cg_begin_from_true_residual(cg);
  now->is_true = true;
  now->least_rz = INFINITY;
}

static void note_residual(const history *now) {
  pt_cg_info *info = &now->cg->info;
  double *kept = now->cg->history;
  if (now->iterations != info->history_count * info->history_stride) return;
  if (info->history_count == PT_CG_HISTORY) {
    info->history_count /= 2, info->history_stride *= 2;
    for (int64_t k = 0; k < info->history_count; k++) kept[k] = kept[2 * k];
  }
  kept[info->history_count++] = residual_of(now);
}

static history begin(pt_cg *cg, const pt_cg_solve_options *options) {
  pt_cg_begin(cg);
  history now = {cg, .is_true = !options->use_guess, .b_norm = sqrt(cg->now.squares),
                 .growth_limit = growth_limit(cg)};
  start_from_true_residual(cg, &now);
  now.first_residual = now.least_residual = now.best_true = residual_of(&now);
  now.look_at = fmax(options->rtol, TRUSTED_FALL * now.first_residual);
  note_residual(&now);
  return now;
}

static void carry(history *now, pt_tape *tape) {
  double *const numbers[] = {&now->first_residual, &now->least_residual, &now->least_rz,
                             &now->look_at, &now->best_true};
  pt_carry_same(tape, now->cg->problem_hash);
  for (size_t k = 0; k < PT_COUNT_OF(numbers); k++) pt_carry_words(tape, numbers[k], 1);
  PT_CARRY(tape, now->iterations);
  PT_CARRY_NARROW(tape, now->is_true);
  PT_CARRY_NARROW(tape, now->idle_looks);
  pt_cg_spectrum_carry(&now->spectrum, tape);
  pt_cg_info *info = &now->cg->info;
  PT_CARRY(tape, info->history_stride);
  PT_CARRY(tape, info->history_count);
  pt_carry_words(tape, now->cg->history, pt_min(info->history_count, PT_CG_HISTORY));
}

static pt_status save(void *argument, pt_snapshot *shot) {
  history *now = argument;
  carry(now, &shot->tape);
  return pt_cg_save(now->cg, shot);
}

/* The limit on iterations may differ from the saved run's, unless that is past it. */
static pt_status restart(history *now, const pt_cg_solve_options *options, pt_snapshot *shot) {
  pt_context *ctx = now->cg->ctx;
  PT_PASS(pt_restart_begin(ctx, "cg"));
  carry(now, &shot->tape);
  if (now->iterations > options->max_iterations) shot->tape.status = PT_ERR_INPUT;
  return pt_restart_end(ctx, pt_cg_restore(now->cg, shot));
}

static pt_status not_finite(const history *now) {
  return PT_FAIL(PT_ERR_NOT_FINITE,
                 "a value is no longer finite in iteration %" PRId64
                 "; check the range of the matrix, the right-hand side and the guess",
                 now->iterations);
}

static pt_status indefinite(const history *now, const char *sign) {
  return PT_FAIL(PT_ERR_INDEFINITE,
                 "the matrix is not positive definite: %s in iteration %" PRId64
                 ", after a least residual of %.2e; it is indefinite, or singular with no solution "
                 "to this tolerance",
                 sign, now->iterations, now->least_residual);
}

static pt_status take_step(pt_cg *cg, const pt_cg_solve_options *options, history *now) {
  pt_cg_recurrence *step = &cg->now;
  pt_cg_condition(cg);
  if (!isfinite(step->rz)) return not_finite(now);
  now->least_rz = fmin(now->least_rz, fabs(step->rz));
  const bool has_blown_up = step->rz > now->growth_limit * now->least_rz;
  if (has_blown_up && !options->fixed_iterations)
    return indefinite(now, "the residual grows without bound");

  pt_cg_aim(cg);
  now->iterations++;
  now->is_true = false;
  if (!isfinite(step->curvature)) return not_finite(now);

  /* Fixed iterations go on after the system is solved, when rounding is all there is to divide. */
  const bool is_past = options->fixed_iterations && now->least_residual <= options->rtol;
  const bool idles = is_past && (step->curvature <= 0 || step->rz < 0 || has_blown_up);
  if (step->curvature <= 0 && !idles) return indefinite(now, "p.Ap <= 0");
  if (step->rz < 0 && !idles) return indefinite(now, "its preconditioner gives r.Mr < 0");

  const double alpha = idles ? 0 : step->rz / step->curvature;
  if (!is_past) pt_cg_spectrum_add(&now->spectrum, alpha, step->beta);
  pt_cg_move(cg, alpha);
  if (idles) step->old_rz = 0;
  if (!isfinite(step->squares)) return not_finite(now);
  now->least_residual = fmin(now->least_residual, residual_of(now));
  return PT_OK;
}

/* Fails if the true residual has stopped improving. */
static pt_status look(pt_cg *cg, const pt_cg_solve_options *options, history *now) {
  start_from_true_residual(cg, now);
  const double residual = residual_of(now);
  now->idle_looks = residual < IMPROVEMENT * now->best_true ? 0 : now->idle_looks + 1;
  now->best_true = fmin(now->best_true, residual);
  now->look_at = fmax(options->rtol / 2, FALL_AFTER_MISS * residual);
  if (residual <= options->rtol || now->idle_looks < LOOKS_WITHOUT_IMPROVEMENT) return PT_OK;
  return PT_FAIL(PT_ERR_STAGNATION,
                 "the true residual stagnates at %.2e after %" PRId64
                 " iterations, above the tolerance of %g; raise the tolerance, or check that the "
                 "system has a solution",
                 residual, now->iterations, options->rtol);
}

static bool is_solved(const pt_cg_solve_options *options, const history *now) {
  return !options->fixed_iterations && now->is_true && residual_of(now) <= options->rtol;
}

static void show_progress(const pt_cg_solve_options *options, const history *now,
                          pt_progress *progress) {
  const double time = pt_now();
  if (!pt_progress_due(progress, time)) return;
  /* The residual falls by about the same factor in each iteration. */
  double done = (double)now->iterations / (double)options->max_iterations;
  if (!options->fixed_iterations)
    done = fmax(done, log(now->least_residual / now->first_residual) /
                          log(fmax(options->rtol, TRUSTED_FALL) / now->first_residual));
  pt_progress_show(progress, time, done, "iteration %" PRId64 ", residual %.1e", now->iterations,
                   residual_of(now));
}

static pt_status ask_monitors(pt_context *ctx, const pt_cg_solve_options *options,
                              const history *now) {
  const bool stop =
      options->monitor && options->monitor(options->user, now->iterations, residual_of(now));
  if (!pt_any(ctx, stop)) return PT_OK;
  return PT_FAIL(PT_STOPPED, "the monitor stopped the solve after %" PRId64 " iterations",
                 now->iterations);
}

static pt_status loop(pt_cg *cg, const pt_cg_solve_options *options, history *now, bool monitored,
                      pt_progress *progress) {
  if (monitored) PT_PASS(ask_monitors(cg->ctx, options, now));
  pt_checkpoint_begin_steps(cg->ctx);
  for (bool has_stepped = false; isfinite(cg->now.squares) && !is_solved(options, now) &&
                                 now->iterations < options->max_iterations;
       has_stepped = true) {
    if (has_stepped && pt_checkpoint_is_due(cg->ctx, 1))
      PT_PASS(pt_checkpoint_save(cg->ctx, "cg", save, now));
    PT_PASS(take_step(cg, options, now));
    note_residual(now);
    if (monitored) PT_PASS(ask_monitors(cg->ctx, options, now));
    show_progress(options, now, progress);
    const double residual = residual_of(now);
    if (!options->fixed_iterations) {
      if (residual <= now->look_at) PT_PASS(look(cg, options, now));
    } else if (residual > 0 && residual < VANISHING) {
      start_from_true_residual(cg, now);
    }
  }
  return PT_OK;
}

/* Frees the spectrum. */
static pt_status estimate_eigenvalues(pt_cg *cg, pt_cg_spectrum *spectrum) {
  const int exponent = cg->diagonal.middle + cg->conditioning.exponent;
  cg->info.least_eigenvalue = ldexp(pt_cg_spectrum_end(spectrum, false), exponent);
  cg->info.greatest_eigenvalue = ldexp(pt_cg_spectrum_end(spectrum, true), exponent);
  pt_list_free(&spectrum->rows);
  return pt_agree(cg->ctx, spectrum->status);
}

pt_status pt_cg_iterate(pt_cg *cg, const pt_cg_solve_options *options) {
  const bool monitored = pt_any(cg->ctx, options->monitor != NULL);
  history now = begin(cg, options);
  pt_snapshot *saved = pt_restart_of(cg->ctx);
  const pt_status restarted = saved ? restart(&now, options, saved) : PT_OK;
  if (restarted != PT_OK) return pt_list_free(&now.spectrum.rows), restarted;
  const pt_run_phase phase = pt_run_begin(cg->ctx);
  pt_progress progress = pt_progress_begin(cg->ctx->log, phase.started);
  const pt_status status = loop(cg, options, &now, monitored, &progress);
  pt_progress_end(&progress);
  pt_run_end(cg->ctx, &phase);

  cg->info.iterations = now.iterations;
  const pt_status estimated = estimate_eigenvalues(cg, &now.spectrum);
  if (status == PT_ERR_NOT_FINITE) return status;
  start_from_true_residual(cg, &now);
  if (!isfinite(residual_of(&now))) return not_finite(&now);
  cg->info.relative_residual = residual_of(&now);
  /* An x that happens to do is not the one that a restart ends on. */
  if (cg->ctx->checkpoints && (status == PT_STOPPED || status == PT_ERR_OUTPUT)) return status;
  if (estimated != PT_OK || is_solved(options, &now)) return estimated;
  if (status != PT_OK || options->fixed_iterations) return status;
  return PT_FAIL(PT_ERR_ITERATION_LIMIT,
                 "the iteration limit of %" PRId64
                 " was reached at a residual of %.2e, above the tolerance of %g; raise the limit",
                 options->max_iterations, residual_of(&now), options->rtol);
}
