/* fix recenter: moves atoms so that the group's centre of mass stays put. Its vector is the last
 * move. */
#include "md/modules/module.h"

typedef struct {
  pt_module module;
  enum { FREE, AS_AT_FIRST, GIVEN } ways[3];
  bool in_fractions;
  pt_xyz target;
} anchor;

static pt_status create(pt_md *md, pt_module *module, pt_args *args) {
  anchor *self = (anchor *)module;
  self->in_fractions = pt_option_is(args, "units", "fraction");
  const pt_xyz units = self->in_fractions ? (pt_xyz){{1, 1, 1}} : pt_length_units(md, args);
  for (int k = 0; k < 3; k++) {
    self->ways[k] = pt_take_if(args, "NULL")   ? FREE
                    : pt_take_if(args, "INIT") ? AS_AT_FIRST
                                               : GIVEN;
    if (self->ways[k] == GIVEN)
      self->target.at[k] = units.at[k] * pt_take_number(args, "a coordinate");
  }
  self->module.other_group = pt_seek(args, "shift") ? pt_take_group(md, args) : module->group;
  module->has_scalar = module->scalar.extensive = true;
  return pt_shape_values(md, module, 3, 0, true);
}

static pt_status before_run(pt_md *md, pt_module *module) {
  anchor *self = (anchor *)module;
  const pt_xyz centre = pt_centre_of_mass(md, module->group);
  for (int k = 0; k < 3; k++)
    if (self->ways[k] == AS_AT_FIRST) self->target.at[k] = centre.at[k];
  return PT_OK;
}

typedef struct {
  uint32_t group;
  pt_xyz by;
} shift;

static void move(pt_view atoms, const void *argument) {
  const shift all = *(const shift *)argument;
  PT_FOR(&atoms.exec, i, atoms.count, {
    if (pt_in_group(&atoms, i, all.group)) atoms.position[i] = pt_plus(atoms.position[i], all.by);
  });
}

static pt_status recentre(pt_md *md, pt_module *module) {
  const anchor *self = (const anchor *)module;
  const pt_xyz centre = pt_centre_of_mass(md, module->group);
  shift all = {self->module.other_group};
  pt_xyz lo, hi;
  pt_box_bounds(&md->box, &lo, &hi);
  for (int k = 0; k < 3; k++) {
    double target = self->target.at[k];
    if (self->ways[k] == GIVEN && self->in_fractions)
      target = lo.at[k] + target * (hi.at[k] - lo.at[k]);
    if (self->ways[k] != FREE) all.by.at[k] = target - centre.at[k];
  }
  pt_update_atoms(md, move, &all);
  pt_set_values(module, all.by.at);
  module->scalar.value = sqrt(pt_dot(all.by, all.by));
  return PT_OK;
}

static void carry(pt_md *md, pt_module *module, pt_tape *tape) {
  (void)md;
  PT_CARRY(tape, ((anchor *)module)->target);
}

const pt_module_style PT_FIX_RECENTER = {
    "recenter",
    "#X|NULL|INIT #Y|NULL|INIT #Z|NULL|INIT { shift $GROUP | units box|lattice|fraction }",
    sizeof(anchor),
    create,
    .at = {[PT_BEFORE_RUN] = before_run, [PT_FIRST_HALF] = recentre},
    .carry = carry};
