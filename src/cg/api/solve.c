/* The public call for a whole solve. */
#include "base/log.h"
#include "base/options.h"
#include "cg/api/transit.h"
#include "cg/run/iterate.h"
#include "cg/run/recurrence.h"
#include "cg/run/resume.h"
#include "comm/collective.h"
#include "numeric/bits.h"

static const double DEFAULT_RTOL = 1e-8;
enum { DEFAULT_MAX_ITERATIONS = 100000 };

static pt_status read_options(pt_cg_solve_options *options, const pt_cg_solve_options *given) {
  PT_PASS(pt_options_read(options, sizeof *options, given, "pt_cg_solve_options"));
  if (!(options->rtol >= 0 && isfinite(options->rtol)))
    return PT_FAIL(PT_ERR_INPUT, "rtol is %g; give a finite number above 0", options->rtol);
  if (pt_min(options->max_iterations, options->fixed_iterations) < PT_CG_NO_ITERATIONS)
    return PT_FAIL(PT_ERR_INPUT,
                   "a number of iterations is negative; give a count, or PT_CG_NO_ITERATIONS");
  if (options->fixed_iterations) options->max_iterations = options->fixed_iterations;
  if (options->rtol == 0) options->rtol = DEFAULT_RTOL;
  if (options->max_iterations == 0) options->max_iterations = DEFAULT_MAX_ITERATIONS;
  if (options->max_iterations == PT_CG_NO_ITERATIONS) options->max_iterations = 0;
  return PT_OK;
}

static pt_status check_same_everywhere(pt_context *ctx, const pt_cg_solve_options *options) {
  const uint64_t flags = (options->fixed_iterations ? 1U : 0U) | (options->use_guess ? 2U : 0U) |
                         (uint64_t)options->method << 2;
  const uint64_t hash =
      pt_mix(pt_mix(pt_bits_of(options->rtol)) + (uint64_t)options->max_iterations);
  if (pt_all_same(ctx, hash ^ flags)) return PT_OK;
  return PT_FAIL(PT_ERR_INPUT, "the ranks differ in their pt_cg_solve_options; give all the same");
}

/* From a guess this far above any solution, squares would overflow long before it is forgotten. */
static bool is_hopeless(const pt_cg *cg, double largest_guess) {
  enum { FAR = 200 };
  return largest_guess > 0 && ilogb(largest_guess) + cg->diagonal.middle - cg->b_exponent >
                                  FAR + cg->diagonal.spread / 2;
}

/* cg->transit holds the scaled b. */
static pt_status solve_scaled(pt_cg *cg, const double *x, const pt_cg_solve_options *options) {
  pt_cg_vector_upload(&cg->matrix, &cg->vectors[PT_CG_R], cg->transit);
  if (options->use_guess)
    pt_cg_take_in(cg, x, cg->diagonal.middle - cg->b_exponent, &cg->vectors[PT_CG_X]);
  return pt_cg_iterate(cg, options);
}

/* Where x overflowed or lost digits on being scaled back, the verdict must be on what is left. */
static pt_status judge_rounded_solution(pt_cg *cg, const double *x,
                                        const pt_cg_solve_options *options) {
  const pt_cg_solve_options only_look = {
      .rtol = options->rtol, .fixed_iterations = options->fixed_iterations, .use_guess = true};
  pt_cg_info before = cg->info;
  cg->info.relative_residual = NAN;
  pt_cg_vector_download(&cg->matrix, &cg->vectors[PT_CG_B], cg->transit);
  pt_cg_clear(cg);
  pt_cg_vector_upload(&cg->matrix, &cg->vectors[PT_CG_B], cg->transit);
  const pt_status status = solve_scaled(cg, x, &only_look);
  before.relative_residual = cg->info.relative_residual;
  cg->info = before;
  if (status == PT_OK) return PT_OK;
  return PT_FAIL(status == PT_ERR_NOT_FINITE ? status : PT_ERR_STAGNATION,
                 "the solution is too %s for double precision; scale the right-hand side",
                 status == PT_ERR_NOT_FINITE ? "large" : "small");
}

static pt_status solve(pt_cg *cg, const double *b, double *x, const pt_cg_solve_options *options) {
  pt_context *ctx = cg->ctx;
  pt_cg_solve_options chosen;
  double largest = 0, largest_guess = 0;
  pt_cg_clear(cg);
  pt_cg_forget_result(cg);
  PT_PASS(pt_agree(ctx, read_options(&chosen, options)));
  PT_PASS(check_same_everywhere(ctx, &chosen));
  PT_PASS(pt_agree(ctx, pt_cg_choose_method(cg, chosen.method)));
  PT_PASS(pt_agree(ctx, pt_cg_check_finite(cg, b, "the right-hand side", &largest)));
  PT_PASS(pt_agree(ctx, chosen.use_guess ? pt_cg_check_finite(cg, x, "the guess", &largest_guess)
                                         : pt_cg_check_present(cg, x, "x")));

  largest = pt_largest(ctx, largest);
  if (largest == 0) chosen.use_guess = false; /* x = 0 is exact */
  cg->b_exponent = largest > 0 ? ilogb(largest) : 0;
  if (chosen.use_guess && is_hopeless(cg, pt_largest(ctx, largest_guess))) {
    pt_warn(ctx->log,
            "the guess is over 1e60 times too large for this right-hand side; starting from 0");
    chosen.use_guess = false;
  }
  if (ctx->checkpoints) cg->problem_hash = pt_cg_hash_problem(cg, b, x, &chosen);
  pt_cg_take_in(cg, b, -cg->b_exponent, &cg->vectors[PT_CG_B]);
  pt_status status = solve_scaled(cg, x, &chosen);
  if (pt_restart_of(ctx)) return status; /* it was refused */
  if (status != PT_ERR_NOT_FINITE) {
    const bool exact =
        pt_cg_hand_out(cg, &cg->vectors[PT_CG_X], cg->b_exponent - cg->diagonal.middle, x);
    if (status == PT_OK && pt_any(ctx, !exact)) status = judge_rounded_solution(cg, x, &chosen);
  }
  PT_PASS(pt_agree(ctx, pt_traffic_status(&ctx->traffic)));
  if (status == PT_ERR_NOT_FINITE) return status;

  pt_digest digest = {0};
  pt_digest_add(&digest, PT_CG_X, cg->given.begin, x, pt_layout_count(&cg->given));
  pt_digest_finish(ctx, digest, cg->digest);
  cg->info.digest = cg->digest;
  return status;
}

pt_status pt_cg_solve(pt_cg *cg, const double *b, double *x, const pt_cg_solve_options *options) {
  const double started = pt_now();
  const pt_status status = solve(cg, b, x, options);
  pt_cg_time(cg, "solve", started);
  return status;
}
