/* Polak and Ribière's conjugate gradients. */
#include "md/model/reshape.h"
#include "md/run/minimize.h"

#define SUFFICIENT_SHARE 0.4 /* of the fall in energy that the first slope promises */
#define ENERGY_NOISE 1e-12   /* relative */

enum { DIRECTION, OLD_FORCE, COLUMNS };
enum { OLD_FORCE2, STRAINS, OLD_PULLS = STRAINS + PT_TENSOR }; /* the second is the direction's */
enum { MOST_HALVINGS = 30 };

typedef struct {
  pt_descent *descent;
  double at;  /* in lengths of the direction */
  pt_box box; /* at 0 */
} line;

static pt_status go_to(line *along, double at) {
  pt_descent *descent = along->descent;
  pt_md *md = descent->run->md;
  if (descent->relaxer) pt_carry_into(md, &along->box, 1);
  pt_blend_columns(md, PT_POSITION, 1, at - along->at, descent->columns[DIRECTION]);
  along->at = at;
  if (descent->relaxer) {
    double strains[PT_TENSOR];
    for (int k = 0; k < PT_TENSOR; k++) strains[k] = at * descent->memory[STRAINS + k];
    const pt_box box = pt_strained(descent->relaxer, along->box, strains);
    pt_carry_into(md, &box, 1);
  }
  return pt_descent_evaluate(descent);
}

static double dot_with_pulls(const pt_descent *descent, const double *strains) {
  double sum = 0;
  for (int k = 0; k < PT_TENSOR; k++) sum += descent->pulls[k] * strains[k];
  return sum;
}

static double pull_along(const pt_descent *descent) {
  return pt_column_dot(descent->run->md, PT_FORCE, descent->columns[DIRECTION]) +
         dot_with_pulls(descent, descent->memory + STRAINS);
}

static double longest_step(const pt_descent *descent) {
  double step = fmin(1, PT_LARGEST_MOVE /
                            pt_largest_component(descent->run->md, descent->columns[DIRECTION]));
  for (int k = 0; k < PT_TENSOR && descent->relaxer; k++)
    step = fmin(step, descent->relaxer->most_strain / fabs(descent->memory[STRAINS + k]));
  return step;
}

/* Backtracks from the longest step allowed. Where a step has passed the lowest point, the slopes
 * say where that is, which still works once differences of energy are lost in rounding. */
static pt_status search_line(pt_descent *descent, double first_pull) {
  const double start = descent->energy, noise = ENERGY_NOISE * fabs(start);
  line along = {descent, 0, descent->run->md->box};
  double step = longest_step(descent);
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

/* With this weight a strain is about as stiff as an atom's move, whatever the system's size. */
static double strain_weight(const pt_descent *descent) {
  const pt_md *md = descent->run->md;
  if (!descent->relaxer || md->atoms == 0) return 0;
  const double atoms = (double)md->atoms, volume = pt_volume(&descent->relaxer->load.reference);
  return 1 / (atoms * pow(volume / atoms, 2.0 / md->box.dimension));
}

static void turn(pt_descent *descent, double keep) {
  double *strains = descent->memory + STRAINS;
  pt_blend_columns(descent->run->md, descent->columns[DIRECTION], keep, 1, PT_FORCE);
  for (int k = 0; k < PT_TENSOR; k++)
    strains[k] = keep * strains[k] + strain_weight(descent) * descent->pulls[k];
}

static pt_status descend(pt_descent *descent) {
  pt_md *md = descent->run->md;
  const int old_force = descent->columns[OLD_FORCE];
  const double weight = strain_weight(descent);
  double *old_force2 = &descent->memory[OLD_FORCE2], *old_pulls = descent->memory + OLD_PULLS;
  while (pt_descent_begin_iteration(descent)) {
    const double force2 = descent->relaxer ? pt_column_dot(md, PT_FORCE, PT_FORCE) +
                                                 weight * dot_with_pulls(descent, descent->pulls)
                                           : descent->force2;
    const double overlap =
        pt_column_dot(md, PT_FORCE, old_force) + weight * dot_with_pulls(descent, old_pulls);
    turn(descent, fmax(0, (force2 - overlap) / *old_force2));
    double pull = pull_along(descent);
    if (pull <= 0) turn(descent, 0), pull = force2;
    pt_blend_columns(md, old_force, 0, 1, PT_FORCE);
    memcpy(old_pulls, descent->pulls, sizeof descent->pulls);
    *old_force2 = force2;
    if (pull > 0) PT_PASS(search_line(descent, pull));
    else descent->stop = "forces are zero";
    PT_PASS(pt_descent_end_iteration(descent, true));
  }
  return PT_OK;
}

const pt_minimizer PT_MINIMIZER_CG = {COLUMNS, begin, descend, .can_strain = true};
