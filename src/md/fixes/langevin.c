/* Friction and uniform noise, after Dünweg and Paul, Int. J. Mod. Phys. C 2, 817 (1991). The noise
 * depends on the seed, the atom's id and the step alone. */
#include "md/fixes/bath.h"
#include "md/modules/thermometer.h"
#include "numeric/random.h"

typedef struct {
  pt_module module;
  pt_setting start;
  double stop, damping;
  uint64_t seed;
  bool balances; /* the noise, over the group */
  double work;   /* done in this run, if it has a column for its forces */
} langevin;

static pt_status create(pt_md *md, pt_module *module, pt_args *args) {
  langevin *self = (langevin *)module;
  self->start = pt_take_setting(args, 1);
  self->stop = pt_take_at_least(args, "a temperature", 0);
  self->damping = pt_take_positive(args, "a damping time");
  self->seed = (uint64_t)pt_take_whole(args, "a seed", 1, INT64_MAX);
  self->balances = pt_switch_or(args, "zero", false);
  module->has_scalar = module->scalar.extensive = true;
  return pt_switch_or(args, "tally", false) ? pt_give_column(md, module, 3) : PT_OK;
}

static void shake(pt_view atoms, const void *argument) {
  static const pt_bath_kernel *const ON_HOST[] = PT_PER_UNIT_TABLE(pt_bath_kernel);
  const pt_bath by = *(const pt_bath *)argument;
  if (atoms.exec.device == PT_HOST) ON_HOST[by.unit]->run(atoms, by);
  else
    PT_FOR(&atoms.exec, i, atoms.count, {
      if (!pt_in_group(&atoms, i, by.group)) continue;
      const pt_noise noise = pt_noise_of(by.seed, (uint64_t)atoms.identity[i].id, by.step);
      const double mass = pt_mass_of(&atoms, i);
      pt_bath_push(&atoms, i, &by, mass, sqrt(mass),
                   (pt_xyz){{noise.at[0], noise.at[1], noise.at[2]}});
    });
}

static inline pt_xyz noise_on(const pt_view *atoms, int64_t i, const pt_bath *by) {
  const pt_noise noise = pt_noise_of(by->seed, (uint64_t)atoms->identity[i].id, by->step);
  return pt_scaled(pt_times(sqrt(pt_mass_of(atoms, i)), by->noise),
                   (pt_xyz){{noise.at[0], noise.at[1], noise.at[2]}});
}

static void add_noise(pt_view atoms, const void *argument) {
  const pt_bath by = *(const pt_bath *)argument;
  PT_SUM(&atoms.exec, atoms.sums, i, atoms.count, {
    if (!pt_in_group(&atoms, i, by.group)) continue;
    const pt_xyz noise = noise_on(&atoms, i, &by);
    for (int k = 0; k < 3; k++) PT_ADD(k, noise.at[k]);
    PT_ADD(3, 1);
  });
}

/* The slower way, which takes the excess off, and can keep the forces. */
static void shake_and_note(pt_view atoms, const void *argument) {
  const pt_bath by = *(const pt_bath *)argument;
  pt_xyz *kept = by.module->column ? pt_column_of(by.module, &atoms) : NULL;
  PT_FOR(&atoms.exec, i, atoms.count, {
    if (!pt_in_group(&atoms, i, by.group)) continue;
    const pt_xyz drag = pt_scaled(pt_times(pt_mass_of(&atoms, i), by.friction), atoms.velocity[i]);
    const pt_xyz force = pt_minus(pt_minus(noise_on(&atoms, i, &by), drag), by.excess);
    atoms.force[i] = pt_plus(atoms.force[i], force);
    if (kept) kept[i] = force;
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
  pt_bath by = {md->ctx->unit,
                module->group,
                self->seed,
                (uint64_t)md->step,
                pt_times(friction, meter->axes),
                pt_times(noise, meter->axes),
                .module = module};
  if (self->balances) {
    double sums[4];
    pt_sum_atoms(md, add_noise, &by, 4, sums);
    for (int k = 0; k < 3; k++) by.excess.at[k] = sums[k] / fmax(sums[3], 1);
  }
  pt_update_atoms(md, self->balances || module->column ? shake_and_note : shake, &by);
  return PT_OK;
}

/* By the trapezoid rule: half of each step's work belongs to the next. */
static pt_status tally(pt_md *md, pt_module *module) {
  langevin *self = (langevin *)module;
  if (!module->column) return PT_OK;
  const double half = 0.5 * md->timestep * pt_column_dot(md, module->column, PT_VELOCITY);
  self->work = md->step == md->first_step ? half : self->work + 2 * half;
  module->scalar.value = half - self->work;
  return PT_OK;
}

static void carry(pt_md *md, pt_module *module, pt_tape *tape) {
  (void)md;
  PT_CARRY(tape, ((langevin *)module)->work);
}

const pt_module_style PT_FIX_LANGEVIN = {
    "langevin",
    "~START #STOP #DAMP %SEED { zero|tally ?yes/no }",
    sizeof(langevin),
    create,
    .at = {[PT_RUN_BEGINS] = tally, [PT_AFTER_FORCES] = after_forces, [PT_END_OF_STEP] = tally},
    .carry = carry,
    .is_thermostat = true,
    .couples = true};
