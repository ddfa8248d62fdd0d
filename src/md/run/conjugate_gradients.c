/* Polak and Ribière's conjugate gradients. */
#include "md/run/minimize.h"

#define SUFFICIENT_SHARE 0.4 /* of the fall in energy that the first slope promises */
#define ENERGY_NOISE 1e-12   /* relative */

enum { DIRECTION, OLD_FORCE, COLUMNS };
enum { OLD_FORCE2 };
enum { MOST_HALVINGS = 30 };

typedef struct {
  pt_descent *descent;
  double at; /* in lengths of the direction */
} line;

static pt_status go_to(line *along, double at) {
  pt_descent *descent = along->descent;
  pt_blend_columns(descent->run->md, PT_POSITION, 1, at - along->at, descent->columns[DIRECTION]);
  along->at = at;
  return pt_descent_evaluate(descent);
}

static double pull_along(const pt_descent *descent) {
  return pt_column_dot(descent->run->md, PT_FORCE, descent->columns[DIRECTION]);
}

/* Backtracks from the longest step allowed. Where a step has passed the lowest point, the slopes
 * say where that is, which still works once differences of energy are lost in rounding. */
static pt_status search_line(pt_descent *descent, double first_pull) {
  const double start = descent->energy, noise = ENERGY_NOISE * fabs(start);
  line along = {descent};
  double step = fmin(1, PT_LARGEST_MOVE /
                            pt_largest_component(descent->run->md, descent->columns[DIRECTION]));
  for (int halvings = 0; halvings < MOST_HALVINGS; halvings++, step /= 2) {
    PT_PASS(go_to(&along, step));
    const double pull = pull_along(descent);
    if (pull < 0) {
      PT_PASS(go_to(&along, step * first_pull / (first_pull - pull)));
      const double fall = start - descent->energy;
      if (fall >= SUFFICIENT_SHARE * along.at * first_pull / 2 - noise &&
          fabs(pull_along(descent)) < first_pull / 2)
        return PT_OK;
    } else if (start - descent->energy >= SUFFICIENT_SHARE * step * first_pull - noise) {
      return PT_OK;
    }
  }
  descent->stop = "linesearch alpha is zero";
  return go_to(&along, 0);
}

static void begin(pt_descent *descent) { descent->memory[OLD_FORCE2] = INFINITY; }

static pt_status descend(pt_descent *descent) {
  pt_md *md = descent->run->md;
  const int direction = descent->columns[DIRECTION], old_force = descent->columns[OLD_FORCE];
  double *old_force2 = &descent->memory[OLD_FORCE2];
  while (pt_descent_begin_iteration(descent)) {
    const double keep =
        fmax(0, (descent->force2 - pt_column_dot(md, PT_FORCE, old_force)) / *old_force2);
    pt_blend_columns(md, direction, keep, 1, PT_FORCE);
    double pull = pull_along(descent);
    if (pull <= 0) {
      pt_blend_columns(md, direction, 0, 1, PT_FORCE);
      pull = descent->force2;
    }
    pt_blend_columns(md, old_force, 0, 1, PT_FORCE);
    *old_force2 = descent->force2;
    if (pull > 0) PT_PASS(search_line(descent, pull));
    else descent->stop = "forces are zero";
    PT_PASS(pt_descent_end_iteration(descent, true));
  }
  return PT_OK;
}

const pt_minimizer PT_MINIMIZER_CG = {COLUMNS, begin, descend};
