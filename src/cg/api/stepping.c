/* The public calls that leave the rule for stopping to the caller. */
#include <limits.h>

#include "base/options.h"
#include "cg/api/transit.h"
#include "cg/run/recurrence.h"
#include "comm/collective.h"
#include "comm/report.h"

static pt_status read_options(const pt_cg *cg, const pt_cg_start_options *given,
                              pt_cg_start_options *options) {
  PT_PASS(pt_options_read(options, sizeof *options, given, "pt_cg_start_options"));
  if ((unsigned)options->norm > PT_CG_NORM_NATURAL)
    return PT_FAIL(PT_ERR_INPUT, "the norm is %u; give one of its constants in partita/cg.h",
                   (unsigned)options->norm);
  if (options->null_count < 0 || options->null_count > cg->given.total)
    return PT_FAIL(PT_ERR_INPUT, "there cannot be %" PRId64 " null vectors; give their number",
                   options->null_count);
  return options->null_count ? pt_cg_check_present(cg, options->null_vectors, "the null space")
                             : PT_OK;
}

static pt_status check_same_everywhere(pt_context *ctx, const pt_cg_start_options *options) {
  const uint64_t flags = (options->use_guess ? 4U : 0U) | (options->precondition ? 8U : 0U);
  if (pt_all_same(ctx, options->norm | flags | (options->method ? 16U : 0U) |
                           (uint64_t)options->null_count << 5))
    return PT_OK;
  return PT_FAIL(PT_ERR_INPUT, "the ranks differ in their pt_cg_start_options; give all the same");
}

/* Of the greatest magnitude. One that is not finite is left to show in the first norm. */
static int exponent_of(const pt_cg *cg, const double *values, int otherwise) {
  double largest = 0;
  for (int64_t k = 0; k < pt_layout_count(&cg->given); k++)
    if (fabs(values[k]) > largest) largest = fabs(values[k]);
  largest = pt_largest(cg->ctx, largest);
  return largest > 0 && isfinite(largest) ? ilogb(largest) : otherwise;
}

static pt_status make_room(pt_cg *cg, const pt_cg_start_options *options, bool has_diagonal) {
  pt_cg_conditioning *m = &cg->conditioning;
  if (options->precondition) {
    PT_PASS(PT_NEW(m->r, pt_layout_count(&cg->given)));
    PT_PASS(PT_NEW(m->z, pt_layout_count(&cg->given)));
  } else if (has_diagonal) {
    PT_PASS(pt_cg_check_present(cg, options->diagonal, "the diagonal"));
    PT_PASS(pt_cg_vector_create(&cg->matrix, NULL, NULL, &m->given_factors));
  }
  PT_PASS(PT_NEW(m->null_vectors, options->null_count));
  m->null_count = options->null_count;
  for (int64_t k = 0; k < m->null_count; k++)
    PT_PASS(pt_cg_vector_create(&cg->matrix, NULL, NULL, &m->null_vectors[k]));
  return PT_OK;
}

static pt_status take_conditioning(pt_cg *cg, const pt_cg_start_options *options) {
  pt_cg_conditioning *m = &cg->conditioning;
  const int64_t rows = pt_layout_count(&cg->given);
  const bool has_diagonal = pt_any(cg->ctx, options->diagonal);
  PT_PASS(pt_agree(cg->ctx, make_room(cg, options, has_diagonal)));
  if (options->precondition) {
    m->callback = options->precondition, m->user = options->user;
    m->exponent = -cg->diagonal.middle;
  } else if (has_diagonal) {
    m->multigrid = NULL, m->factors = &m->given_factors;
    m->exponent = exponent_of(cg, options->diagonal, 0);
    pt_cg_take_in(cg, options->diagonal, -m->exponent, m->factors);
  }
  for (int64_t k = 0; k < m->null_count; k++)
    pt_cg_take_in(cg, rows ? options->null_vectors + k * rows : NULL, 0, &m->null_vectors[k]);
  return PT_OK;
}

static pt_status check_state(const pt_cg *cg, double value) {
  if (cg->conditioning.has_failed) return PT_FAIL(PT_STOPPED, "the caller's preconditioner failed");
  if (isfinite(value)) return PT_OK;
  PT_PASS(pt_agree(cg->ctx, pt_traffic_status(&cg->ctx->traffic)));
  return PT_FAIL(PT_ERR_NOT_FINITE,
                 "a value is not finite in iteration %" PRId64
                 "; check the right-hand side, the guess and the preconditioner",
                 cg->info.iterations);
}

