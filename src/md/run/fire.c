/* FIRE 2.0, with the constants of Guénolé et al., Comput. Mater. Sci. 175, 109584 (2020). */
#include "md/run/minimize.h"

#define FIRST_MIXING 0.25
static const double PATIENCE = 20, MOST_UPHILL = 2000;

/* Its memory. TURNED_AT is the last step that went uphill, and UPHILL counts those in a row. */
enum { TIMESTEP, MIXING, TURNED_AT, UPHILL };

static void accelerate(pt_view atoms, const void *argument) {
  const double time = *(const double *)argument;
  PT_FOR(&atoms.exec, i, atoms.count, {
    atoms.velocity[i] =
        pt_plus(atoms.velocity[i], pt_times(time / pt_mass_of(&atoms, i), atoms.force[i]));
  });
}

static void adapt(pt_md *md, double *now) {
  if (pt_column_dot(md, PT_VELOCITY, PT_FORCE) > 0) {
    now[UPHILL] = 0;
    if ((double)md->step - now[TURNED_AT] <= PATIENCE) return;
    now[TIMESTEP] = fmin(1.1 * now[TIMESTEP], 10 * md->timestep);
    now[MIXING] *= 0.99;
    return;
  }
  pt_blend_columns(md, PT_POSITION, 1, -0.5 * now[TIMESTEP], PT_VELOCITY);
  pt_blend_columns(md, PT_VELOCITY, 0, 0, PT_FORCE);
  now[TURNED_AT] = (double)md->step;
  now[UPHILL]++;
  if ((double)(md->step - md->first_step) <= PATIENCE) return;
  now[MIXING] = FIRST_MIXING;
  if (0.5 * now[TIMESTEP] >= 0.02 * md->timestep) now[TIMESTEP] *= 0.5;
}

static void begin(pt_descent *descent) {
  descent->memory[TIMESTEP] = descent->run->md->timestep;
  descent->memory[MIXING] = FIRST_MIXING;
  descent->memory[TURNED_AT] = (double)descent->run->md->step;
}

static pt_status descend(pt_descent *descent) {
  pt_md *md = descent->run->md;
  double *now = descent->memory;
  while (pt_descent_begin_iteration(descent)) {
    adapt(md, now);
    pt_update_atoms(md, accelerate, &(double){now[TIMESTEP] / md->units->kinetic});
    if (descent->force2 > 0) {
      const double speed = sqrt(pt_column_dot(md, PT_VELOCITY, PT_VELOCITY) / descent->force2);
      pt_blend_columns(md, PT_VELOCITY, 1 - now[MIXING], now[MIXING] * speed, PT_FORCE);
    }
    const double longest = now[TIMESTEP] * pt_largest_component(md, PT_VELOCITY);
    if (longest > PT_LARGEST_MOVE)
      pt_blend_columns(md, PT_VELOCITY, PT_LARGEST_MOVE / longest, 0, PT_FORCE);
    pt_blend_columns(md, PT_POSITION, 1, now[TIMESTEP], PT_VELOCITY);
    PT_PASS(pt_descent_evaluate(descent));
    if (now[UPHILL] > MOST_UPHILL) descent->stop = "max iterations with v.f negative";
    PT_PASS(pt_descent_end_iteration(descent, (double)md->step - now[TURNED_AT] > PATIENCE));
  }
  return PT_OK;
}

const pt_minimizer PT_MINIMIZER_FIRE = {0, begin, descend, .starts_at_rest = true};
