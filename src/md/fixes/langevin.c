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
  pt_vector_unit unit;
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

static inline void push(const pt_view *atoms, int64_t i, const bath *by, pt_xyz noise) {
  const double mass = pt_mass_of(atoms, i), root = sqrt(mass);
  for (int k = 0; k < 3; k++)
    atoms->force[i].at[k] +=
        root * by->noise.at[k] * noise.at[k] - mass * by->friction.at[k] * atoms->velocity[i].at[k];
}

/* The host draws the noise for a batch of atoms first, on whole vectors. */
enum { BATCH = 256 };
static inline void shake_batches(const pt_view *atoms, bath by) {
  for (int64_t first = 0; first < atoms->count; first += BATCH) {
    const int64_t count = pt_min(atoms->count - first, BATCH);
    const pt_identity *who = atoms->identity + first;
    double drawn[3][BATCH];
    for (int64_t k = 0; k < count; k++) {
      const pt_noise noise = pt_noise_of(by.seed, (uint64_t)who[k].id, by.step);
      drawn[0][k] = noise.at[0], drawn[1][k] = noise.at[1], drawn[2][k] = noise.at[2];
    }
    for (int64_t k = 0; k < count; k++)
      if (who[k].groups & by.group)
        push(atoms, first + k, &by, (pt_xyz){{drawn[0][k], drawn[1][k], drawn[2][k]}});
  }
}

#define SHAKE_ON(unit, name)                                                                       \
  PT_TARGET_##unit __attribute__((flatten)) static void name##_##unit(pt_view atoms, bath by) {    \
    shake_batches(&atoms, by);                                                                     \
  }
PT_EACH_VECTOR_UNIT(SHAKE_ON, shake_on)

static void shake(pt_view atoms, const void *argument) {
  static void (*const ON_HOST[])(pt_view, bath) = PT_PER_UNIT_TABLE(shake_on);
  const bath by = *(const bath *)argument;
  if (atoms.exec.device == PT_HOST) ON_HOST[by.unit](atoms, by);
  else
    PT_FOR(&atoms.exec, i, atoms.count, {
      if (!pt_in_group(&atoms, i, by.group)) continue;
      const pt_noise noise = pt_noise_of(by.seed, (uint64_t)atoms.identity[i].id, by.step);
      push(&atoms, i, &by, (pt_xyz){{noise.at[0], noise.at[1], noise.at[2]}});
    });
}

static pt_status after_forces(pt_md *md, pt_module *module) {
  const langevin *self = (const langevin *)module;
  pt_thermometer plain = pt_thermometer_for(module->group), *meter = &plain;
  double target = 0;
  if (*module->thermometer.text) PT_PASS(pt_find_thermometer(md, module->thermometer.text, &meter));
  PT_PASS(pt_target_temperature(md, &self->start, self->stop, &target));
  if (md->timestep <= 0)
    return PT_FAIL(PT_ERR_INPUT, "fix langevin needs a time step above 0; set one");
  const double friction = md->units->kinetic / self->damping;
  const double noise = sqrt(24 * md->units->boltzmann * target * friction / md->timestep);
  pt_update_atoms(md, shake,
                  &(bath){md->ctx->unit, module->group, self->seed, (uint64_t)md->step,
                          pt_times(friction, meter->axes), pt_times(noise, meter->axes)});
  return PT_OK;
}

const pt_module_style PT_FIX_LANGEVIN = {"langevin",
                                         "~START #STOP #DAMP %SEED",
                                         sizeof(langevin),
                                         create,
                                         .at = {[PT_AFTER_FORCES] = after_forces},
                                         .is_thermostat = true};
