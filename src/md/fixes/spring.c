/* fix spring: ties the group's centre of mass to a point, or to that of another group. Its vector
 * is the force on the group, and that force's size, which is negative where the spring is
 * compressed. */
#include "md/modules/module.h"

typedef struct {
  pt_module module;
  double stiffness, length;
  pt_xyz point, axes;
} spring;

static pt_status create(pt_md *md, pt_module *module, pt_args *args) {
  spring *self = (spring *)module;
  if (!pt_take_if(args, "tether")) args->next++, self->module.other_group = pt_take_group(md, args);
  if (self->module.other_group == module->group)
    PT_REJECT(args, "a spring cannot couple a group to itself; name another");
  self->stiffness = pt_take_number(args, "a force constant");
  for (int k = 0; k < 3; k++) {
    self->axes.at[k] = !pt_take_if(args, "NULL");
    if (self->axes.at[k] != 0) self->point.at[k] = pt_take_number(args, "a coordinate");
  }
  self->length = pt_take_at_least(args, "a length", 0);
  module->has_scalar = module->scalar.extensive = true;
  return pt_shape_values(md, module, 4, 0, true);
}

typedef struct {
  uint32_t group;
  pt_xyz per_mass;
} pull;

static void accelerate(pt_view atoms, const void *argument) {
  const pull by = *(const pull *)argument;
  PT_FOR(&atoms.exec, i, atoms.count, {
    if (pt_in_group(&atoms, i, by.group))
      atoms.force[i] = pt_plus(atoms.force[i], pt_times(pt_mass_of(&atoms, i), by.per_mass));
  });
}

static void share_out(pt_md *md, uint32_t group, pt_xyz force) {
  const double mass = pt_group_mass(md, group);
  if (mass > 0) pt_update_atoms(md, accelerate, &(pull){group, pt_times(1 / mass, force)});
}

static pt_status after_forces(pt_md *md, pt_module *module) {
  const spring *self = (const spring *)module;
  const pt_xyz end = self->module.other_group
                         ? pt_minus(pt_centre_of_mass(md, self->module.other_group), self->point)
                         : self->point;
  const pt_xyz way = pt_scaled(self->axes, pt_minus(end, pt_centre_of_mass(md, module->group)));
  const double distance = fmax(sqrt(pt_dot(way, way)), 1e-10), stretch = distance - self->length;
  const pt_xyz force = pt_times(self->stiffness * stretch / distance, way);
  share_out(md, module->group, force);
  if (self->module.other_group) share_out(md, self->module.other_group, pt_times(-1, force));
  pt_set_values(module, (double[]){force.at[0], force.at[1], force.at[2],
                                   copysign(sqrt(pt_dot(force, force)), stretch)});
  module->scalar.value = 0.5 * self->stiffness * stretch * stretch;
  return PT_OK;
}

const pt_module_style PT_FIX_SPRING = {"spring",
                                       "( tether | couple $GROUP ) #K #X|NULL #Y|NULL #Z|NULL #R0",
                                       sizeof(spring),
                                       create,
                                       .at = {[PT_AFTER_FORCES] = after_forces},
                                       .acts_in_minimize = true,
                                       .has_energy = true};
