/* Takes a caller's vectors to the parts and back, around a solve or a product. */
#include "base/log.h"
#include "base/options.h"
#include "cg/iterate.h"
#include "cg/steps.h"
#include "comm/collective.h"
#include "comm/shift.h"

static const double DEFAULT_RTOL = 1e-8;
enum { DEFAULT_MAX_ITERATIONS = 100000 };

/* Multiplies by 2^exponent, and says whether every digit survived. Zeros lose their sign, which
 * padding may have changed. */
static bool scale(double *values, int64_t count, int exponent) {
  const bool one_factor = exponent > -1000 && exponent < 1000;
  const double factor = ldexp(1, exponent), inverse = ldexp(1, -exponent);
  bool exact = true;
  for (int64_t k = 0; k < count; k++) {
    const double scaled = one_factor ? values[k] * factor : ldexp(values[k], exponent);
    exact &= values[k] == (one_factor ? scaled * inverse : ldexp(scaled, -exponent));
    values[k] = scaled + 0.0;
  }
  return exact;
}

typedef struct {
  pt_cg *cg;
  pt_cg_vector vector;
  bool to_parts;
} move;

static pt_status move_part(void *argument, int k) {
  const move *job = argument;
  const pt_layout *layout = &job->cg->layout;
  const pt_cg_part *part = &job->cg->parts[k];
  const int64_t *start = layout->start + layout->first_local + k;
  const size_t bytes = (size_t)(start[1] - start[0]) * sizeof(double);
  double *transit = job->cg->transit + (start[0] - layout->begin);
  if (job->to_parts) pt_upload(&part->place, part->vectors[job->vector], transit, bytes);
  else pt_download(&part->place, transit, part->vectors[job->vector], bytes);
  return PT_OK;
}

static void move_transit(pt_cg *cg, pt_cg_vector vector, bool to_parts) {
  pt_run_parts(cg->ctx, cg->layout.local_parts,
               &(pt_task){.run = move_part, .argument = &(move){cg, vector, to_parts}});
}

static void fill_transit(pt_cg *cg, const double *values, int exponent) {
  pt_shift(cg->ctx, &cg->given, &cg->layout, sizeof *values, values, cg->transit);
  scale(cg->transit, pt_layout_count(&cg->layout), exponent);
}

static void take_in(pt_cg *cg, const double *values, int exponent, pt_cg_vector vector) {
  fill_transit(cg, values, exponent);
  move_transit(cg, vector, true);
}

/* Says whether every digit survived on this rank. */
static bool hand_out(pt_cg *cg, pt_cg_vector vector, int exponent, double *values) {
  move_transit(cg, vector, false);
  const bool exact = scale(cg->transit, pt_layout_count(&cg->layout), exponent);
  pt_shift(cg->ctx, &cg->layout, &cg->given, sizeof *values, cg->transit, values);
  return exact;
}

/* Padding multiplies stale values by zero, so none may be left from a solve that overflowed. */
static pt_status clear_part(void *argument, int k) {
  const pt_cg *cg = argument;
  for (int which = 0; which < PT_CG_VECTORS; which++) pt_buffer_clear(&cg->parts[k].buffers[which]);
  return PT_OK;
}

static void clear_vectors(pt_cg *cg) {
  pt_run_parts(cg->ctx, cg->layout.local_parts, &(pt_task){.run = clear_part, .argument = cg});
}

static pt_status check_present(const pt_cg *cg, const double *values, const char *name) {
  if (values || pt_layout_count(&cg->given) == 0) return PT_OK;
  return PT_FAIL(PT_ERR_INPUT, "%s is NULL on a rank that has rows; give an array", name);
}

/* Raises `largest` to the greatest magnitude. */
static pt_status check_finite(const pt_cg *cg, const double *values, const char *name,
                              double *largest) {
  PT_PASS(check_present(cg, values, name));
  for (int64_t k = 0; k < pt_layout_count(&cg->given); k++) {
    if (!isfinite(values[k]))
      return PT_FAIL(PT_ERR_INPUT, "row %" PRId64 " of %s is not finite; check how it was made",
                     cg->given.begin + k + 1, name);
    if (fabs(values[k]) > *largest) *largest = fabs(values[k]);
  }
  return PT_OK;
}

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
  const uint64_t flags = (options->fixed_iterations ? 1U : 0U) | (options->use_guess ? 2U : 0U);
  const uint64_t hash =
      pt_mix(pt_mix(pt_bits_of(options->rtol)) + (uint64_t)options->max_iterations);
  if (pt_all_same(ctx, hash ^ flags)) return PT_OK;
  return PT_FAIL(PT_ERR_INPUT, "the ranks differ in their pt_cg_solve_options; give all the same");
}

