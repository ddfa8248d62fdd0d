/* fix setforce, addforce and aveforce. Each one's vector is the group's force before it acts. */
#include "md/modules/module.h"

typedef struct {
  uint32_t group;
  bool replaces[3]; /* else the force is added */
  pt_xyz force;
  bool does_work;
  pt_box box;
} change;

typedef struct {
  pt_module module;
  change given;
} given_force;

enum { COUNT = 3, WORK, SUMS };

static pt_status create(pt_md *md, pt_module *module, pt_args *args) {
  change *given = &((given_force *)module)->given;
  given->group = module->group;
  given->does_work = module->has_scalar = module->scalar.extensive = module->style->has_energy;
  for (int k = 0; k < 3; k++) {
    if (pt_take_if(args, "NULL")) continue;
    given->force.at[k] = pt_take_number(args, "a force");
    given->replaces[k] = !given->does_work;
  }
  return pt_shape_values(md, module, 3, 0, true);
}

static void add_up(pt_view atoms, const void *argument) {
  const change by = *(const change *)argument;
  PT_SUM(&atoms.exec, atoms.sums, i, atoms.count, {
    if (!pt_in_group(&atoms, i, by.group)) continue;
    for (int k = 0; k < 3; k++) PT_ADD(k, atoms.force[i].at[k]);
    PT_ADD(COUNT, 1);
    if (by.does_work)
      PT_ADD(WORK, pt_dot(by.force, pt_unwrapped(&by.box, atoms.position[i], atoms.image[i])));
  });
}

static void apply(pt_view atoms, const void *argument) {
  const change by = *(const change *)argument;
  PT_FOR(&atoms.exec, i, atoms.count, {
    for (int k = 0; k < 3 && pt_in_group(&atoms, i, by.group); k++)
      atoms.force[i].at[k] = by.force.at[k] + (by.replaces[k] ? 0 : atoms.force[i].at[k]);
  });
}

static pt_status act(pt_md *md, pt_module *module, bool averages) {
  change by = ((given_force *)module)->given;
  double sums[SUMS];
  by.box = md->box;
  pt_sum_atoms(md, add_up, &by, SUMS, sums);
  pt_set_values(module, sums);
  module->scalar.value = 0 - sums[WORK];
  for (int k = 0; k < 3; k++)
    if (averages && by.replaces[k] && sums[COUNT] > 0) by.force.at[k] += sums[k] / sums[COUNT];
  pt_update_atoms(md, apply, &by);
  return PT_OK;
}

static pt_status impose(pt_md *md, pt_module *module) { return act(md, module, false); }
static pt_status average(pt_md *md, pt_module *module) { return act(md, module, true); }

const pt_module_style PT_FIX_SETFORCE = {
    "setforce", "#FX|NULL #FY|NULL #FZ|NULL",       sizeof(given_force),
    create,     .at = {[PT_AFTER_FORCES] = impose}, .acts_in_minimize = true};
const pt_module_style PT_FIX_ADDFORCE = {"addforce",
                                         "#FX|NULL #FY|NULL #FZ|NULL",
                                         sizeof(given_force),
                                         create,
                                         .at = {[PT_AFTER_FORCES] = impose},
                                         .acts_in_minimize = true,
                                         .has_energy = true};
const pt_module_style PT_FIX_AVEFORCE = {
    "aveforce", "#FX|NULL #FY|NULL #FZ|NULL",        sizeof(given_force),
    create,     .at = {[PT_AFTER_FORCES] = average}, .acts_in_minimize = true};
