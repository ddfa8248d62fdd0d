/* Friction and uniform noise, after Dünweg and Paul, Int. J. Mod. Phys. C 2, 817 (1991). The noise
 * depends on the seed, the atom's id and the step alone. */
#include "md/modules/thermometer.h"
#include "numeric/random.h"

typedef struct {
  pt_module module;
  pt_setting start;
  double stop, damping;
  uint64_t seed;
} langevin;

typedef struct {
  uint32_t group;
  uint64_t seed, step;
  pt_xyz friction, noise; /* for unit mass */
} bath;

static pt_status create(pt_md *md, pt_module *module, pt_args *args) {
  langevin *self = (langevin *)module;
  (void)md;
  self->start = pt_take_setting(args, 1);
  self->stop = pt_take_at_least(args, "a temperature", 0);
  self->damping = pt_take_positive(args, "a damping time");
  self->seed = (uint64_t)pt_take_whole(args, "a seed", 1, INT64_MAX);
  module->has_scalar = true;
  return PT_OK;
}

static void shake(pt_view atoms, const void *argument) {
  const bath by = *(const bath *)argument;
  PT_FOR(&atoms.exec, i, atoms.count, {
    if (!pt_in_group(&atoms, i, by.group)) continue;
    const pt_noise noise = pt_noise_of(by.seed, (uint64_t)atoms.identity[i].id, by.step);
    const double mass = pt_mass_of(&atoms, i), root = sqrt(mass);
    for (int k = 0; k < 3; k++)
      atoms.force[i].at[k] +=
          root * by.noise.at[k] * noise.at[k] - mass * by.friction.at[k] * atoms.velocity[i].at[k];
  });
}

static pt_status after_forces(pt_md *md, pt_module *module) {
  const langevin *self = (const langevin *)module;
  pt_thermometer plain = pt_thermometer_for(module->group), *meter = &plain;
  double target = 0;
  if (*module->thermometer.text) PT_PASS(pt_find_thermometer(md, module->thermometer.text, &meter));
  PT_PASS(pt_target_temperature(md, &self->start, self->stop, &target));
  if (md->timestep == 0)
    return PT_FAIL(PT_ERR_INPUT, "fix langevin needs a time step above 0; set one");
  const double friction = md->units->kinetic / self->damping;
  const double noise = sqrt(24 * md->units->boltzmann * target * friction / md->timestep);
  pt_update_atoms(md, shake,
                  &(bath){module->group, self->seed, (uint64_t)md->step,
                          pt_times(friction, meter->axes), pt_times(noise, meter->axes)});
  return PT_OK;
}

const pt_module_style PT_FIX_LANGEVIN = {"langevin",
                                         "~START #STOP #DAMP %SEED",
                                         sizeof(langevin),
                                         create,
                                         .at = {[PT_AFTER_FORCES] = after_forces},
                                         .is_thermostat = true};
