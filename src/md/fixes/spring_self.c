/* fix spring/self: ties each atom to where it was at the command. */
#include "md/modules/module.h"

typedef struct {
  pt_module module;
  double stiffness;
  pt_xyz axes;
  pt_box box;
} tethers;

static void adopt(pt_md *md, pt_module *module, int64_t first) {
  const pt_view atoms = pt_view_of(&md->store);
  pt_xyz *homes = pt_column_of(module, &atoms);
  for (int64_t i = first; i < atoms.count; i++)
    homes[i] = pt_unwrapped(&md->box, atoms.position[i], atoms.image[i]);
}

static pt_status create(pt_md *md, pt_module *module, pt_args *args) {
  tethers *self = (tethers *)module;
  self->stiffness = pt_take_positive(args, "a force constant");
  for (int k = 0; k < 3; k++) self->axes.at[k] = !pt_more(args) || strchr(pt_peek(args), 'x' + k);
  module->has_scalar = module->scalar.extensive = true;
  PT_PASS(pt_give_column(md, module, 3));
  adopt(md, module, 0);
  return PT_OK;
}

static void pull(pt_view atoms, const void *argument) {
  const tethers *self = argument;
  const pt_xyz *homes = pt_column_of(&self->module, &atoms), axes = self->axes;
  const uint32_t group = self->module.group;
  const double stiffness = self->stiffness;
  const pt_box box = self->box;
  PT_SUM(&atoms.exec, atoms.sums, i, atoms.count, {
    if (!pt_in_group(&atoms, i, group)) continue;
    const pt_xyz away =
        pt_scaled(axes, pt_minus(pt_unwrapped(&box, atoms.position[i], atoms.image[i]), homes[i]));
    atoms.force[i] = pt_minus(atoms.force[i], pt_times(stiffness, away));
    PT_ADD(0, 0.5 * stiffness * pt_dot(away, away));
  });
}

static pt_status after_forces(pt_md *md, pt_module *module) {
  ((tethers *)module)->box = md->box;
  pt_sum_atoms(md, pull, module, 1, &module->scalar.value);
  md->changes++;
  return PT_OK;
}

const pt_module_style PT_FIX_SPRING_SELF = {"spring/self",
                                            "#K [ xyz|xy|xz|yz|x|y|z ]",
                                            sizeof(tethers),
                                            create,
                                            .at = {[PT_AFTER_FORCES] = after_forces},
                                            .adopt = adopt,
                                            .acts_in_minimize = true,
                                            .has_energy = true,
                                            .is_inherited = true};
