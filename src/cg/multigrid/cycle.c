/* The V-cycle and its smoother. */
#include "cg/multigrid/multigrid.h"

static const pt_cg_vector *other_than(const pt_cg_level *level, const pt_cg_vector *x) {
  return &level->x[x == level->x];
}

/* Chebyshev's iteration on A x = b, from x or else from 0. Gives where the result is: in `out`, or
 * without that in one of the level's x. */
static const pt_cg_vector *smooth(const pt_cg_level *level, int degree, const pt_cg_vector *b,
                                  const pt_cg_vector *x, const pt_cg_vector *out) {
  const pt_cg_vector *factors = &level->matrix->values.factors, *previous = NULL;
  const double centre = (level->high + level->low) / 2, radius = (level->high - level->low) / 2;
  double rho = radius / centre, weight = 1 / centre, momentum = 0;
  for (int step = 1; step <= degree; step++) {
    const pt_cg_vector *to = step == degree && out ? out : other_than(level, x);
    if (x)
      pt_cg_apply(level->matrix,
                  &(pt_cg_application){to, x, b, factors, previous, weight, momentum});
    else pt_cg_pass_run(level->matrix, &(pt_cg_pass){{{to, weight, b, .factors = factors}}}, NULL);
    previous = x, x = to;
    const double next = 1 / (2 * centre / radius - rho);
    weight = 2 * next / radius, momentum = next * rho, rho = next;
  }
  return x;
}

static const pt_cg_vector *solve_coarsest(const pt_cg_level *level, int degree,
                                          const pt_cg_vector *b, const pt_cg_vector *out) {
  if (!level->is_inverted) return smooth(level, degree, b, NULL, out);
  /* A caller's vector has no room for ghosts. */
  if (b != &level->b) pt_cg_pass_run(&level->own, &(pt_cg_pass){{{&level->b, 1, b}}}, NULL);
  pt_cg_apply(&level->own, &(pt_cg_application){out ? out : level->x, &level->b});
  return out ? out : level->x;
}

void pt_cg_multigrid_cycle(const pt_cg_multigrid *multigrid, const pt_cg_vector *r,
                           const pt_cg_vector *z) {
  const int last = multigrid->level_count - 1, degree = multigrid->degree;
  const pt_cg_level *levels = multigrid->levels;
  const pt_cg_vector *smoothed[PT_CG_MOST_LEVELS] = {0};
  for (int k = 0; k < last; k++) {
    const pt_cg_level *level = &levels[k];
    const pt_cg_vector *b = k ? &level->b : r;
    smoothed[k] = smooth(level, degree, b, NULL, NULL);
    pt_cg_apply(level->matrix,
                &(pt_cg_application){&level->residual, smoothed[k], b, .weight = -1});
    pt_cg_apply(&level->restriction, &(pt_cg_application){&level[1].b, &level->residual});
  }
  const pt_cg_vector *x =
      solve_coarsest(&levels[last], degree, last ? &levels[last].b : r, last ? NULL : z);
  for (int k = last - 1; k >= 0; k--) {
    const pt_cg_level *level = &levels[k];
    pt_cg_apply(&level->prolongation,
                &(pt_cg_application){smoothed[k], x, smoothed[k], .weight = 1});
    x = smooth(level, degree, k ? &level->b : r, smoothed[k], k ? NULL : z);
  }
}

void pt_cg_multigrid_clear(const pt_cg_multigrid *multigrid) {
  for (int k = 0; k < multigrid->level_count; k++) {
    const pt_cg_level *level = &multigrid->levels[k];
    const pt_cg_vector *const all[] = {&level->b, &level->x[0], &level->x[1], &level->residual};
    for (size_t n = 0; n < PT_COUNT_OF(all); n++) pt_cg_vector_clear(level->matrix->ctx, all[n]);
  }
}
