/* A sphere that repels an atom at depth d with the force K d². Its vector is the force on it. */
#include "md/modules/module.h"

typedef struct {
  pt_module module;
  double stiffness, side; /* the side is 1 where atoms belong outside, else -1 */
  pt_setting centre[3], radius;
} indenter;

typedef struct {
  uint32_t group;
  double stiffness, side, radius;
  pt_xyz centre;
  pt_box box;
} sphere;

static pt_status create(pt_md *md, pt_module *module, pt_args *args) {
  indenter *self = (indenter *)module;
  const pt_xyz units = pt_length_units(md, args);
  self->side = pt_option_is(args, "side", "in") ? -1 : 1;
  self->stiffness = pt_take_at_least(args, "a force constant", 0);
  args->next++;
  for (int k = 0; k < 3; k++) self->centre[k] = pt_take_setting(args, units.at[k]);
  self->radius = pt_take_setting(args, units.at[0]);
  module->has_scalar = module->scalar.extensive = true;
  return pt_shape_values(md, module, 3, 0, true);
}

static inline pt_xyz nearest_image(const pt_box *box, pt_xyz separation) {
  pt_image unused = {0};
  for (int k = 2; k >= 0; k--) {
    const double length = box->hi.at[k] - box->lo.at[k];
    if (pt_is_periodic(box, k) && fabs(separation.at[k]) > length / 2)
      pt_shift_by_edges(box, &separation, &unused, k, pt_nearest_whole(separation.at[k] / length));
  }
  return separation;
}

static void press(pt_view atoms, const void *argument) {
  const sphere by = *(const sphere *)argument;
  PT_SUM(&atoms.exec, atoms.sums, i, atoms.count, {
    if (!pt_in_group(&atoms, i, by.group)) continue;
    const pt_xyz arm = nearest_image(&by.box, pt_minus(atoms.position[i], by.centre));
    const double distance = sqrt(pt_dot(arm, arm)), depth = by.side * (by.radius - distance);
    if (depth <= 0) continue;
    const double size = by.stiffness * depth * depth;
    const pt_xyz force = pt_times(distance > 0 ? by.side * size / distance : 0, arm);
    atoms.force[i] = pt_plus(atoms.force[i], force);
    for (int k = 0; k < 3; k++) PT_ADD(k, -force.at[k]);
    PT_ADD(3, size * depth / 3);
  });
}

static pt_status after_forces(pt_md *md, pt_module *module) {
  const indenter *self = (const indenter *)module;
  sphere now = {module->group, self->stiffness, self->side, .box = md->box};
  double sums[4];
  for (int k = 0; k < 3; k++) PT_PASS(pt_setting_value(md, &self->centre[k], &now.centre.at[k]));
  PT_PASS(pt_setting_value(md, &self->radius, &now.radius));
  pt_sum_atoms(md, press, &now, 4, sums);
  md->changes++;
  pt_set_values(module, sums);
  module->scalar.value = sums[3];
  return PT_OK;
}

const pt_module_style PT_FIX_INDENT = {"indent",
                                       "#K sphere ~X ~Y ~Z ~R { side in|out | units lattice|box }",
                                       sizeof(indenter),
                                       create,
                                       .at = {[PT_AFTER_FORCES] = after_forces},
                                       .acts_in_minimize = true,
                                       .has_energy = true};