/* From a guess this far above any solution, squares would overflow long before it is forgotten. */
static bool is_hopeless(const pt_cg *cg, double largest_guess, int b_exponent) {
  enum { FAR = 200 };
  return largest_guess > 0 &&
         ilogb(largest_guess) + cg->diagonal.middle - b_exponent > FAR + cg->diagonal.spread / 2;
}

/* cg->transit holds the scaled b. */
static pt_status solve_scaled(pt_cg *cg, const double *x, int b_exponent,
                              const pt_cg_solve_options *options) {
  clear_vectors(cg);
  move_transit(cg, PT_CG_B, true);
  move_transit(cg, PT_CG_R, true);
  if (options->use_guess) take_in(cg, x, cg->diagonal.middle - b_exponent, PT_CG_X);
  return pt_cg_iterate(cg, options);
}

/* Where x overflowed or lost digits on being scaled back, the verdict must be on what is left. */
static pt_status judge_rounded_solution(pt_cg *cg, const double *x, int b_exponent,
                                        const pt_cg_solve_options *options) {
  const pt_cg_solve_options only_look = {
      .rtol = options->rtol, .fixed_iterations = options->fixed_iterations, .use_guess = true};
  const int64_t iterations = cg->info.iterations;
  cg->info.relative_residual = NAN;
  move_transit(cg, PT_CG_B, false);
  const pt_status status = solve_scaled(cg, x, b_exponent, &only_look);
  cg->info.iterations = iterations;
  if (status == PT_OK) return PT_OK;
  return PT_FAIL(status == PT_ERR_NOT_FINITE ? status : PT_ERR_STAGNATION,
                 "the solution is too %s for double precision; scale the right-hand side",
                 status == PT_ERR_NOT_FINITE ? "large" : "small");
}

pt_status pt_cg_solve(pt_cg *cg, const double *b, double *x, const pt_cg_solve_options *options) {
  pt_context *ctx = cg->ctx;
  pt_cg_solve_options chosen;
  double largest = 0, largest_guess = 0;
  cg->info.iterations = 0;
  cg->info.relative_residual = NAN;
  cg->info.digest = NULL;
  PT_PASS(pt_agree(ctx, read_options(&chosen, options)));
  PT_PASS(check_same_everywhere(ctx, &chosen));
  PT_PASS(pt_agree(ctx, check_finite(cg, b, "the right-hand side", &largest)));
  PT_PASS(pt_agree(ctx, chosen.use_guess ? check_finite(cg, x, "the guess", &largest_guess)
                                         : check_present(cg, x, "x")));

  largest = pt_largest(ctx, largest);
  if (largest == 0) chosen.use_guess = false; /* x = 0 is exact */
  const int b_exponent = largest > 0 ? ilogb(largest) : 0;
  if (chosen.use_guess && is_hopeless(cg, pt_largest(ctx, largest_guess), b_exponent)) {
    pt_warn(ctx->log,
            "the guess is over 1e60 times too large for this right-hand side; starting from 0");
    chosen.use_guess = false;
  }
  fill_transit(cg, b, -b_exponent);
  pt_status status = solve_scaled(cg, x, b_exponent, &chosen);
  if (status != PT_ERR_NOT_FINITE) {
    const bool exact = hand_out(cg, PT_CG_X, b_exponent - cg->diagonal.middle, x);
    if (status == PT_OK && pt_any(ctx, !exact))
      status = judge_rounded_solution(cg, x, b_exponent, &chosen);
  }
  PT_PASS(pt_agree(ctx, pt_traffic_status(&ctx->traffic)));
  if (status == PT_ERR_NOT_FINITE) return status;

  pt_digest digest = {0};
  pt_digest_add(&digest, PT_CG_X, cg->given.begin, x, pt_layout_count(&cg->given));
  pt_digest_finish(ctx, digest, cg->digest);
  cg->info.digest = cg->digest;
  return status;
}

pt_status pt_cg_multiply(pt_cg *cg, const double *x, double *y) {
  pt_context *ctx = cg->ctx;
  double largest = 0;
  PT_PASS(pt_agree(ctx, check_finite(cg, x, "x", &largest)));
  PT_PASS(pt_agree(ctx, check_present(cg, y, "y")));

  clear_vectors(cg);
  /* As z, which becomes p. With the scale that the matrix lost, each term has its true size. */
  take_in(cg, x, cg->diagonal.middle, PT_CG_W);
  pt_cg_step_product(cg, 0, 0);
  hand_out(cg, PT_CG_W, 0, y);
  PT_PASS(pt_agree(ctx, pt_traffic_status(&ctx->traffic)));
  if (!pt_any(ctx, check_finite(cg, y, "y", &largest) != PT_OK)) return PT_OK;
  return PT_FAIL(PT_ERR_NOT_FINITE, "the product of the matrix and a vector overflows; scale them");
}
