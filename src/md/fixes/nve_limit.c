/* fix nve/limit: as nve, but no atom moves further than a given length in a step. Its scalar counts
 * the half steps of this run at which an atom was slowed. */
#include "md/fixes/verlet.h"

typedef struct {
  pt_module module;
  double length;
} limiter;

static pt_status create(pt_md *md, pt_module *module, pt_args *args) {
  (void)md;
  ((limiter *)module)->length = pt_take_positive(args, "a length");
  module->has_scalar = module->scalar.extensive = true;
  return PT_OK;
}

static pt_status before_run(pt_md *md, pt_module *module) {
  (void)md;
  module->scalar.value = 0;
  return PT_OK;
}

typedef struct {
  uint32_t group;
  double speed;
} limit;

static void slow_down(pt_view atoms, const void *argument) {
  const limit to = *(const limit *)argument;
  PT_SUM(&atoms.exec, atoms.sums, i, atoms.count, {
    const double speed2 = pt_dot(atoms.velocity[i], atoms.velocity[i]);
    if (!pt_in_group(&atoms, i, to.group) || !(speed2 > to.speed * to.speed)) continue;
    atoms.velocity[i] = pt_times(sqrt(to.speed * to.speed / speed2), atoms.velocity[i]);
    PT_ADD(0, 1);
  });
}

static pt_status kick(pt_md *md, pt_module *module) {
  double slowed = 0;
  pt_kick(md, module->group);
  pt_sum_atoms(md, slow_down, &(limit){module->group, ((limiter *)module)->length / md->timestep},
               1, &slowed);
  module->scalar.value += slowed;
  return PT_OK;
}

static pt_status kick_and_drift(pt_md *md, pt_module *module) {
  PT_PASS(kick(md, module));
  pt_drift(md, module->group);
  return PT_OK;
}

const pt_module_style PT_FIX_NVE_LIMIT = {
    "nve/limit", "#LENGTH", sizeof(limiter), create,
    .at = {
        [PT_BEFORE_RUN] = before_run, [PT_FIRST_HALF] = kick_and_drift, [PT_SECOND_HALF] = kick}};
