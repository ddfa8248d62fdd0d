/* The public calls for a whole solve, a product and the preconditioner. */
#include "base/log.h"
#include "base/options.h"
#include "cg/iterate.h"
#include "cg/recurrence.h"
#include "cg/steps.h"
#include "cg/transit.h"
#include "comm/collective.h"
#include "comm/report.h"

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
  pt_cg_take_in(cg, b, -cg->b_exponent, &cg->vectors[PT_CG_B]);
  pt_status status = solve_scaled(cg, x, &chosen);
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

pt_status pt_cg_multiply(pt_cg *cg, const double *x, double *y) {
  pt_context *ctx = cg->ctx;
  double largest = 0;
  PT_PASS(pt_agree(ctx, pt_cg_check_finite(cg, x, "x", &largest)));
  PT_PASS(pt_agree(ctx, pt_cg_check_present(cg, y, "y")));

  pt_cg_clear(cg);
  /* As z, which becomes p. With the scale that the matrix lost, each term has its true size. */
  pt_cg_take_in(cg, x, cg->diagonal.middle, &cg->vectors[PT_CG_W]);
  pt_cg_step_product(cg, 0, 0);
  pt_cg_hand_out(cg, &cg->vectors[PT_CG_W], 0, y);
  PT_PASS(pt_agree(ctx, pt_traffic_status(&ctx->traffic)));
  if (!pt_any(ctx, pt_cg_check_finite(cg, y, "y", &largest) != PT_OK)) return PT_OK;
  return PT_FAIL(PT_ERR_NOT_FINITE, "the product of the matrix and a vector overflows; scale them");
}

/* Says whether the result is finite on all ranks. */
static bool precondition_spare(pt_cg *cg) {
  const pt_cg_vector *r = &cg->spare[0], *z = &cg->spare[1];
  const double started = pt_now();
  if (cg->multigrid) pt_cg_multigrid_cycle(cg->multigrid, r, z);
  else
    pt_cg_pass_run(&cg->matrix, &(pt_cg_pass){{{z, 1, r, .factors = pt_cg_own_factors(cg)}}}, NULL);
  pt_cg_time(cg, "precondition", started);
  pt_cg_vector_download(&cg->matrix, z, cg->transit);
  bool is_finite = true;
  for (int64_t k = 0; k < pt_layout_count(&cg->layout); k++)
    is_finite &= isfinite(cg->transit[k]) != 0;
  return !pt_any(cg->ctx, !is_finite);
}

static pt_status prepare_spare(pt_cg *cg, const double *r, const double *z) {
  PT_PASS(pt_cg_check_present(cg, r, "r"));
  PT_PASS(pt_cg_check_present(cg, z, "z"));
  pt_status status = PT_OK;
  for (int k = 0; k < 2 && status == PT_OK; k++) {
    if (!cg->spare[k].parts) status = pt_cg_vector_create(&cg->matrix, NULL, NULL, &cg->spare[k]);
    if (status != PT_OK) pt_cg_vector_destroy(&cg->spare[k]);
  }
  return status;
}

pt_status pt_cg_precondition(pt_cg *cg, const double *r, double *z) {
  PT_PASS(pt_agree(cg->ctx, prepare_spare(cg, r, z)));
  pt_warn_of_waste(cg->ctx);
  pt_cg_take_in(cg, r, 0, &cg->spare[0]);
  bool is_finite = precondition_spare(cg);
  if (!is_finite && cg->multigrid) { /* an earlier call may be to blame */
    pt_cg_multigrid_clear(cg->multigrid);
    is_finite = precondition_spare(cg);
  }
  pt_cg_hand_out_transit(cg, pt_cg_own_exponent(cg), z);
  PT_PASS(pt_agree(cg->ctx, pt_traffic_status(&cg->ctx->traffic)));
  if (is_finite) return PT_OK;
  return PT_FAIL(PT_ERR_NOT_FINITE,
                 "the preconditioner times a vector is not finite; check the vector");
}
