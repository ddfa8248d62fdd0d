/* The public calls that lend the matrix and the preconditioner to a caller's own solver. */
#include "cg/api/transit.h"
#include "cg/engine/steps.h"
#include "cg/run/recurrence.h"
#include "comm/collective.h"
#include "comm/report.h"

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
