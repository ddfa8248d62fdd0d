/* The pipelined CG of Ghysels and Vanroose. Beside x, r and p it keeps
 *
 *   u = M r    w = A u    m = M w    n = A m    s = A p    q = M s    z = A q
 *
 * and forms only m and n by products, while the iteration's one sum travels. The others follow
 * recurrences, which drift, so they are formed anew now and then. */
#include "cg/run/recurrence.h"

/* Errors grow with the iterations, and keep their size while rz falls. */
enum { MOST_DRIFT = 50 };
static const double GREATEST_FALL = 0x1p-40;
/* From this r.p / r.z on, steps are too far from the best ones, and the error would never fade. */
static const double SPOILT = 0.01;

pt_status pt_cg_choose_method(pt_cg *cg, int64_t method) {
  const pt_cg_operator *a = &cg->matrix;
  if (method != PT_CG_CLASSICAL && method != PT_CG_PIPELINED)
    return PT_FAIL(PT_ERR_INPUT,
                   "the method is %" PRId64 "; give one of its constants in partita/cg.h", method);
  cg->now.is_pipelined = method == PT_CG_PIPELINED;
  if (!cg->now.is_pipelined || cg->pipeline_sums) return PT_OK;
  pt_status status = PT_OK;
  for (int which = PT_CG_U; which < PT_CG_VECTORS; which++) {
    const bool is_multiplied = which == PT_CG_U || which == PT_CG_M || which == PT_CG_Q;
    PT_TRY(pt_cg_vector_create(a, is_multiplied ? a : NULL, NULL, &cg->vectors[which]));
  }
  status = pt_sums_create_for_parts(cg->ctx, a->parts, PT_CG_MAX_DOTS, &cg->pipeline_sums);
done:
  for (int which = PT_CG_U; status != PT_OK && which < PT_CG_VECTORS; which++)
    pt_cg_vector_destroy(&cg->vectors[which]);
  return status;
}

static void multiply(pt_cg *cg, pt_cg_vector_name from, pt_cg_vector_name to) {
  const double started = pt_now();
  pt_cg_apply(&cg->matrix, &(pt_cg_application){&cg->vectors[to], &cg->vectors[from]});
  pt_cg_time(cg, "product", started);
}

static void condition_and_multiply(pt_cg *cg, pt_cg_vector_name from, pt_cg_vector_name middle,
                                   pt_cg_vector_name to) {
  pt_cg_apply_conditioning(cg, &cg->vectors[from], &cg->vectors[middle]);
  multiply(cg, middle, to);
}

static void form_products(pt_cg *cg, bool has_direction) {
  condition_and_multiply(cg, PT_CG_R, PT_CG_U, PT_CG_W);
  if (has_direction) {
    multiply(cg, PT_CG_P, PT_CG_S);
    condition_and_multiply(cg, PT_CG_S, PT_CG_Q, PT_CG_Z);
  }
}

/* Runs the terms of `pass`, whose last is free, and measures. */
static void measure(pt_cg *cg, pt_cg_pass pass, int terms) {
  const pt_cg_vector *v = cg->vectors, *u = &v[PT_CG_U], *w = &v[PT_CG_W];
  const pt_cg_vector *measured = cg->now.norm == PT_CG_NORM_PRECONDITIONED ? u : &v[PT_CG_R];
  const bool is_diagonal = pt_cg_is_diagonal(&cg->conditioning);
  const double started = pt_now();
  double totals[3];
  pass.dots[0][0] = &v[PT_CG_R], pass.dots[1][0] = w, pass.dots[0][1] = pass.dots[1][1] = u;
  pass.dots[2][0] = pass.dots[2][1] = measured;
  if (is_diagonal)
    pass.terms[terms] = (pt_cg_pass_term){&v[PT_CG_M], 1, w, .factors = cg->conditioning.factors};
  pt_cg_pass_run(&cg->matrix, &pass, cg->pipeline_sums);
  pt_cg_time(cg, "update", started);

  pt_sums_start(cg->pipeline_sums, 3);
  if (!is_diagonal) pt_cg_apply_conditioning(cg, w, &v[PT_CG_M]);
  multiply(cg, PT_CG_M, PT_CG_N);
  pt_sums_wait(cg->pipeline_sums, totals);
  cg->now.rz = totals[0], cg->now.wu = totals[1], cg->now.squares = totals[2];
}

static void renew(pt_cg *cg, bool has_direction) {
  form_products(cg, has_direction);
  measure(cg, (pt_cg_pass){0}, 0);
  cg->now.drift = 0, cg->now.formed_rz = cg->now.rz;
}

void pt_cg_pipeline_fill(pt_cg *cg) { renew(cg, false); }

void pt_cg_pipeline_move(pt_cg *cg, double alpha) {
  const pt_cg_vector *v = cg->vectors;
  const pt_cg_vector *x = &v[PT_CG_X], *r = &v[PT_CG_R], *p = &v[PT_CG_P], *w = &v[PT_CG_W];
  const pt_cg_vector *u = &v[PT_CG_U], *s = &v[PT_CG_S], *q = &v[PT_CG_Q], *z = &v[PT_CG_Z];
  const double beta = cg->now.beta;
  const pt_cg_pass pass = {{{z, beta, z, &v[PT_CG_N]},
                            {q, beta, q, &v[PT_CG_M]},
                            {s, beta, s, w},
                            {p, beta, p, u},
                            {x, alpha, p, x},
                            {r, -alpha, s, r},
                            {u, -alpha, q, u},
                            {w, -alpha, z, w}}};
  if (++cg->now.drift < MOST_DRIFT && cg->now.rz / cg->now.formed_rz > GREATEST_FALL) {
    measure(cg, pass, PT_CG_MAX_TERMS - 1);
    return;
  }
  pt_cg_pass_run(&cg->matrix, &pass, NULL);
  renew(cg, true);
  double totals[2];
  pt_cg_pass_total(&cg->matrix, &(pt_cg_pass){.dots = {{p, s}, {p, r}}}, totals);
  if (fabs(totals[1] / cg->now.old_rz) < SPOILT) {
    cg->now.curvature = totals[0];
  } else {
    cg->now.is_pipelined = cg->now.has_z = false;
    cg->now.old_rz = 0;
  }
}
