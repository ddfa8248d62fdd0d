/* FIRE 2.0, with the constants of Guénolé et al., Comput. Mater. Sci. 175, 109584 (2020). */
#include "md/run/minimize.h"

#define FIRST_MIXING 0.25
enum { PATIENCE = 20, MOST_UPHILL = 2000 };

typedef struct {
  double timestep, mixing;
  int64_t turned_at; /* the last step that went uphill */
  int uphill;        /* steps in a row */
} pace;

static void accelerate(pt_view atoms, const void *argument) {
  const double time = *(const double *)argument;
  PT_FOR(&atoms.exec, i, atoms.count, {
    atoms.velocity[i] =
        pt_plus(atoms.velocity[i], pt_times(time / pt_mass_of(&atoms, i), atoms.force[i]));
  });
}

static void adapt(pt_md *md, pace *now) {
  if (pt_column_dot(md, PT_VELOCITY, PT_FORCE) > 0) {
    now->uphill = 0;
    if (md->step - now->turned_at <= PATIENCE) return;
    now->timestep = fmin(1.1 * now->timestep, 10 * md->timestep);
    now->mixing *= 0.99;
    return;
  }
  pt_blend_columns(md, PT_POSITION, 1, -0.5 * now->timestep, PT_VELOCITY);
  pt_blend_columns(md, PT_VELOCITY, 0, 0, PT_FORCE);
  now->turned_at = md->step;
  now->uphill++;
  if (md->step - md->first_step <= PATIENCE) return;
  now->mixing = FIRST_MIXING;
  if (0.5 * now->timestep >= 0.02 * md->timestep) now->timestep *= 0.5;
}

static pt_status descend(pt_descent *descent) {
  pt_md *md = descent->run->md;
  pace now = {md->timestep, FIRST_MIXING, md->step};
  while (pt_descent_begin_iteration(descent)) {
    adapt(md, &now);
    pt_update_atoms(md, accelerate, &(double){now.timestep / md->units->kinetic});
    if (descent->force2 > 0) {
      const double speed = sqrt(pt_column_dot(md, PT_VELOCITY, PT_VELOCITY) / descent->force2);
      pt_blend_columns(md, PT_VELOCITY, 1 - now.mixing, now.mixing * speed, PT_FORCE);
    }
    const double longest = now.timestep * pt_largest_component(md, PT_VELOCITY);
    if (longest > PT_LARGEST_MOVE)
      pt_blend_columns(md, PT_VELOCITY, PT_LARGEST_MOVE / longest, 0, PT_FORCE);
    pt_blend_columns(md, PT_POSITION, 1, now.timestep, PT_VELOCITY);
    PT_PASS(pt_descent_evaluate(descent));
    if (now.uphill > MOST_UPHILL) descent->stop = "max iterations with v.f negative";
    PT_PASS(pt_descent_end_iteration(descent, md->step - now.turned_at > PATIENCE));
  }
  return PT_OK;
}

const pt_minimizer PT_MINIMIZER_FIRE = {0, descend, .starts_at_rest = true};
