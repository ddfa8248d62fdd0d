#include "cg/run/recurrence.h"

#include "cg/api/transit.h"
#include "cg/engine/steps.h"
#include "comm/collective.h"

/* The callback sees vectors of their true size. */
static void call_back(pt_cg *cg, const pt_cg_vector *r, const pt_cg_vector *z) {
  pt_cg_conditioning *m = &cg->conditioning;
  if (m->has_failed) return;
  pt_cg_hand_out(cg, r, cg->b_exponent, m->r);
  m->has_failed = pt_any(cg->ctx, m->callback(m->user, m->r, m->z) != 0);
  pt_cg_take_in(cg, m->z, -cg->b_exponent - m->exponent, z);
}

void pt_cg_apply_conditioning(pt_cg *cg, const pt_cg_vector *r, const pt_cg_vector *z) {
  const pt_cg_conditioning *m = &cg->conditioning;
  const double started = pt_now();
  if (m->callback) call_back(cg, r, z);
  else if (m->multigrid) pt_cg_multigrid_cycle(m->multigrid, r, z);
  else pt_cg_pass_run(&cg->matrix, &(pt_cg_pass){{{z, 1, r, .factors = m->factors}}}, NULL);
  for (int64_t k = 0; k < m->null_count; k++) {
    double share = 0;
    pt_cg_pass_total(&cg->matrix, &(pt_cg_pass){.dots = {{&m->null_vectors[k], z}}}, &share);
    pt_cg_pass_run(&cg->matrix, &(pt_cg_pass){{{z, -share, &m->null_vectors[k], z}}}, NULL);
  }
  pt_cg_time(cg, "precondition", started);
}

static bool measures_z(const pt_cg *cg) { return cg->now.norm == PT_CG_NORM_PRECONDITIONED; }

/* r -= alpha w, in the classical method. */
static void update(pt_cg *cg, double alpha) {
  pt_cg_recurrence *now = &cg->now;
  const pt_cg_vector *r = &cg->vectors[PT_CG_R], *w = &cg->vectors[PT_CG_W];
  now->has_z = pt_cg_is_diagonal(&cg->conditioning);
  if (now->has_z) {
    const pt_cg_norms norms = pt_cg_step_update(cg, alpha);
    now->rz = norms.rz, now->squares = norms.squares;
    return;
  }
  const double started = pt_now();
  const bool measures_r = now->norm == PT_CG_NORM_RESIDUAL;
  pt_cg_pass_run(&cg->matrix, &(pt_cg_pass){{{r, -alpha, w, r}}, {{measures_r ? r : NULL, r}}},
                 cg->matrix.sums);
  pt_cg_time(cg, "update", started);
  if (measures_r) pt_sums_finish(cg->matrix.sums, 1, &now->squares);
  else pt_cg_condition(cg);
}

void pt_cg_begin(pt_cg *cg) {
  pt_cg_recurrence *now = &cg->now;
  now->old_rz = now->lag = 0;
  update(cg, 0);
  if (!now->is_pipelined || !pt_cg_is_diagonal(&cg->conditioning)) return;
  now->has_z = false;
  if (now->norm != PT_CG_NORM_RESIDUAL) pt_cg_condition(cg);
}

void pt_cg_begin_from_true_residual(pt_cg *cg) {
  pt_cg_step_true_residual(cg, cg->now.lag);
  pt_cg_begin(cg);
}

/* Rounding can spoil what the pipelined method derives. The classical one then goes on from the
 * same x, r and p, and its verdict can be trusted. */
static bool is_pipeline_sound(const pt_cg_recurrence *now) {
  if (now->old_rz == 0) return true;
  const double beta = now->rz / now->old_rz;
  return beta > 0 && (now->wu - beta * beta * now->curvature) / now->curvature > 0;
}

static void condition_classically(pt_cg *cg) {
  const pt_cg_vector *r = &cg->vectors[PT_CG_R], *z = &cg->vectors[PT_CG_W];
  double totals[2] = {0, cg->now.squares};
  pt_cg_apply_conditioning(cg, r, z);
  pt_cg_pass_total(&cg->matrix, &(pt_cg_pass){.dots = {{r, z}, {measures_z(cg) ? z : NULL, z}}},
                   totals);
  cg->now.rz = totals[0], cg->now.squares = totals[1];
}

void pt_cg_condition(pt_cg *cg) {
  pt_cg_recurrence *now = &cg->now;
  if (now->is_pipelined) {
    if (!now->has_z) pt_cg_pipeline_fill(cg);
    now->has_z = now->is_pipelined = is_pipeline_sound(now);
  }
  if (!now->has_z) condition_classically(cg);
  now->has_z = true;
}

void pt_cg_aim(pt_cg *cg) {
  pt_cg_recurrence *now = &cg->now;
  now->beta = now->old_rz != 0 ? now->rz / now->old_rz : 0;
  if (now->is_pipelined)
    now->curvature = now->wu - (now->beta != 0 ? now->beta * now->beta * now->curvature : 0);
  else now->curvature = pt_cg_step_product(cg, now->lag, now->beta);
  now->old_rz = now->rz;
  now->lag = 0;
}

void pt_cg_move(pt_cg *cg, double alpha) {
  if (cg->now.is_pipelined) {
    pt_cg_pipeline_move(cg, alpha);
  } else {
    cg->now.lag = alpha;
    update(cg, alpha);
  }
}