static pt_status give_norm(const pt_cg *cg, double *norm) {
  const pt_cg_recurrence *now = &cg->now;
  const int m = cg->conditioning.exponent;
  if (now->norm == PT_CG_NORM_NATURAL)
    *norm = ldexp(sqrt(ldexp(fabs(now->rz), m % 2)), cg->b_exponent + m / 2);
  else
    *norm = ldexp(sqrt(now->squares), cg->b_exponent + (now->norm == PT_CG_NORM_RESIDUAL ? 0 : m));
  return check_state(cg, *norm);
}

pt_status pt_cg_start(pt_cg *cg, const double *b, const double *x,
                      const pt_cg_start_options *options, double *norm) {
  pt_context *ctx = cg->ctx;
  pt_cg_start_options chosen;
  pt_cg_clear(cg);
  pt_cg_forget_result(cg);
  pt_status status = read_options(cg, options, &chosen);
  if (status == PT_OK) status = pt_cg_choose_method(cg, chosen.method);
  if (status == PT_OK) status = pt_cg_check_present(cg, b, "the right-hand side");
  if (status == PT_OK && chosen.use_guess) status = pt_cg_check_present(cg, x, "the guess");
  PT_PASS(pt_agree(ctx, status));
  PT_PASS(check_same_everywhere(ctx, &chosen));
  PT_PASS(take_conditioning(cg, &chosen));

  cg->now.norm = chosen.norm;
  cg->b_exponent = exponent_of(cg, b, 0);
  if (chosen.use_guess) { /* the first residual may be far above b */
    enum { FAR = 200 };
    const int of_product = exponent_of(cg, x, INT_MIN / 2) + cg->diagonal.middle;
    cg->b_exponent = (int)pt_max(cg->b_exponent, of_product - FAR);
  }
  pt_cg_take_in(cg, b, -cg->b_exponent, &cg->vectors[chosen.use_guess ? PT_CG_B : PT_CG_R]);
  if (chosen.use_guess) {
    pt_cg_take_in(cg, x, cg->diagonal.middle - cg->b_exponent, &cg->vectors[PT_CG_X]);
    pt_cg_begin_from_true_residual(cg);
  } else {
    pt_cg_begin(cg);
  }
  cg->is_stepping = true;
  return give_norm(cg, norm);
}

static pt_status need_start(const pt_cg *cg) {
  return cg->is_stepping
             ? PT_OK
             : PT_FAIL(PT_ERR_INPUT, "no iteration is under way; call pt_cg_start first");
}

static pt_status step(pt_cg *cg, double *norm) {
  const pt_cg_recurrence *now = &cg->now;
  const bool is_first = cg->info.iterations++ == 0, was_negative = now->curvature < 0;
  pt_cg_condition(cg);
  PT_PASS(check_state(cg, now->rz));
  if (now->rz == 0) return PT_FAIL(PT_ERR_STAGNATION, "r.Mr is 0; no iteration can follow");
  if (now->old_rz != 0 && (now->rz < 0) != (now->old_rz < 0))
    return PT_FAIL(PT_ERR_PRECONDITIONER,
                   "r.Mr has changed its sign; give a definite preconditioner");
  pt_cg_aim(cg);
  PT_PASS(check_state(cg, now->curvature));
  if (now->curvature == 0 || (!is_first && (now->curvature < 0) != was_negative))
    return PT_FAIL(PT_ERR_INDEFINITE, "p.Ap is 0 or has changed its sign; give a definite matrix");
  pt_cg_move(cg, now->rz / now->curvature);
  return give_norm(cg, norm);
}

pt_status pt_cg_step(pt_cg *cg, double *norm) {
  PT_PASS(need_start(cg));
  const pt_run_phase phase = pt_run_resume(cg->ctx);
  const pt_status status = step(cg, norm);
  pt_run_end(cg->ctx, &phase);
  return status;
}

pt_status pt_cg_present(pt_cg *cg, double *x, double *r) {
  pt_context *ctx = cg->ctx;
  const pt_cg_vector *v = cg->vectors;
  PT_PASS(need_start(cg));
  const bool wants_x = pt_any(ctx, x), wants_r = pt_any(ctx, r);
  pt_status status = wants_x ? pt_cg_check_present(cg, x, "x") : PT_OK;
  if (status == PT_OK && wants_r) status = pt_cg_check_present(cg, r, "r");
  PT_PASS(pt_agree(ctx, status));
  if (cg->now.lag != 0)
    pt_cg_pass_run(&cg->matrix,
                   &(pt_cg_pass){{{&v[PT_CG_X], cg->now.lag, &v[PT_CG_P], &v[PT_CG_X]}}}, NULL);
  cg->now.lag = 0;
  if (wants_x) pt_cg_hand_out(cg, &v[PT_CG_X], cg->b_exponent - cg->diagonal.middle, x);
  if (wants_r) pt_cg_hand_out(cg, &v[PT_CG_R], cg->b_exponent, r);
  return pt_agree(ctx, pt_traffic_status(&ctx->traffic));
}
