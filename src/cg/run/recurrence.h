/* One iteration of either method, without any rule for stopping. All calls are collective, and keep
 * cg->now up to date. An iteration is pt_cg_condition, pt_cg_aim and pt_cg_move. */
#pragma once

#include "cg/api/solver.h"

/* Local. Takes a pt_cg_method for the solve that follows, and makes room for it. */
pt_status pt_cg_choose_method(pt_cg *cg, int64_t method);

/* Begins afresh from the r that is there, or from b - A x. Each sets `squares`. */
void pt_cg_begin(pt_cg *cg);
void pt_cg_begin_from_true_residual(pt_cg *cg);

/* Sets rz. A costly M waits for this call, which the last iteration does not make. */
void pt_cg_condition(pt_cg *cg);

/* Takes the next direction p, and sets beta and the curvature p.Ap. */
void pt_cg_aim(pt_cg *cg);

/* x += alpha p and r -= alpha A p. Sets `squares`. */
void pt_cg_move(pt_cg *cg, double alpha);

/* z = M r, for two vectors that are not the same. */
void pt_cg_apply_conditioning(pt_cg *cg, const pt_cg_vector *r, const pt_cg_vector *z);

/* Local. Whether M is no more than conditioning.factors. */
static inline bool pt_cg_is_diagonal(const pt_cg_conditioning *m) {
  return !m->callback && !m->multigrid && !m->null_count;
}

/* Local. The timer of a stage that only some solves have. */
static inline void pt_cg_time(pt_cg *cg, const char *stage, double started) {
  pt_timer_stop(pt_timer_named(&cg->ctx->timers, stage), started);
}

/* The pipelined method's own parts. The first forms from r and p all that it keeps beside them. */
void pt_cg_pipeline_fill(pt_cg *cg);
void pt_cg_pipeline_move(pt_cg *cg, double alpha);
